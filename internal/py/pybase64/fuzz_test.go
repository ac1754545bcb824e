package pybase64

import (
	"bytes"
	"encoding/base64"
	"testing"

	"goplay/internal/testkit/fuzzing"
)

// FuzzDecode holds the decoder to agreeing with encoding/base64 on all that the latter takes.
func FuzzDecode(f *testing.F) {
	fuzzing.Run(f, []string{"YWJj\nZA==", "+/8=", "Y W=Jj!"}, func(t *testing.T, text string) {
		got, err := Decode(text)
		if want, refusal := base64.StdEncoding.DecodeString(text); refusal == nil && (err != nil || !bytes.Equal(got, want)) {
			t.Errorf("got %q (%v), want %q", got, err, want)
		}
	})
}
