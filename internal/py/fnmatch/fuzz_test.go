package fnmatch

import (
	"path"
	"strings"
	"testing"
	"unicode/utf8"

	"goplay/internal/testkit/fuzzing"
)

// FuzzMatch takes a pattern and, after a newline, a name. It must agree with path.Match where the two have one syntax.
func FuzzMatch(f *testing.F) {
	fuzzing.Run(f, []string{"a*[b-dx]?.é\nazzcy.é", "*[!a]]*\nb]", "[]-]*a*a\n-aaa"}, func(t *testing.T, input string) {
		pattern, name, _ := strings.Cut(input, "\n")
		got := Match(pattern, name)
		// After a star, path.Match may start inside a character.
		if strings.ContainsAny(input, `/\^!`) || len(name) != utf8.RuneCountInString(name) || !utf8.ValidString(input) {
			return
		}
		if want, err := path.Match(pattern, name); err == nil && got != want {
			t.Errorf("got %t, want %t", got, want)
		}
	})
}
