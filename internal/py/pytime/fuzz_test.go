package pytime

import (
	"strings"
	"testing"

	"goplay/internal/testkit/fuzzing"
)

// FuzzParse takes a moment and, after a newline, its format. Whatever is read must survive being written as ISO 8601.
func FuzzParse(f *testing.F) {
	seeds := []string{
		"2024-02-29T23:59:58.123456+05:30", "2024-W09-4 0102Z", "29 Feb 24 11:05:06.7 PM -0130\n%d %b %y %I:%M:%S.%f %p %z",
		"2024 09 4 060 UTC%\n%Y %U %w %j %Z%%", "2020 53 Sunday\n%G %V %A", "Thu Feb 29 01:02:03 2024\n%c",
	}
	fuzzing.Run(f, seeds, func(t *testing.T, input string) {
		text, format, hasFormat := strings.Cut(input, "\n")
		moment, err := ParseISO(text)
		if hasFormat {
			moment, err = Strptime(text, format)
		}
		if err != nil {
			return
		}
		written := moment.ISO("T")
		if again, err := ParseISO(written); err != nil || !again.Equal(moment.Time) {
			t.Errorf("%s came back as %v (%v)", written, again, err)
		}
	})
}
