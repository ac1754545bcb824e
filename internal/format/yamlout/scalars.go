package yamlout

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"goplay/internal/format/yaml"
)

func isBreak(r rune) bool { return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029 }

func isBlankOrEnd(r rune) bool { return r == ' ' || r == '\t' || r == 0 || isBreak(r) }

// printable follows libyaml, which escapes tabs and everything beyond the Basic Multilingual Plane.
func (e *emitter) printable(r rune) bool {
	if e.PurePython && e.AllowUnicode && (r == 0x85 || 0x10000 <= r && r < unicode.MaxRune) {
		return true
	}
	return r == '\n' || ' ' <= r && r <= '~' || e.AllowUnicode && 0xa0 <= r && r <= 0xfffd && r != 0xfeff
}

// characters is a scalar's text. Reading past either end gives 0.
type characters []rune

func (c characters) at(i int) rune {
	if i < 0 || i >= len(c) {
		return 0
	}
	return c[i]
}

// allowedStyles says which styles can hold the text, in the present context. Double quotes always can.
func (e *emitter) allowedStyles(text characters) (plain, singleQuoted, block bool) {
	if len(text) == 0 {
		return false, true, false
	}
	opening := string(text[:min(3, len(text))])
	plain = opening != "---" && opening != "..." && !strings.ContainsRune("#,[]{}&*!|>'\"%@` ", text[0]) &&
		(text[0] != '-' && text[0] != '?' || !isBlankOrEnd(text.at(1)))
	singleQuoted, block = true, text[len(text)-1] != ' '
	for i, r := range text {
		switch {
		case !e.printable(r) || isBreak(r) && text.at(i-1) == ' ':
			return false, false, false
		case r == ' ' && isBreak(text.at(i-1)):
			singleQuoted = false
		case isBreak(r), r == ':' && isBlankOrEnd(text.at(i+1)), r == '#' && text.at(i-1) == ' ',
			e.inFlow && strings.ContainsRune(",?[]{}:", r):
			plain = false
		}
	}
	return plain && block, singleQuoted, block
}

func (e *emitter) scalar(n *node, isKey bool) {
	text := characters(n.text)
	plain, singleQuoted, block := e.allowedStyles(text)
	style, tag := n.style, n.tag
	if style == 0 && (!plain || n.typeTag == "" && yaml.IsTyped(n.text)) {
		style = '\''
	}
	if style == '\'' && !singleQuoted || (style == '|' || style == '>') && (!block || e.inFlow || isKey) {
		style = '"'
	}
	if n.typeTag != "" && style != 0 {
		tag = "!"
		if e.PurePython {
			tag = n.typeTag
		}
	}
	e.lastStyle = style
	if tag != "" {
		e.mark(tag, spaceBefore)
	}
	switch style {
	case 0:
		e.mark("", spaceBefore)
		e.foldedWords(text, "", !isKey)
	case '\'':
		e.foldedWords(text, "'", !isKey)
	case '"':
		e.doubleQuoted(text, !isKey)
	default:
		e.blockScalar(text, style)
	}
}

// foldsAt reports whether the line should end at i: on the first of some spaces, once past the width.
func (e *emitter) foldsAt(text characters, i int) bool {
	return text[i] == ' ' && e.column > e.Width && i > 0 && i < len(text)-1 && text[i-1] != ' '
}

// foldedWords writes a plain or single-quoted scalar.
func (e *emitter) foldedWords(text characters, quote string, mayFold bool) {
	if quote != "" {
		e.mark(quote, spaceBefore)
	}
	for i, r := range text {
		switch {
		case mayFold && e.foldsAt(text, i) && text[i+1] != ' ':
			e.startLine()
		case isBreak(r):
			if r == '\n' && !isBreak(text.at(i-1)) {
				e.writeBreak(r) // a single break would read as a space
			}
			e.writeBreak(r)
			if e.onlyIndented = true; !isBreak(text.at(i + 1)) {
				e.startLine()
			}
		default:
			if r == '\'' {
				e.writeText(quote)
			}
			e.write(r)
			e.onlyIndented = false
		}
	}
	e.mark(quote, 0)
}

func (e *emitter) doubleQuoted(text characters, mayFold bool) {
	e.mark(`"`, spaceBefore)
	for i, r := range text {
		switch {
		case e.PurePython:
			e.pythonQuoted(text, i, mayFold)
		case mayFold && e.foldsAt(text, i):
			if e.startLine(); text[i+1] == ' ' {
				e.write('\\')
			}
		case e.needsEscape(r):
			e.writeText(escape(r))
		default:
			e.write(r)
		}
	}
	e.mark(`"`, 0)
}

// pythonQuoted writes one character of a double-quoted scalar as PyYAML does, which ends a line with a backslash
// before a space, or next to an escape.
func (e *emitter) pythonQuoted(text characters, i int, mayFold bool) {
	mayFold = mayFold && i > 0 && i < len(text)-1
	fold := func(next rune) {
		e.write('\\')
		e.startLine()
		if next == ' ' {
			e.write('\\')
		}
	}
	if e.needsEscape(text[i]) {
		e.writeText(escape(text[i]))
		if mayFold && e.column-1 > e.Width {
			fold(text[i+1])
		}
		return
	}
	if mayFold && (text[i] == ' ' || e.needsEscape(text[i-1])) && e.column > e.Width {
		fold(text[i])
	}
	e.write(text[i])
}

func (e *emitter) needsEscape(r rune) bool {
	return !e.printable(r) || isBreak(r) || r == '"' || r == '\\' || r > 0xffff
}

func escape(r rune) string {
	short := slices.Index([]rune("\x00\a\b\t\n\v\f\r\x1b\"\\\u0085\u00a0\u2028\u2029"), r)
	switch {
	case short >= 0:
		return `\` + `0abtnvfre"\N_LP`[short:short+1]
	case r <= 0xff:
		return fmt.Sprintf(`\x%02X`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04X`, r)
	}
	return fmt.Sprintf(`\U%08X`, r)
}

func (e *emitter) blockScalar(text characters, style byte) {
	header, last := string(style), len(text)-1
	if text[0] == ' ' || isBreak(text[0]) {
		header += strconv.Itoa(e.Indent)
	}
	keepsBreaks := isBreak(text[last]) && (last == 0 || isBreak(text[last-1]))
	if keepsBreaks {
		header += "+"
	} else if !isBreak(text[last]) {
		header += "-"
	}
	e.mark(header, spaceBefore)
	e.writeBreak('\n')
	e.afterSpace, e.onlyIndented, e.openEnded = true, true, keepsBreaks
	lineStart := 0
	for i, r := range text {
		switch {
		case isBreak(r):
			// Between two unindented lines of a folded scalar, a single break would read as a space.
			next := slices.IndexFunc(text[i:], func(r rune) bool { return !isBreak(r) })
			if style == '>' && r == '\n' && i > lineStart && text[lineStart] != ' ' && next > 0 && text[i+next] != ' ' {
				e.writeBreak(r)
			}
			e.writeBreak(r)
			e.onlyIndented, lineStart = true, i+1
		case style == '>' && i > lineStart && r == ' ' && text.at(i+1) != ' ' && e.column > e.Width:
			e.startLine()
		default:
			if i == lineStart {
				e.startLine()
			}
			e.write(r)
			e.onlyIndented = false
		}
	}
}
