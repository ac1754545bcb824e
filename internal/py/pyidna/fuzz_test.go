package pyidna

import (
	"testing"

	"goplay/internal/testkit/fuzzing"
)

// FuzzDecode holds whatever Punycode decodes to surviving another round.
func FuzzDecode(f *testing.F) {
	fuzzing.Run(f, []string{"bcher-kva", "ihqwcrb4cv8a8dqg056pqjye", "xn--bcher-kva.example."}, func(t *testing.T, content string) {
		_, _ = Decode(content) // it may fail, but not panic
		text, err := DecodePunycode(content)
		if err != nil {
			return
		}
		encoded, err := EncodePunycode(text)
		if err != nil {
			t.Fatal(err)
		}
		if again, err := DecodePunycode(encoded); err != nil || again != text {
			t.Errorf("%q came back as %q (%v)", text, again, err)
		}
	})
}
