package value

import "goplay/internal/base/diag"

// VaultKey is the only key of the object that stands for an encrypted value in JSON.
const VaultKey = "__ansible_vault"

// Vaulted is encrypted text that is opened when it is used. What it holds is never evaluated as a template.
type Vaulted struct {
	Envelope string
	Pos      diag.Pos
	Open     func() (string, error)
}

// KnownSecret is an encrypted value whose text is at hand, so that opening it needs no password.
func KnownSecret(envelope, text string) *Vaulted {
	return &Vaulted{Envelope: envelope, Open: func() (string, error) { return text, nil }}
}

// SecretOf returns the encrypted value that v is, or that v was opened from. It is nil for anything else, including
// text that was computed from a secret.
func SecretOf(v Value) *Vaulted {
	switch v := v.(type) {
	case *Vaulted:
		return v
	case *Literal:
		return v.Secret
	}
	return nil
}

// WrappedSecret is SecretOf for the secrets that don't pass for text. Results and JSON show those encrypted.
func WrappedSecret(v Value) *Vaulted {
	if literal, ok := v.(*Literal); ok && !literal.Wrapped {
		return nil
	}
	return SecretOf(v)
}

// IsStr is Python's isinstance(v, str), which a wrapped secret fails.
func IsStr(v Value) bool {
	_, isText := AsString(v)
	return isText && WrappedSecret(v) == nil
}

// MapSecrets returns v with each secret, opened or not, passed through change. If there are none it returns v itself.
func MapSecrets(v Value, change func(secret Value) Value) Value {
	if Survey(v)&(HoldsVault|HoldsOpenSecret) == 0 {
		return v
	}
	return MapLeaves(v, false, func(leaf Value) Value {
		if SecretOf(leaf) == nil {
			return leaf
		}
		return change(leaf)
	})
}
