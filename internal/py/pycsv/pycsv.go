// Package pycsv reads text as Python's csv module does in its default dialect.
//
// encoding/csv can't be told to: after `"a"b` it either fails, or takes the lines that follow into the field.
package pycsv

import (
	"iter"
	"strings"
)

// Rows yields the rows that aren't empty.
func Rows(text, delimiter string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for rest := strings.TrimLeft(text, "\r\n"); rest != ""; rest = strings.TrimLeft(rest, "\r\n") {
			var row []string
			for more := true; more; rest, more = strings.CutPrefix(rest, delimiter) {
				var field string
				field, rest = cutField(rest, delimiter)
				row = append(row, field)
			}
			if !yield(row) {
				return
			}
		}
	}
}

// cutField reads up to the delimiter or the line's end. Quotes count only at the start of a field.
func cutField(text, delimiter string) (field, rest string) {
	var out strings.Builder
	rest, quoted := strings.CutPrefix(text, `"`)
	for quoted {
		var inside string
		inside, rest, _ = strings.Cut(rest, `"`)
		out.WriteString(inside)
		if rest, quoted = strings.CutPrefix(rest, `"`); quoted {
			out.WriteByte('"')
		}
	}
	end := strings.IndexAny(rest, "\r\n"+delimiter)
	if end < 0 {
		end = len(rest)
	}
	return out.String() + rest[:end], rest[end:]
}
