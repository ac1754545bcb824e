package vault

import (
	"bytes"
	"errors"
	"testing"

	"goplay/internal/testkit/fuzzing"
)

var testKeys = &Keyring{Secrets: []Secret{{ID: "prod", Password: "pw"}}}

func sealed(t testing.TB, plaintext string) []byte {
	content, err := Encrypt([]byte(plaintext), testKeys.Secrets[0], "salt")
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestOpensAsWindowsSavesIt(t *testing.T) {
	content := "\ufeff" + string(bytes.ReplaceAll(sealed(t, "a secret"), []byte("\n"), []byte("\r\n")))
	if got, secret, err := testKeys.Open([]byte(content)); string(got) != "a secret" || secret.ID != "prod" {
		t.Errorf("got %q under %q, %v", got, secret.ID, err)
	}
}

func TestOpensWithCarriageReturnsAlone(t *testing.T) {
	content := bytes.ReplaceAll(sealed(t, "a secret"), []byte("\n"), []byte("\r"))
	if got, _, err := testKeys.Open(content); string(got) != "a secret" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAlteredCiphertextIsRefused(t *testing.T) {
	e, err := parseEnvelope(sealed(t, "longer than one block of the cipher"))
	if err != nil {
		t.Fatal(err)
	}
	e.ciphertext[0] ^= 1
	if _, _, err := testKeys.Open(e.format()); !errors.Is(err, ErrWrongSecret) {
		t.Errorf("got %v", err)
	}
}

// Whatever is done to an envelope, it gives its own text or an error.
func FuzzEnvelope(f *testing.F) {
	seeds := []string{string(sealed(f, "a secret")), "$ANSIBLE_VAULT;1.1;AES256\n0a0a", "$ANSIBLE_VAULT"}
	fuzzing.Run(f, seeds, func(t *testing.T, content string) {
		if got, _, err := testKeys.Open([]byte(content)); err == nil && string(got) != "a secret" {
			t.Errorf("opened as %q", got)
		}
	})
}
