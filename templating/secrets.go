package templating

import (
	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

// sealedError is a secret that can't be opened. Inside a variable it counts only once the secret is used.
type sealedError struct {
	phrasedError
	secret *value.Vaulted
}

// Sealed lets py.SealedSecret find the secret.
func (e *sealedError) Sealed() *value.Vaulted { return e.secret }

func isSealed(err error) bool {
	_, sealed := err.(*sealedError) //nolint:errorlint // not one that a template failed on
	return sealed
}

// open gives text that remembers its secret, so that it can be written encrypted for as long as it is passed on whole.
func (e *Engine) open(secret *value.Vaulted) (value.Value, error) {
	text, err := secret.Open()
	if err != nil {
		return nil, &sealedError{phrasedError{err.Error(), err}, secret}
	}
	return &value.Literal{Text: text, Pos: secret.Pos, Tainted: true, Wrapped: e.dialect.WrapsSecrets, Secret: secret}, nil
}

// openAll opens the secrets in v, and evaluates nothing else.
func (e *Engine) openAll(v value.Value) value.Value {
	return value.MapSecrets(v, func(secret value.Value) value.Value {
		opened, err := e.open(value.SecretOf(secret))
		if err != nil {
			return deferred(err)
		}
		return opened
	})
}

// operandFor readies the input of a filter or a test. One that takes sealed secrets gets those as they are.
func (e *Engine) operandFor(v value.Value, takesSealed bool) (value.Value, error) {
	switch v := v.(type) {
	case *value.Vaulted:
		if !takesSealed {
			return e.open(v)
		}
	case *value.Undefined:
		if v.Cause == nil || IsUndefined(v.Cause) {
			break
		}
		if secret := py.SealedSecret(v); secret != nil && takesSealed {
			return secret, nil
		}
		return nil, py.Defined(v)
	}
	return v, nil
}
