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

func (e *Engine) open(secret *value.Vaulted) (value.Value, error) {
	text, err := secret.Open()
	if err != nil {
		return nil, &sealedError{phrasedError{err.Error(), err}, secret}
	}
	if _, known := e.opened.Load(text); !known {
		e.opened.Store(text, secret)
	}
	return value.Unsafe(text), nil
}

func (e *Engine) openAll(v value.Value) (opened value.Value, err error) {
	if value.Inspect(v)&value.HoldsVault == 0 {
		return v, nil
	}
	opened = value.MapLeaves(v, false, func(leaf value.Value) value.Value {
		if secret, ok := leaf.(*value.Vaulted); ok && err == nil {
			leaf, err = e.open(secret)
		}
		return leaf
	})
	return opened, err
}

// operandFor gives the few plugins that ask about a secret, rather than for its text, the secret that v came from.
// The others get its text.
func (e *Engine) operandFor(plugin string, v value.Value) (value.Value, error) {
	asksForKind := plugin == "vault_encrypted" || plugin == "type_debug"
	takesSealed := asksForKind || plugin == "unvault" || plugin == "defined" || plugin == "undefined"
	switch v := v.(type) {
	case value.Unsafe:
		if asksForKind {
			if secret, ok := e.opened.Load(string(v)); ok {
				return secret, nil
			}
		}
	case *value.Vaulted:
		if !takesSealed {
			return e.open(v)
		}
	case *value.Undefined:
		if v.Cause == nil || IsUndefined(v.Cause) {
			break
		}
		if sealed, ok := v.Cause.(*sealedError); ok && takesSealed { //nolint:errorlint // not one that a template failed on
			return sealed.secret, nil
		}
		return nil, py.Defined(v)
	}
	return v, nil
}

func isSealed(err error) bool {
	_, sealed := err.(*sealedError) //nolint:errorlint // not one that a template failed on
	return sealed
}
