package passwords

import (
	"crypto/md5"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"strings"
	"sync"

	"github.com/GehirnInc/crypt"
	"github.com/GehirnInc/crypt/apr1_crypt"
	"github.com/GehirnInc/crypt/md5_crypt"
	"github.com/GehirnInc/crypt/sha256_crypt"
	"github.com/GehirnInc/crypt/sha512_crypt"
	"golang.org/x/crypto/md4" //nolint:staticcheck // NT hashes are defined in terms of it
	"golang.org/x/crypto/scrypt"

	"goplay/internal/py/pycodec"
)

// A scheme whose saltSize is 0 takes no salt.
type scheme struct {
	saltSize, rounds int
	ident            string
	// alphabet limits the salt's characters, if it is set.
	alphabet string
	hash     hasher
}

type hasher func(password string, options Options) (string, error)

var schemes = sync.OnceValue(func() map[string]scheme {
	alphanumeric := strings.TrimPrefix(saltAlphabet, "./")
	all := map[string]scheme{
		"md5_crypt":     {saltSize: 8, alphabet: saltAlphabet, hash: unixCrypt(md5_crypt.New, "$1$", 8)},
		"apr_md5_crypt": {saltSize: 8, alphabet: saltAlphabet, hash: unixCrypt(apr1_crypt.New, "$apr1$", 8)},
		"sha256_crypt":  {saltSize: 16, alphabet: saltAlphabet, rounds: 535_000, hash: unixCrypt(sha256_crypt.New, "$5$", 16)},
		"sha512_crypt":  {saltSize: 16, alphabet: saltAlphabet, rounds: 656_000, hash: unixCrypt(sha512_crypt.New, "$6$", 16)},
		"bcrypt":        {saltSize: 22, rounds: 12, ident: "2b", hash: bcrypt},
		"scrypt":        {saltSize: 16, rounds: 16, hash: scryptHash},

		"pbkdf2_sha1":          {saltSize: 16, rounds: 131_000, hash: derived(sha1.New, modular("$pbkdf2$"))},
		"pbkdf2_sha256":        {saltSize: 16, rounds: 29_000, hash: derived(sha256.New, modular("$pbkdf2-sha256$"))},
		"pbkdf2_sha512":        {saltSize: 16, rounds: 25_000, hash: derived(sha512.New, modular("$pbkdf2-sha512$"))},
		"ldap_pbkdf2_sha1":     {saltSize: 16, rounds: 131_000, hash: derived(sha1.New, modular("{PBKDF2}"))},
		"ldap_pbkdf2_sha256":   {saltSize: 16, rounds: 29_000, hash: derived(sha256.New, modular("{PBKDF2-SHA256}"))},
		"ldap_pbkdf2_sha512":   {saltSize: 16, rounds: 25_000, hash: derived(sha512.New, modular("{PBKDF2-SHA512}"))},
		"django_pbkdf2_sha1":   {saltSize: 12, alphabet: alphanumeric, rounds: 131_000, hash: derived(sha1.New, django("pbkdf2_sha1"))},
		"django_pbkdf2_sha256": {saltSize: 12, alphabet: alphanumeric, rounds: 29_000, hash: derived(sha256.New, django("pbkdf2_sha256"))},
		"grub_pbkdf2_sha512":   {saltSize: 64, rounds: 25_000, hash: derived(sha512.New, grub)},

		"ldap_md5":           {hash: ldap("{MD5}", md5.New)},
		"ldap_sha1":          {hash: ldap("{SHA}", sha1.New)},
		"ldap_salted_md5":    {saltSize: 4, hash: ldap("{SMD5}", md5.New)},
		"ldap_salted_sha1":   {saltSize: 4, hash: ldap("{SSHA}", sha1.New)},
		"ldap_salted_sha256": {saltSize: 8, hash: ldap("{SSHA256}", sha256.New)},
		"ldap_salted_sha512": {saltSize: 8, hash: ldap("{SSHA512}", sha512.New)},

		"hex_md4":    {hash: inHex(md4.New)},
		"hex_md5":    {hash: inHex(md5.New)},
		"hex_sha1":   {hash: inHex(sha1.New)},
		"hex_sha256": {hash: inHex(sha256.New)},
		"hex_sha512": {hash: inHex(sha512.New)},
		"nthash":     {hash: ntHash},
		"mysql41":    {hash: mysql41},
		"plaintext":  {hash: func(password string, _ Options) (string, error) { return password, nil }},
	}
	for _, wrapper := range []struct{ name, prefix, inner string }{
		{"ldap_md5_crypt", "{CRYPT}", "md5_crypt"}, {"ldap_sha256_crypt", "{CRYPT}", "sha256_crypt"},
		{"ldap_sha512_crypt", "{CRYPT}", "sha512_crypt"}, {"ldap_bcrypt", "{CRYPT}", "bcrypt"}, {"django_bcrypt", "bcrypt$", "bcrypt"},
		{"ldap_hex_md5", "{MD5}", "hex_md5"}, {"ldap_hex_sha1", "{SHA}", "hex_sha1"}, {"bsd_nthash", "$3$$", "nthash"},
		{"roundup_plaintext", "{plaintext}", "plaintext"},
	} {
		all[wrapper.name] = all[wrapper.inner].withPrefix(wrapper.prefix)
	}
	return all
})

