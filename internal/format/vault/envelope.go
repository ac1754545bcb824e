// Package vault reads and writes Ansible's encrypted files and values.
package vault

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	marker     = "$ANSIBLE_VAULT"
	cipherName = "AES256"
	iterations = 10000
	keySize    = 32
	lineWidth  = 80
	// DefaultID labels a secret that was given no id.
	DefaultID = "default"
)

// withoutMark drops the byte-order mark that some editors add when they save.
func withoutMark(content []byte) []byte { return bytes.TrimPrefix(content, []byte("\ufeff")) }

// IsEncrypted reports whether content is a vault.
func IsEncrypted(content []byte) bool { return bytes.HasPrefix(withoutMark(content), []byte(marker)) }

// envelope is a header line, then in hex: the salt, the MAC and the ciphertext, each a line of hex itself.
type envelope struct {
	id                    string
	salt, mac, ciphertext []byte
}

func parseEnvelope(content []byte) (*envelope, error) {
	if !IsEncrypted(content) {
		return nil, errors.New("input is not vault encrypted data")
	}
	text := strings.ReplaceAll(string(withoutMark(content)), "\r", "\n")
	header, body, _ := strings.Cut(text, "\n")
	fields := strings.Split(header, ";")
	if len(fields) < 3 {
		return nil, errors.New("vault format error: the first line must name a version and a cipher")
	}
	if name := strings.TrimSpace(fields[2]); name != cipherName {
		return nil, fmt.Errorf("vault format error: %.40q cipher could not be found", name)
	}
	e := &envelope{id: DefaultID}
	if len(fields) > 3 {
		e.id = strings.TrimSpace(fields[3])
	}
	inner, err := fromHex(strings.Join(strings.Fields(body), ""))
	if err != nil {
		return nil, err
	}
	parts := strings.SplitN(string(inner), "\n", 3)
	if len(parts) != 3 {
		return nil, errors.New("Vault vaulttext format error: it needs a salt, a MAC and a ciphertext")
	}
	for i, target := range []*[]byte{&e.salt, &e.mac, &e.ciphertext} {
		if *target, err = fromHex(parts[i]); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func fromHex(text string) ([]byte, error) {
	if len(text)%2 == 1 {
		return nil, errors.New("Vault format unhexlify error: Odd-length string")
	}
	decoded, err := hex.DecodeString(text)
	if err != nil {
		return nil, errors.New("Vault format unhexlify error: Non-hexadecimal digit found")
	}
	return decoded, nil
}

func (e *envelope) format() []byte {
	out := []byte(marker + ";1.1;" + cipherName + "\n")
	if e.id != "" && e.id != DefaultID {
		out = []byte(marker + ";1.2;" + cipherName + ";" + e.id + "\n")
	}
	body := hex.AppendEncode(nil, fmt.Appendf(nil, "%x\n%x\n%x", e.salt, e.mac, e.ciphertext))
	for line := range slices.Chunk(body, lineWidth) {
		out = append(append(out, line...), '\n')
	}
	return out
}

// keys are what one password and one salt give.
type keys struct {
	stream cipher.Stream
	macKey []byte
}

func deriveKeys(password string, salt []byte) (*keys, error) {
	material, err := pbkdf2.Key(sha256.New, password, salt, iterations, 2*keySize+aes.BlockSize)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(material[:keySize])
	if err != nil {
		return nil, err
	}
	return &keys{cipher.NewCTR(block, material[2*keySize:]), material[keySize : 2*keySize]}, nil
}

func (k *keys) sign(ciphertext []byte) []byte {
	mac := hmac.New(sha256.New, k.macKey)
	mac.Write(ciphertext)
	return mac.Sum(nil)
}

// open reports false when the password is wrong or the envelope was altered.
func (e *envelope) open(password string) ([]byte, bool) {
	k, err := deriveKeys(password, e.salt)
	if err != nil || len(e.ciphertext) == 0 || !hmac.Equal(k.sign(e.ciphertext), e.mac) {
		return nil, false
	}
	padded := make([]byte, len(e.ciphertext))
	k.stream.XORKeyStream(padded, e.ciphertext)
	padding := int(padded[len(padded)-1])
	if padding == 0 || padding > min(aes.BlockSize, len(padded)) {
		return nil, false
	}
	return padded[:len(padded)-padding], true
}

// Encrypt seals plaintext under secret. An empty salt means a random one.
func Encrypt(plaintext []byte, secret Secret, salt string) ([]byte, error) {
	e := &envelope{id: secret.ID, salt: []byte(salt)}
	if salt == "" {
		e.salt = make([]byte, keySize)
		_, _ = rand.Read(e.salt) // documented never to fail
	}
	k, err := deriveKeys(secret.Password, e.salt)
	if err != nil {
		return nil, err
	}
	padding := aes.BlockSize - len(plaintext)%aes.BlockSize
	e.ciphertext = slices.Concat(plaintext, bytes.Repeat([]byte{byte(padding)}, padding))
	k.stream.XORKeyStream(e.ciphertext, e.ciphertext)
	e.mac = k.sign(e.ciphertext)
	return e.format(), nil
}
