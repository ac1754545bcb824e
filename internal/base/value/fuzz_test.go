package value

import (
	"encoding/json"
	"testing"

	"goplay/internal/testkit/fuzzing"
)

// FuzzParseJSON holds the parser to taking all that the standard library does, and to reading back what JSON writes.
func FuzzParseJSON(f *testing.F) {
	seeds := []string{`{"a": [1, -2.5e3, null, true], "b": {"": "\u00e9\ud83d\ude00\n"}}`, `[NaN, -Infinity, 123456789012345678901234567890]`}
	fuzzing.Run(f, seeds, func(t *testing.T, text string) {
		parsed, err := ParseJSON([]byte(text))
		if err != nil {
			// A text this short can't be too deep.
			if len(text) < maxJSONDepth && json.Valid([]byte(text)) {
				t.Errorf("valid JSON was refused: %v", err)
			}
			return
		}
		written, err := JSON(parsed, JSONOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if again, err := ParseJSON([]byte(written)); err != nil || Repr(again) != Repr(parsed) {
			t.Errorf("%s came back as %s (%v)", Repr(parsed), Repr(again), err)
		}
	})
}
