package output

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// showControls spells out the characters with which a host's text could drive a terminal.
func showControls(text string) string {
	var out strings.Builder
	kept := 0
	for i, r := range text {
		size := utf8.RuneLen(r)
		switch {
		case r == '\n', r == '\t', r == '\r' && strings.HasPrefix(text[i+1:], "\n"):
			continue
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)):
			r, size = rune(text[i]), 1
		case !unicode.IsControl(r):
			continue
		}
		fmt.Fprintf(&out, `%s\x%02x`, text[kept:i], r)
		kept = i + size
	}
	if kept == 0 {
		return text
	}
	return out.String() + text[kept:]
}

func runeWidth(r rune) int {
	switch {
	case r < utf8.RuneSelf:
		if unicode.IsControl(r) {
			return 0
		}
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf, unicode.Cc):
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// textWidth counts a terminal's cells.
func textWidth(text string) (cells int) {
	for _, r := range text {
		cells += runeWidth(r)
	}
	return cells
}

func truncate(text string, cells int) string {
	for i, r := range text {
		if cells -= runeWidth(r); cells < 0 {
			return text[:i]
		}
	}
	return text
}

// wrap fills lines as Python's textwrap does, because scripts search warnings for the phrases that land on one line.
func wrap(text string, columns int) string {
	var lines []string
	var line []rune
	endLine := func() {
		if trimmed := strings.TrimRight(string(line), " "); trimmed != "" {
			lines = append(lines, trimmed)
		}
		line = nil
	}
	for _, piece := range wrapPieces(text) {
		for piece[0] != ' ' && len(piece) > columns && len(line)+len(piece) > columns {
			cut := columns - len(line)
			for i := cut - 1; i > 0; i-- {
				if piece[i] == '-' && strings.Trim(string(piece[:i]), "-") != "" {
					cut = i + 1
					break
				}
			}
			line, piece = append(line, piece[:cut]...), piece[cut:]
			endLine()
		}
		if len(line)+len(piece) > columns {
			endLine()
		}
		if piece[0] != ' ' || len(line) > 0 {
			line = append(line, piece...)
		}
	}
	endLine()
	return strings.Join(lines, "\n")
}

// wrapPieces cuts text into runs of spaces and words. A hyphen between letters ends a word.
func wrapPieces(text string) (pieces [][]rune) {
	runes := []rune(strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && unicode.IsSpace(r) {
			return ' '
		}
		return r
	}, text))
	letter := func(i int) bool { return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || runes[i] == '_') }
	hyphen := func(i int) bool { return i >= 0 && i < len(runes) && runes[i] == '-' }
	start := 0
	for i := 1; i <= len(runes); i++ {
		afterHyphen := hyphen(i-1) && letter(i-2) && (letter(i-3) || hyphen(i-3) && letter(i-4)) &&
			letter(i) && (letter(i+1) || hyphen(i+1) && letter(i+2))
		if i == len(runes) || afterHyphen || (runes[i] == ' ') != (runes[i-1] == ' ') {
			pieces, start = append(pieces, runes[start:i]), i
		}
	}
	return pieces
}