// withPrefix makes a scheme that has no variants, since Ansible hands an ident only to bcrypt itself.
func (s scheme) withPrefix(prefix string) scheme {
	wrapper := s
	wrapper.ident = ""
	wrapper.hash = func(password string, o Options) (string, error) {
		o.Ident = s.ident
		hashed, err := s.hash(password, o)
		return prefix + hashed, err
	}
	return wrapper
}

func unixCrypt(algorithm func() crypt.Crypter, prefix string, maxSalt int) hasher {
	const implicitRounds, minRounds = 5000, 1000
	return func(password string, o Options) (string, error) {
		setting := prefix
		switch {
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

func scryptHash(password string, o Options) (string, error) {
	// Each round doubles the memory, which is 4 GiB at the most.
	const blockSize, keySize, mostRounds = 8, 32, 22
	if o.Rounds > mostRounds {
		return "", fmt.Errorf("rounds (%d) is too large, cannot be more than %d", o.Rounds, mostRounds)
	}
	key, err := scrypt.Key([]byte(password), []byte(o.Salt), 1<<o.Rounds, blockSize, 1, keySize)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf("$scrypt$ln=%d,r=%d,p=1$%s$%s", o.Rounds, blockSize, encode([]byte(o.Salt)), encode(key)), err
}

// A keyFormat writes a key that PBKDF2 has derived.
type keyFormat func(o Options, key []byte) string

func derived(algorithm func() hash.Hash, format keyFormat) hasher {
	return func(password string, o Options) (string, error) {
		key, err := pbkdf2.Key(algorithm, password, []byte(o.Salt), o.Rounds, algorithm().Size())
		return format(o, key), err
	}
}

func modular(prefix string) keyFormat {
	encode := func(raw []byte) string {
		return strings.ReplaceAll(base64.RawStdEncoding.EncodeToString(raw), "+", ".")
	}
	return func(o Options, key []byte) string {
		return fmt.Sprintf("%s%d$%s$%s", prefix, o.Rounds, encode([]byte(o.Salt)), encode(key))
	}
}

func django(name string) keyFormat {
	return func(o Options, key []byte) string {
		return fmt.Sprintf("%s$%d$%s$%s", name, o.Rounds, o.Salt, base64.StdEncoding.EncodeToString(key))
	}
}

func grub(o Options, key []byte) string {
	return fmt.Sprintf("grub.pbkdf2.sha512.%d.%X.%X", o.Rounds, o.Salt, key)
}

func digest(algorithm func() hash.Hash, content string) []byte {
	h := algorithm()
	h.Write([]byte(content))
	return h.Sum(nil)
}

func ldap(prefix string, algorithm func() hash.Hash) hasher {
	return func(password string, o Options) (string, error) {
		if o.Salt != "" && (len(o.Salt) < 4 || len(o.Salt) > 16) {
			return "", errors.New("the salt must have from 4 to 16 bytes")
		}
		return prefix + base64.StdEncoding.EncodeToString(append(digest(algorithm, password+o.Salt), o.Salt...)), nil
	}
}

func inHex(algorithm func() hash.Hash) hasher {
	return func(password string, _ Options) (string, error) {
		return hex.EncodeToString(digest(algorithm, password)), nil
	}
}

func ntHash(password string, _ Options) (string, error) {
	wide, err := pycodec.Encode(password, "utf-16-le", pycodec.Strict)
	return hex.EncodeToString(digest(md4.New, wide)), err
}

func mysql41(password string, _ Options) (string, error) {
	return fmt.Sprintf("*%X", digest(sha1.New, string(digest(sha1.New, password)))), nil
}
