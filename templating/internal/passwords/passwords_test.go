package passwords

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	reference "golang.org/x/crypto/bcrypt"

	"goplay/internal/testkit/pyrecord"
)

// Record these with the Python of ansible-core 2.17, which has passlib.
func TestSchemes(t *testing.T) {
	var calls [][]string
	for _, name := range slices.Sorted(maps.Keys(schemes())) {
		s := schemes()[name]
		salt, rounds := "", s.rounds
		switch {
		case strings.HasSuffix(name, "bcrypt"):
			salt, rounds = "abcdefghijklmnopqrstuv", 4
		case name == "scrypt":
			salt, rounds = "salt", 4
		case s.saltSize > 0:
			salt, rounds = "Salt1234", min(rounds, 1000)
		}
		calls = append(calls, []string{name, salt, strconv.Itoa(rounds)})
		if !strings.HasSuffix(name, "bcrypt") {
			calls = append(calls, []string{name, "a/!", strconv.Itoa(rounds)})
		}
	}
	pyrecord.Comparison{
		Python: `
from ansible.utils.encrypt import do_encrypt
from passlib.hash import bcrypt
bcrypt.set_backend("os_crypt")
def answer(name, salt, rounds): return do_encrypt("pässword", name, salt=salt, rounds=int(rounds))`,
		Go: func(args ...string) (any, error) {
			rounds, _ := strconv.Atoi(args[2])
			return Hash(args[0], "pässword", Options{Salt: args[1], Rounds: rounds})
		},
		Calls: calls,
	}.Check(t)
}

func TestNamesAndDefaults(t *testing.T) {
	pyrecord.Comparison{
		Python: `
from passlib import registry
def answer(name):
    if not name:
        return registry.list_crypt_handlers()
    return [getattr(registry.get_crypt_handler(name), "default_" + what, 0) for what in ("salt_size", "rounds")]`,
		Go: func(args ...string) (any, error) {
			if s, known := schemes()[args[0]]; known {
				return []int{s.saltSize, s.rounds}, nil
			}
			names := slices.AppendSeq(strings.Fields(refusedSchemes+" "+passlibSchemes), maps.Keys(schemes()))
			slices.Sort(names)
			return names, nil
		},
		Calls: pyrecord.Product(append(slices.Sorted(maps.Keys(schemes())), "")),
	}.Check(t)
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
