package postgresql

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// serverError is a statement's failure in libpq's words, which playbooks search.
type serverError struct {
	*pgconn.PgError
	sql string
}

func describeError(err error, sql string) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return &serverError{refusal, sql}
	}
	return err
}

func (e *serverError) Error() string {
	text := e.Message + "\n" + pointAt([]rune(e.sql), int(e.Position)-1)
	for _, field := range [][2]string{{"DETAIL", e.Detail}, {"HINT", e.Hint}, {"QUERY", e.InternalQuery}, {"CONTEXT", e.Where}} {
		if field[1] != "" {
			text += field[0] + ":  " + field[1] + "\n"
		}
	}
	return text
}

// pointAt shows the line that holds a character, cut to a width, with a caret under that character.
func pointAt(sql []rune, at int) string {
	const width, margin = 60, 10
	if at < 0 || at > len(sql) {
		return ""
	}
	start, end := at, at
	for start > 0 && sql[start-1] != '\n' {
		start--
	}
	for end < len(sql) && sql[end] != '\n' {
		end++
	}
	prefix, suffix := fmt.Sprintf("LINE %d: ", 1+strings.Count(string(sql[:at]), "\n")), ""
	if furthest := max(start+width, at+margin); end > furthest {
		end, suffix = furthest, "..."
	}
	if end-start > width {
		start = end - width
		prefix += "..."
	}
	line := strings.ReplaceAll(string(sql[start:end]), "\t", " ")
	return prefix + line + suffix + "\n" + strings.Repeat(" ", len(prefix)+at-start) + "^\n"
}

// withoutStatement keeps the text of a statement that holds a password out of its error.
func withoutStatement(err error) error {
	if failure, ok := errors.AsType[*serverError](err); ok {
		failure.Position = 0
	}
	return err
}
