package value

import (
	"strings"
	"unicode/utf8"
)

// SplitLines is Python's str.splitlines.
func SplitLines(text string, keepEnds bool) []string {
	var lines []string
	for text != "" {
		end := strings.IndexAny(text, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if end < 0 {
			return append(lines, text)
		}
		_, size := utf8.DecodeRuneInString(text[end:])
		if strings.HasPrefix(text[end:], "\r\n") {
			size = 2
		}
		if keepEnds {
			lines = append(lines, text[:end+size])
		} else {
			lines = append(lines, text[:end])
		}
		text = text[end+size:]
	}
	return lines
}
