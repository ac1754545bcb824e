package pyliteral

import (
	"strings"
	"testing"

	"goplay/internal/base/value"
	"goplay/internal/testkit/fuzzing"
)

// FuzzParse holds any literal to being read back from its repr.
func FuzzParse(f *testing.F) {
	seeds := []string{`{'a': [1, -2.5e3, None], "b": (True,), 0x1f: ()}`, `['\x41\u00e9\101' "b", r'\n', b'c', """d""", 1_000] # e`}
	fuzzing.Run(f, seeds, func(t *testing.T, text string) {
		parsed, ok := Parse(text)
		written := value.Repr(parsed)
		// 1e999 is a literal, but its repr is none in Python either.
		if !ok || strings.Contains(written, "inf") {
			return
		}
		if again, ok := Parse(written); !ok || value.Repr(again) != written {
			t.Errorf("%s came back as %s", written, value.Repr(again))
		}
	})
}
