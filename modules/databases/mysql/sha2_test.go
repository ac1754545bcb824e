package mysql

import (
	"strings"
	"testing"
)

// The hashes are those of community.mysql 4.1.
func TestSHA2Hash(t *testing.T) {
	for _, c := range []struct{ password, salt, want string }{
		{"tulip", "abcdefghij0123456789", "$A$005$abcdefghij0123456789X1w./OtigU8kTbPKHlqQkgVYEvFYaaTB8z4/aDeXqzD"},
		{strings.Repeat("é", 40), "ABCDEFGHIJKLMNOPQRST", "$A$005$ABCDEFGHIJKLMNOPQRSTksKGwrWMqrBAeDXf1RmcLfHJ4S0sgyLOjsPOlJLicp1"},
	} {
		if got := sha2Hash(c.password, c.salt); got != c.want {
			t.Errorf("%s: got %s", c.password, got)
		}
	}
}
