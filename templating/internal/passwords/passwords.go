// Package passwords hashes passwords with the schemes, defaults and formats that Ansible gets from passlib.
package passwords

import (
	"cmp"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/GehirnInc/crypt"
	"github.com/GehirnInc/crypt/apr1_crypt"
	"github.com/GehirnInc/crypt/md5_crypt"
	"github.com/GehirnInc/crypt/sha256_crypt"
	"github.com/GehirnInc/crypt/sha512_crypt"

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
	maxRounds = 999_999_999
)

type scheme struct {
	saltSize, rounds int
	ident            string
	hash             func(password string, options Options) (string, error)
}

var schemes = sync.OnceValue(func() map[string]scheme {
	return map[string]scheme{
		"md5_crypt":        {saltSize: 8, hash: unixCrypt(md5_crypt.New, "$1$", 8)},
		"apr_md5_crypt":    {saltSize: 8, hash: unixCrypt(apr1_crypt.New, "$apr1$", 8)},
		"sha256_crypt":     {saltSize: 16, rounds: 535_000, hash: unixCrypt(sha256_crypt.New, "$5$", 16)},
		"sha512_crypt":     {saltSize: 16, rounds: 656_000, hash: unixCrypt(sha512_crypt.New, "$6$", 16)},
		"bcrypt":           {saltSize: 22, rounds: 12, ident: "2b", hash: bcrypt},
		"pbkdf2_sha1":      {saltSize: 16, rounds: 131_000, hash: derived("pbkdf2", sha1.New)},
		"pbkdf2_sha256":    {saltSize: 16, rounds: 29_000, hash: derived("pbkdf2-sha256", sha256.New)},
		"pbkdf2_sha512":    {saltSize: 16, rounds: 25_000, hash: derived("pbkdf2-sha512", sha512.New)},
		"ldap_sha1":        {hash: ldap("{SHA}")},
		"ldap_salted_sha1": {saltSize: 4, hash: ldap("{SSHA}")},
	}
})

// refusedSchemes are those that Ansible knows and refuses, since they need more than a password.
const refusedSchemes = "htdigest msdcc msdcc2 oracle10 postgres_md5"

// Hash hashes password under a scheme, named as passlib names it.
func Hash(name, password string, options Options) (string, error) {
	s, known := schemes()[name]
	if slices.Contains(strings.Fields(refusedSchemes), name) {
		return "", fmt.Errorf("%s is not in the list of supported passlib algorithms: md5, blowfish, sha256, sha512", name)
	} else if !known {
		return "", fmt.Errorf("goplay does not support '%s' algorithm; it has %s", name, strings.Join(slices.Sorted(maps.Keys(schemes())), ", "))
	}
	if options.Rounds < 0 || options.Rounds > maxRounds || options.SaltSize < 0 || options.SaltSize > 1024 {
		return "", errors.New("Could not hash the secret: the rounds or the salt's size are out of range")
	}
	if s.rounds == 0 {
		options.Rounds = 0
	}
	if options.Salt == "" && s.saltSize > 0 {
		options.Salt = pyrandom.System().Text(saltAlphabet, cmp.Or(options.SaltSize, s.saltSize))
	}
	options.Rounds, options.Ident = cmp.Or(options.Rounds, s.rounds), cmp.Or(options.Ident, s.ident)
	hashed, err := s.hash(password, options)
	if err != nil {
		return "", fmt.Errorf("Could not hash the secret: %w", err)
	}
	return hashed, nil
}

// NewSalt returns a random salt that suits the scheme.
func NewSalt(name string) string {
	return pyrandom.System().Text(saltAlphabet, cmp.Or(schemes()[name].saltSize, 8))
}

// DefaultIdent returns the scheme's usual variant, if it has variants.
func DefaultIdent(name string) string { return schemes()[name].ident }

func unixCrypt(algorithm func() crypt.Crypter, prefix string, maxSalt int) func(string, Options) (string, error) {
	const implicitRounds, minRounds = 5000, 1000
	return func(password string, o Options) (string, error) {
		setting := prefix
		switch {
		case strings.Trim(o.Salt, saltAlphabet) != "":
			return "", errors.New("invalid characters in salt")
		case len(o.Salt) > maxSalt:
			return "", fmt.Errorf("salt too large (at most %d characters)", maxSalt)
		case o.Rounds != 0 && o.Rounds < minRounds:
			return "", fmt.Errorf("rounds (%d) is too low, must be at least %d", o.Rounds, minRounds)
		case o.Rounds != 0 && o.Rounds != implicitRounds:
			setting += fmt.Sprintf("rounds=%d$", o.Rounds)
		}
		return algorithm().Generate([]byte(password), []byte(setting+o.Salt))
	}
}

func derived(prefix string, algorithm func() hash.Hash) func(string, Options) (string, error) {
	return func(password string, o Options) (string, error) {
		key, err := pbkdf2.Key(algorithm, password, []byte(o.Salt), o.Rounds, algorithm().Size())
		encode := func(raw []byte) string {
			return strings.ReplaceAll(base64.RawStdEncoding.EncodeToString(raw), "+", ".")
		}
		return fmt.Sprintf("$%s$%d$%s$%s", prefix, o.Rounds, encode([]byte(o.Salt)), encode(key)), err
	}
}

func ldap(prefix string) func(string, Options) (string, error) {
	return func(password string, o Options) (string, error) {
		if prefix == "{SHA}" && o.Salt != "" {
			return "", errors.New("this scheme takes no salt")
		}
		digest := sha1.Sum([]byte(password + o.Salt))
		return prefix + base64.StdEncoding.EncodeToString(append(digest[:], o.Salt...)), nil
	}
}
