package journal

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/format/vault"
)

// sealer encrypts bodies, under a random key that the journal holds as a vault. A nil one leaves them in clear.
type sealer struct{ cipher cipher.AEAD }

func sealerOf(key []byte) (*sealer, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &sealer{aead}, err
}

// newSealer also returns the vault that holds its key. It uses the password of that id, or else the first.
func newSealer(keys *vault.Keyring, id string) (s *sealer, envelope string, err error) {
	at := max(0, slices.IndexFunc(keys.Secrets, func(secret vault.Secret) bool { return secret.ID == id }))
	key := make([]byte, 32)
	_, _ = rand.Read(key) // documented never to fail
	encrypted, err := vault.Encrypt(key, keys.Secrets[at], "")
	if err != nil {
		return nil, "", err
	}
	s, err = sealerOf(key)
	return s, string(encrypted), err
}

func openSealer(keys *vault.Keyring, envelope string) (*sealer, error) {
	key, _, err := keys.Open([]byte(envelope))
	if err != nil {
		return nil, fmt.Errorf("it is encrypted, and needs the vault password of its run: %w", err)
	}
	return sealerOf(key)
}

// pack makes a body that opens only for the record of that owner.
func (s *sealer) pack(content any, owner ...string) (body, error) {
	text, err := json.Marshal(content)
	if s == nil || err != nil {
		return body{Clear: text}, err
	}
	return body{Sealed: s.cipher.Seal(nil, nil, text, ownerText(owner))}, nil
}

func (s *sealer) unpack(b body, into any, owner ...string) error {
	if b.Sealed == nil {
		return decodeJSON(b.Clear, into)
	}
	if s == nil {
		return errors.New("a record is encrypted, and there is no key")
	}
	text, err := s.cipher.Open(nil, nil, b.Sealed, ownerText(owner))
	if err != nil {
		return err
	}
	return decodeJSON(text, into)
}

func ownerText(owner []string) []byte { return []byte(strings.Join(owner, "\x00")) }
