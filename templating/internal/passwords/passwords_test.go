package passwords

import (
	"strings"
	"testing"

	reference "golang.org/x/crypto/bcrypt"
)

// These schemes are not among the cases, since 2.20 has dropped them. The hashes are ansible-core 2.17's.
func TestPasslibSchemes(t *testing.T) {
	for _, c := range []struct{ scheme, salt, want string }{
		{"apr_md5_crypt", "salt", "$apr1$salt$bXyKpShCa.c/9qWoinNZb0"},
		{"ldap_sha1", "", "{SHA}hvfkN/qlp/zhXR3cuerq6jd2Z7g="},
		{"pbkdf2_sha256", "salt", "$pbkdf2-sha256$29000$c2FsdA$MD3ZqSDA0LAd66zJys4E.mnAHi6k4oQ/Pr7/V.7dgfo"},
	} {
		if got, err := Hash(c.scheme, "a", Options{Salt: c.salt}); got != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.scheme, got, err, c.want)
		}
	}
}

func TestBcryptVerifies(t *testing.T) {
	const salt = "123456789012345678901u"
	for _, password := range []string{"", "é", strings.Repeat("x", 72)} {
		hashed, err := Hash("bcrypt", password, Options{Salt: salt, Rounds: 4})
		if err == nil {
			err = reference.CompareHashAndPassword([]byte(hashed), []byte(password))
		}
		if err != nil || !strings.HasPrefix(hashed, "$2b$04$"+salt) {
			t.Errorf("%q gave %s: %v", password, hashed, err)
		}
	}
}
