package pyregex

import (
	"strings"
	"testing"

	"goplay/internal/testkit/fuzzing"
)

// FuzzCompile takes a pattern and, after a newline, a replacement. Matches must be in order and inside the text.
func FuzzCompile(f *testing.F) {
	seeds := []string{
		`(?i)^(?P<word>[a-z\d]+?)\s*(b|c){1,2}$` + "\n" + `\g<word>\2\n`,
		`(?<=a)(b)(?!c)\1|(?(1)x|\b)(?>é*+)` + "\n" + `\1\0`,
		`(?x) [^\]\W-] \x41 \N{EM DASH} (?#c) (?s:.) \Z`,
	}
	const text = "ab bc\né 1A"
	fuzzing.Run(f, seeds, func(t *testing.T, input string) {
		pattern, replacement, _ := strings.Cut(input, "\n")
		re, err := Compile(pattern, 0)
		if err != nil {
			return
		}
		matches, _ := re.FindAll(text) // it may pass its time limit
		reached := 0
		for _, match := range matches {
			if match.Start(0) < reached || match.End(0) < match.Start(0) || match.End(0) > len(text) {
				t.Fatalf("after %d comes a match from %d to %d", reached, match.Start(0), match.End(0))
			}
			reached = match.End(0)
			_, _ = match.Expand(replacement) // most are refused
		}
	})
}
