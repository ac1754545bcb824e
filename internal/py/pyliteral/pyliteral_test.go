package pyliteral

import (
	"testing"

	"goplay/internal/base/value"
)

// The results are those of Python's ast.literal_eval, with "" where it raises.
func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		`0x1f`:                           `31`,
		`010`:                            ``,
		`00`:                             `0`,
		`1_0`:                            `10`,
		`- 1.5e3`:                        `-1500.0`,
		`1.2.3`:                          ``,
		`1,2`:                            `(1, 2)`,
		`(1)`:                            `1`,
		`[1, 'a',] # c`:                  `[1, 'a']`,
		`{'a': (1,), 2: None}`:           `{'a': (1,), 2: None}`,
		`{[1]: 2}`:                       ``,
		`'a' "b"`:                        `'ab'`,
		`r'\n' '\101\x41\q'`:             `'\\nAA\\q'`,
		`b'\xff'`:                        `b'\xff'`,
		`['\udc81']`:                     `['\udc81']`,
		`true`:                           ``,
		`1+2`:                            ``,
		`'open`:                          ``,
		`123456789012345678901234567890`: `123456789012345678901234567890`,
		``:                               ``,
	} {
		if got, ok := Parse(text); ok != (want != "") || ok && value.Repr(got) != want {
			t.Errorf("%s: got %s (%t), want %s", text, value.Repr(got), ok, want)
		}
	}
}
