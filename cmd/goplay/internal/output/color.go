package output

import (
	"fmt"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/format/settings"
)

// tone is what a line means. The settings choose its colour.
type tone uint8

const (
	plain tone = iota
	okTone
	changedTone
	skipTone
	includedTone
	errorTone
	unreachableTone
	warnTone
	deprecateTone
	verboseTone
	debugTone
	addedTone
	removedTone
	hunkTone
	toneCount
)

// palette holds the parameters of each tone's escape code. The zero palette paints nothing.
type palette [toneCount]string

func newPalette(s *settings.Settings) (p palette) {
	for t, name := range [toneCount]string{
		okTone: "OK", changedTone: "CHANGED", skipTone: "SKIP", includedTone: "INCLUDED", errorTone: "ERROR",
		unreachableTone: "UNREACHABLE", warnTone: "WARN", deprecateTone: "DEPRECATE", verboseTone: "VERBOSE",
		debugTone: "DEBUG", addedTone: "DIFF_ADD", removedTone: "DIFF_REMOVE", hunkTone: "DIFF_LINES",
	} {
		if color, _, found := s.Lookup("COLOR_" + name); found {
			p[t] = colorCode(value.Str(color))
		}
	}
	if !s.Dialect.IncludedHasColor {
		p[includedTone] = p[skipTone]
	}
	return p
}

// colorCode reads a colour's name, or colorN, rgbRGB or grayN.
func colorCode(name string) string {
	switch name {
	case "normal":
		return "0"
	case "dark gray":
		return "1;30"
	case "bright gray":
		return "0;37"
	case "white":
		return "1;37"
	}
	base, bright := strings.CutPrefix(strings.Replace(name, "magenta", "purple", 1), "bright ")
	for i, known := range [...]string{"black", "red", "green", "yellow", "blue", "purple", "cyan"} {
		if base == known && bright {
			return "1;3" + strconv.Itoa(i)
		} else if base == known {
			return "0;3" + strconv.Itoa(i)
		}
	}
	for _, scale := range [...]struct {
		prefix      string
		base, first int
	}{{"color", 10, 0}, {"rgb", 6, 16}, {"gray", 10, 232}} {
		digits, found := strings.CutPrefix(name, scale.prefix)
		if n, err := strconv.ParseUint(digits, scale.base, 8); found && err == nil {
			return fmt.Sprintf("38;5;%d", scale.first+int(n))
		}
	}
	return ""
}

// paint colours each line by itself, so that a pager or a CI log can show any part.
func (p *palette) paint(t tone, text string) string {
	if p[t] == "" {
		return text
	}
	start := "\x1b[" + p[t] + "m"
	return start + strings.ReplaceAll(text, "\n", "\x1b[0m\n"+start) + "\x1b[0m"
}
