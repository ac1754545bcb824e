package shlex

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"goplay/internal/testkit/pyrecord"
)

func TestQuotedWordsSplitBackIntoThemselves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOf(rapid.StringOf(rapid.SampledFrom([]rune("a é'\"\\$#\n-")))).Draw(t, "words")
		if split, err := Split(Join(words)); err != nil || !slices.Equal(split, words) {
			t.Fatalf("%q became %q, %v", words, split, err)
		}
	})
}

var lines = []string{
	"", " ", "a b", " a\tb\r\nc ", "''", `"" a`, `a"b c"d`, `'a\'`, `"a\"b\\c\d\$"`, `a\ b`, "a\\\nb", `a\`, `"a\`, `'a`, `"a`,
	"a # b", "a#b c", "a#b\nc", `'#' "#" \# d`, "# a", "''#a", "é 'ü'\u00a0x", "a\vb", "$x;y|z", "it's", "a=b,c:d@e%f+g/h.i-j_k", "~*",
}

func TestSplit(t *testing.T) {
	pyrecord.Comparison{
		Python: "import shlex\ndef answer(line, comments): return shlex.split(line, bool(comments)) or None",
		Go: func(args ...string) (any, error) {
			if args[1] != "" {
				return SplitWithComments(args[0])
			}
			return Split(args[0])
		},
		Calls:       pyrecord.Product(lines, []string{"", "comments"}),
		SameWording: true,
	}.Check(t)
}

func TestQuote(t *testing.T) {
	pyrecord.Comparison{
		Python: "from shlex import quote as answer",
		Go:     func(args ...string) (any, error) { return Quote(args[0]), nil },
		Calls:  pyrecord.Product(lines),
	}.Check(t)
}
