package yamlout

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/format/yaml"
)

func isBreak(r rune) bool { return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029 }

func isBlankOrEnd(r rune) bool { return r == ' ' || r == '\t' || r == 0 || isBreak(r) }

// printable follows libyaml, which escapes tabs and everything beyond the Basic Multilingual Plane.
func (e *emitter) printable(r rune) bool {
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
	if style == 0 && (!plain || !n.typed && yaml.IsTyped(n.text)) {
		style = '\''
	}
	if style == '\'' && !singleQuoted || (style == '|' || style == '>') && (!block || e.inFlow || isKey) {
		style = '"'
	}
	if n.typed && style != 0 {
		tag = "!"
	}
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
		short := slices.Index([]rune("\x00\a\b\t\n\v\f\r\x1b\"\\\u0085\u00a0\u2028\u2029"), r)
		switch {
		case mayFold && e.foldsAt(text, i):
			if e.startLine(); text[i+1] == ' ' {
				e.write('\\')
			}
		case e.printable(r) && !isBreak(r) && r != '"' && r != '\\':
			e.write(r)
		case short >= 0:
			e.writeText(`\` + `0abtnvfre"\N_LP`[short:short+1])
		case r <= 0xff:
			e.writeText(fmt.Sprintf(`\x%02X`, r))
		case r <= 0xffff:
			e.writeText(fmt.Sprintf(`\u%04X`, r))
		default:
			e.writeText(fmt.Sprintf(`\U%08X`, r))
		}
	}
	e.mark(`"`, 0)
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
