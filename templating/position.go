package templating

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/templating/internal/eval"
	"goplay/templating/internal/syntax"
)

// locate returns the place in the user's file of an offset in a template, which is a file or was written at origin.
func (e *Engine) locate(origin *value.Literal, t *eval.Template, offset int) diag.Pos {
	before := t.Source[:min(offset, len(t.Source))]
	if t.File != "" {
		line := before[strings.LastIndexByte(before, '\n')+1:]
		return diag.Pos{File: t.File, Line: int32(strings.Count(before, "\n") + 1), Column: int32(utf8.RuneCountInString(line) + 1)}
	}
	if origin == nil {
		return diag.Pos{}
	}
	if origin.Computed || origin.Pos.Line == 0 || syntax.Normalize(origin.Text) != t.Source {
		return origin.Pos
	}
	_, size := utf8.DecodeRuneInString(t.Source[len(before):])
	return e.follow(origin, t.Source[:len(before)+size])
}

// follow finds where the last character of text, with which a scalar begins, was written. YAML folds lines, indents
// them and escapes quotes, but it leaves the other characters in their order.
func (e *Engine) follow(scalar *value.Literal, text string) diag.Pos {
	lines := e.lines.get(scalar.Pos.File, func() []string {
		content, _, _ := e.read(scalar.Pos.File)
		return strings.Split(strings.TrimPrefix(string(content), "\ufeff"), "\n")
	})
	pos := scalar.Pos
	if scalar.Style == '|' || scalar.Style == '>' {
		pos.Line, pos.Column = pos.Line+1, 1
	}
	wanted := strings.Join(strings.FieldsFunc(text, unicode.IsSpace), "")
	for ; int(pos.Line) <= len(lines); pos.Line, pos.Column = pos.Line+1, 1 {
		for line := []rune(lines[pos.Line-1]); pos.Column > 0 && int(pos.Column) <= len(line); pos.Column++ {
			if wanted = strings.TrimPrefix(wanted, string(line[pos.Column-1])); wanted == "" {
				return pos
			}
		}
	}
	return scalar.Pos
}
