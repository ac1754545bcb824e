package vault

import (
	"errors"
	"slices"
	"sync"
)

// The failures that playbooks match on, in Ansible's words.
var (
	ErrNoSecrets   = errors.New("Attempting to decrypt but no vault secrets found")
	ErrWrongSecret = errors.New("Decryption failed (no vault secrets were found that could decrypt)")
)

// Secret is a password and its label.
type Secret struct{ ID, Password string }

// Keyring holds the secrets of a run. A nil one is empty. Once filled, it is safe for concurrent use.
type Keyring struct {
	Secrets []Secret
	MatchID bool // try only the secrets whose id is the envelope's
	opened  sync.Map
}

// Open decrypts content, and says which secret did it.
func (k *Keyring) Open(content []byte) ([]byte, Secret, error) {
	e, err := parseEnvelope(content)
	if err != nil {
		return nil, Secret{}, err
	}
	if k == nil || len(k.Secrets) == 0 {
		return nil, Secret{}, ErrNoSecrets
	}
	labelled := func(s Secret) bool { return s.ID == e.id }
	candidates := slices.DeleteFunc(slices.Clone(k.Secrets), func(s Secret) bool { return !labelled(s) })
	if !k.MatchID {
		candidates = append(candidates, slices.DeleteFunc(slices.Clone(k.Secrets), labelled)...)
	}
	for _, secret := range candidates {
		if plaintext, ok := e.open(secret.Password); ok {
			return plaintext, Secret{ID: e.id, Password: secret.Password}, nil
		}
	}
	return nil, Secret{}, ErrWrongSecret
}

// Decrypt is Open for text that is read many times. Deriving a key is slow by design, so it remembers the result.
func (k *Keyring) Decrypt(content string) (string, error) {
	open := func() (string, error) {
		plaintext, _, err := k.Open([]byte(content))
		return string(plaintext), err
	}
	if k == nil {
		return open()
	}
	once, found := k.opened.Load(content)
	if !found {
		once, _ = k.opened.LoadOrStore(content, sync.OnceValues(open))
	}
	return once.(func() (string, error))()
}
