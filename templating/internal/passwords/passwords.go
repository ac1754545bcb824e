// Package passwords hashes passwords with the schemes, defaults and formats that Ansible gets from passlib.
package passwords

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/py/pyrandom"
)

// Options tune a hash. Each zero value means the scheme's default, and no Salt means a random one.
type Options struct {
	Salt, Ident      string
	SaltSize, Rounds int
}

const (
	saltAlphabet = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	// maxRounds is passlib's limit for the crypt schemes.
	maxRounds   = 999_999_999
	maxSaltSize = 1024
)

// ErrOnlyInPasslib is wrapped by the error for a scheme that passlib has and this package lacks.
var ErrOnlyInPasslib = errors.New("needs the Python bridge, with passlib")

const (
	// refusedSchemes are those that Ansible knows and refuses, since they need more than a password.
	refusedSchemes = "htdigest msdcc msdcc2 oracle10 postgres_md5"
	passlibSchemes = "argon2 atlassian_pbkdf2_sha1 bcrypt_sha256 bigcrypt bsdi_crypt cisco_asa cisco_pix cisco_type7 crypt16 " +
		"cta_pbkdf2_sha1 des_crypt django_argon2 django_bcrypt_sha256 django_des_crypt django_disabled django_salted_md5 " +
		"django_salted_sha1 dlitz_pbkdf2_sha1 fshp ldap_bsdi_crypt ldap_des_crypt ldap_plaintext ldap_sha1_crypt lmhash mssql2000 " +
		"mssql2005 mysql323 oracle11 phpass scram sha1_crypt sun_md5_crypt unix_disabled unix_fallback"
)

// OnlyInPasslib reports whether passlib has a scheme that this package lacks.
func OnlyInPasslib(name string) bool { return slices.Contains(strings.Fields(passlibSchemes), name) }

// Hash hashes password under a scheme, named as passlib names it.
func Hash(name, password string, options Options) (string, error) {
	s, known := schemes()[name]
	switch {
	case slices.Contains(strings.Fields(refusedSchemes), name):
		return "", fmt.Errorf("%s is not in the list of supported passlib algorithms: md5, blowfish, sha256, sha512", name)
	case OnlyInPasslib(name):
		return "", fmt.Errorf("the '%s' algorithm %w", name, ErrOnlyInPasslib)
	case !known:
		return "", fmt.Errorf("passlib does not support '%s' algorithm", name)
	}
	hashed, err := s.apply(password, options)
	if err != nil {
		return "", fmt.Errorf("Could not hash the secret: %w", err)
	}
	return hashed, nil
}

func (s scheme) apply(password string, options Options) (string, error) {
	if options.Rounds < 0 || options.Rounds > maxRounds || options.SaltSize < 0 || options.SaltSize > maxSaltSize {
		return "", errors.New("the rounds or the salt's size are out of range")
	}
	if s.saltSize == 0 && options.Salt != "" {
		return "", errors.New("this scheme takes no salt")
	}
	if s.rounds == 0 {
		options.Rounds = 0
	}
	if options.Salt == "" && s.saltSize > 0 {
		options.Salt = pyrandom.System().Text(cmp.Or(s.alphabet, saltAlphabet), cmp.Or(options.SaltSize, s.saltSize))
	}
	if s.alphabet != "" && strings.Trim(options.Salt, s.alphabet) != "" {
		return "", errors.New("invalid characters in salt")
	}
	options.Rounds, options.Ident = cmp.Or(options.Rounds, s.rounds), cmp.Or(options.Ident, s.ident)
	return s.hash(password, options)
}

// NewSalt returns the random salt that the password lookup stores for a scheme.
func NewSalt(name string) string {
	size := 8
	if name == "bcrypt" || name == "sha256_crypt" || name == "sha512_crypt" {
		size = schemes()[name].saltSize
	}
	return pyrandom.System().Text(saltAlphabet, size)
}

// DefaultIdent returns the scheme's usual variant, if it has variants.
func DefaultIdent(name string) string { return schemes()[name].ident }
