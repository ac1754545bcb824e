package output

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"goplay/internal/diag"
	"goplay/internal/event"
)

const (
	excerptLines = 3
	excerptWidth = 160
)

// Error prints an error on standard error, with the place in the user's file and the remedy.
func (c *Console) Error(err error) {
	pos, hint := diag.Locate(err)
	c.aroundNotice("error", func() { c.printTo(true, errorTone, c.errorText(err.Error(), pos, hint)) })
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
	// The result's message may quote the file already, in Ansible's way.
	message, _, _ := strings.Cut(o.Error.Error(), "\n\nThe error appears to be in ")
	if c.firstTime(message + pos.String()) {
		c.printTo(true, errorTone, c.errorText(message, pos, hint))
	}
}

func (c *Console) errorText(message string, pos diag.Pos, hint string) string {
	origin := c.settings.Dialect.OriginErrors
	text := "ERROR! " + message
	if origin {
		text = "[ERROR]: " + message
	}
	switch {
	case !pos.Known():
	case origin:
		text += "\nOrigin: " + pos.String()
	case pos.Line == 0:
		text += fmt.Sprintf("\n\nThe error appears to be in '%s'.", pos.File)
	default:
		text += fmt.Sprintf("\n\nThe error appears to be in '%s': line %d, column %d.", pos.File, pos.Line, pos.Column)
	}
	if lines := excerpt(pos); lines != "" {
		text += "\n\n" + lines
	}
	if hint != "" {
		text += "\n\n" + hint
	}
	if pos.Known() {
		text += "\n\n"
	}
	return text
}

// excerpt quotes the lines that lead up to pos, with a caret under it. It quotes nothing from a vault.
func excerpt(pos diag.Pos) string {
	if info, err := os.Stat(pos.File); err != nil || !info.Mode().IsRegular() || pos.Line <= 0 {
		return ""
	}
	content, err := os.ReadFile(pos.File)
	text := strings.TrimPrefix(string(content), "\ufeff")
	lines := strings.SplitN(text, "\n", int(pos.Line)+1)
	if err != nil || strings.HasPrefix(text, "$ANSIBLE_VAULT") || len(lines) < int(pos.Line) {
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
		shown = []rune(strings.ReplaceAll(strings.TrimRight(lines[n-1], "\r"), "\t", " "))
		shown = shown[min(skip, len(shown)):min(skip+excerptWidth, len(shown))]
		fmt.Fprintf(&out, "%*d %s\n", gutter, n, string(shown))
	}
	if pos.Column <= 0 {
		return strings.TrimSuffix(out.String(), "\n")
	}
	indent := gutter + 1 + textWidth(string(shown[:min(column-skip, len(shown))]))
	return fmt.Sprintf("%s%*s^ column %d", out.String(), indent, "", pos.Column)
}
