package mysql

import (
	"crypto/sha512"
	"encoding/base64"

	"filippo.io/edwards25519"
)

const ed25519Plugin = "ed25519"

// withEd25519 sends a hash, as MariaDB logs a statement whole. Only a plugin that judges passwords gets the text, which it insists on.
func (a *account) withEd25519(password string) (string, error) {
	judge, err := a.session.row("SELECT 1 FROM information_schema.PLUGINS WHERE PLUGIN_TYPE = 'PASSWORD VALIDATION' AND PLUGIN_STATUS = 'ACTIVE'")
	if err != nil {
		return "", err
	}
	if judge != nil {
		return "IDENTIFIED WITH " + ed25519Plugin + " USING PASSWORD(" + a.literal(password) + ")", nil
	}
	hash, err := ed25519Hash(password)
	return a.withHash(ed25519Plugin, hash), err
}

// ed25519Hash is the public key of RFC 8032, with the password in the place of the seed.
func ed25519Hash(password string) (string, error) {
	digest := sha512.Sum512([]byte(password))
	scalar, err := edwards25519.NewScalar().SetBytesWithClamping(digest[:32])
	if err != nil {
		return "", err
	}
	key := new(edwards25519.Point).ScalarBaseMult(scalar)
	return base64.RawStdEncoding.EncodeToString(key.Bytes()), nil
}
