package output

import (
	"fmt"
	"strconv"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/event"
)

const (
	excerptLines = 3
	excerptWidth = 160
	// maxQuoteSize keeps a file that is one long line from filling the screen.
	maxQuoteSize = 2000
)

// Error prints an error on standard error, with the place in the user's file and the remedy.
func (c *Console) Error(err error) {
	pos, hint := diag.Locate(err)
	c.aroundNotice("error", func() { c.printTo(true, errorTone, c.errorText(diag.Unquoted(err), pos, hint)) })
}

// taskError points at the input that failed a task, once for all hosts.
func (c *Console) taskError(o *event.Outcome) {
	if o.Error == nil {
		return
	}
	pos, hint := diag.Locate(o.Error)
	if !pos.Known() {
		pos = o.Task.Pos
	}
	message := diag.Unquoted(o.Error)
	if c.firstTime(message + pos.String()) {
		c.printTo(true, errorTone, c.errorText(message, pos, hint))
	}
}

func (c *Console) errorText(message string, pos diag.Pos, hint string) string {
	var text string
	if c.settings.Dialect.OriginErrors {
		text = "[ERROR]: " + message + origin(pos)
	} else if quote := diag.Quote(pos); quote != "" && len(quote) < maxQuoteSize {
		text = "ERROR! " + message + quote
	} else {
		text = "ERROR! " + message + origin(pos)
	}
	if hint != "" {
		text = strings.TrimRight(text, "\n") + "\n\n" + hint
	}
	return text
}

func origin(pos diag.Pos) string {
	if !pos.Known() {
		return ""
	}
	text := "\nOrigin: " + pos.String()
	if lines := excerpt(pos); lines != "" {
		text += "\n\n" + lines
	}
	return text + "\n\n"
}

// excerpt numbers the lines that lead up to pos, and puts a caret under it.
func excerpt(pos diag.Pos) string {
	lines := diag.LinesUpTo(pos)
	if lines == nil {
		return ""
	}
	gutter := len(strconv.Itoa(int(pos.Line)))
	column := max(0, int(pos.Column)-1)
	// A very long line is shown around the column.
	skip := 0
	if column >= excerptWidth {
		skip = column - excerptWidth/2
	}
	var out strings.Builder
	var shown []rune
	for n := max(1, int(pos.Line)-excerptLines+1); n <= int(pos.Line); n++ {
		shown = []rune(strings.ReplaceAll(lines[n-1], "\t", " "))
		shown = shown[min(skip, len(shown)):min(skip+excerptWidth, len(shown))]
		fmt.Fprintf(&out, "%*d %s\n", gutter, n, string(shown))
	}
	if pos.Column <= 0 {
		return strings.TrimSuffix(out.String(), "\n")
	}
	indent := gutter + 1 + textWidth(string(shown[:min(column-skip, len(shown))]))
	return fmt.Sprintf("%s%*s^ column %d", out.String(), indent, "", pos.Column)
}
