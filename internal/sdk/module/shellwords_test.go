package module

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestQuotedWordsSplitBackIntoThemselves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOf(rapid.StringOf(rapid.SampledFrom([]rune("a é'\"\\$#\n-")))).Draw(t, "words")
		if split, err := ShellSplit(ShellJoin(words)); err != nil || !slices.Equal(split, words) {
			t.Fatalf("%q became %q, %v", words, split, err)
		}
	})
}
