package passwords

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/crypto/blowfish" //nolint:staticcheck // bcrypt is defined on this cipher
)

// bcrypt is written out because golang.org/x/crypto/bcrypt can't be given a salt, and a stable hash needs one.
func bcrypt(password string, o Options) (string, error) {
	const maxKey = 72
	encoding := base64.NewEncoding("./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789").WithPadding(base64.NoPadding)
	salt, err := encoding.DecodeString(o.Salt)
	switch {
	case err != nil || len(o.Salt) != 22:
		return "", errors.New("bcrypt requires a salt of exactly 22 letters, digits, dots and slashes")
	case o.Rounds < 4 || o.Rounds > 31:
		return "", errors.New("bcrypt requires from 4 to 31 rounds")
	case !slices.Contains([]string{"2", "2a", "2b", "2y"}, o.Ident):
		return "", fmt.Errorf("invalid ident: %s", o.Ident)
	}
	key := []byte(password)
	if o.Ident != "2" || password == "" {
		key = append(key, 0)
	}
	key = key[:min(len(key), maxKey)]
	cipher, err := blowfish.NewSaltedCipher(key, salt)
	if err != nil {
		return "", err
	}
	for range 1 << o.Rounds {
		blowfish.ExpandKey(key, cipher)
		blowfish.ExpandKey(salt, cipher)
	}
	digest := []byte("OrpheanBeholderScryDoubt")
	for block := range slices.Chunk(digest, blowfish.BlockSize) {
		for range 64 {
			cipher.Encrypt(block, block)
		}
	}
	return fmt.Sprintf("$%s$%02d$%s%s", o.Ident, o.Rounds, encoding.EncodeToString(salt), encoding.EncodeToString(digest[:23])), nil
}
