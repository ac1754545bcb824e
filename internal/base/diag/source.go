package diag

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// LinesUpTo returns the file's lines, from the first to that of pos. It returns none of a vault or a pipe.
func LinesUpTo(pos Pos) []string {
	if info, err := os.Stat(pos.File); err != nil || !info.Mode().IsRegular() || pos.Line < 1 {
		return nil
	}
	content, err := os.ReadFile(pos.File)
	text := strings.TrimPrefix(string(content), "\ufeff")
	lines := strings.SplitN(text, "\n", int(pos.Line)+1)
	if err != nil || strings.HasPrefix(text, "$ANSIBLE_VAULT") || len(lines) < int(pos.Line) {
		return nil
	}
	lines = lines[:pos.Line]
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \r")
	}
	return lines
}

// Quoting is Errorf for an error whose message ends in Quote(pos), as a registered `msg` does before 2.19.
func Quoting(pos Pos, err error) *Error {
	return &Error{Pos: pos, Message: err.Error() + Quote(pos), Cause: err, unquoted: err.Error()}
}

// Unquoted is err's message without what Quoting has added, for an output that points at a place itself.
func Unquoted(err error) string {
	if e, ok := errors.AsType[*Error](err); ok && e.unquoted != "" {
		return e.unquoted
	}
	return err.Error()
}

// Quote is what Ansible before 2.19 adds to a message about pos: the place, the line and a caret. It is "" if the
// line can't be shown.
func Quote(pos Pos) string {
	lines := append([]string{""}, LinesUpTo(pos)...)
	if len(lines) == 1 {
		return ""
	}
	return fmt.Sprintf("\n\nThe error appears to be in '%s': line %d, column %d, but may\n"+
		"be elsewhere in the file depending on the exact syntax problem.\n\n"+
		"The offending line appears to be:\n\n%s\n%s\n%*s here\n",
		pos.File, pos.Line, pos.Column, lines[pos.Line-1], lines[pos.Line], int(pos.Column), "^")
}
