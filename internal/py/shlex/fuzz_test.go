package shlex

import (
	"slices"
	"testing"

	"goplay/internal/testkit/fuzzing"
)

// FuzzSplit holds the words of any line to surviving Join.
func FuzzSplit(f *testing.F) {
	fuzzing.Run(f, []string{`a 'b c' "d \" e" f\ g '' # h` + "\n\ti"}, func(t *testing.T, line string) {
		for _, split := range []func(string) ([]string, error){Split, SplitWithComments} {
			words, err := split(line)
			if err != nil {
				continue
			}
			if again, err := split(Join(words)); err != nil || !slices.Equal(again, words) {
				t.Errorf("%q came back as %q (%v)", words, again, err)
			}
		}
	})
}
