package yaml

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// fold returns what the line breaks between two lines of text stand for: one is a space, and of several the first is dropped.
func fold(breaks string) string {
	if breaks == "\n" {
		return " "
	}
	return strings.TrimPrefix(breaks, "\n")
}

// takeBreaks passes line breaks and the blanks after each, and returns the breaks. No tab may stand up to the column parent.
func (p *parser) takeBreaks(parent int32) string {
	var breaks strings.Builder
	for p.isBreak(0) {
		breaks.WriteString(p.takeBreak())
		p.skipIndentation(parent + 1)
		if p.at(0) == '\t' && p.column <= parent {
			p.fail("found a tab character that violates indentation")
		}
		p.take(isBlank)
	}
	return breaks.String()
}

// skipIndentation passes spaces up to a column.
func (p *parser) skipIndentation(column int32) {
	for p.at(0) == ' ' && p.column < column {
		p.offset++
		p.column++
	}
}

func (p *parser) atPlainScalar() bool {
	switch p.at(0) {
	case '-':
		return !p.endsWord(1)
	case '?', ':':
		return !p.endsWord(1) && !p.inFlow
	}
	return !p.isOneOf(0, "\t,[]{}#&*!|>'\"%@`")
}

func (p *parser) plainScalar(n *node, parent int32) {
	n.text = p.plainLine()
	var laterLines strings.Builder
	for {
		breaks := p.takeBreaks(parent)
		p.inIndentation = breaks != ""
		if breaks == "" || p.column <= parent && !p.inFlow || p.atDocumentMarker() || p.at(0) == '#' {
			break
		}
		line := p.plainLine()
		if line == "" {
			break
		}
		laterLines.WriteString(fold(breaks))
		laterLines.WriteString(line)
	}
	n.text += laterLines.String()
}

// plainLine reads a plain scalar as far as it goes on this line, and the blanks after it.
func (p *parser) plainLine() string {
	length := 0
	for !p.endsPlainLine(length) {
		length++
	}
	line := p.rest()[:length]
	p.offset += length
	p.column += int32(utf8.RuneCountInString(line))
	if p.inFlow && p.at(0) == ':' && !p.endsWord(1) {
		p.fail("found unexpected ':'")
	}
	return strings.TrimRight(line, " \t")
}

func (p *parser) endsPlainLine(ahead int) bool {
	switch p.at(ahead) {
	case ':':
		return p.endsWord(ahead+1) || p.inFlow && p.isOneOf(ahead+1, ",?[]{}")
	case '#':
		return isBlank(p.at(ahead - 1))
	case ',', '[', ']', '{', '}':
		return p.inFlow
	}
	return p.endsLine(ahead)
}

func (p *parser) quotedScalar(n *node) {
	quote := p.at(0)
	n.style = quote
	p.skip(1)
	var text strings.Builder
	for p.err == nil {
		switch c := p.at(0); {
		case p.atEnd():
			p.fail("found unexpected end of stream")
		case p.atDocumentMarker():
			p.fail("found unexpected document indicator")
		case quote == '\'' && c == quote && p.at(1) == quote:
			text.WriteByte(quote)
			p.skip(2)
		case c == quote:
			p.skip(1)
			n.text = text.String()
			return
		case quote == '"' && c == '\\':
			text.WriteString(p.escape())
		case p.endsWord(0):
			blanks := p.take(isBlank)
			text.WriteString(cmp.Or(fold(p.takeBreaks(-1)), blanks))
		default:
			start := p.offset
			p.skip(1)
			text.WriteString(p.text[start:p.offset])
		}
	}
}

var escapes = map[byte]string{
	'0': "\x00", 'a': "\a", 'b': "\b", 't': "\t", '\t': "\t", 'n': "\n", 'v': "\v", 'f': "\f", 'r': "\r", 'e': "\x1b",
	' ': " ", '"': `"`, '/': "/", '\\': `\`, 'N': "\u0085", '_': "\u00a0", 'L': "\u2028", 'P': "\u2029",
}

var escapeDigits = map[byte]int{'x': 2, 'u': 4, 'U': 8}

// escape reads a backslash and what follows, and returns the text that they stand for.
func (p *parser) escape() string {
	if p.isBreak(1) {
		p.skip(1)
		p.takeBreak()
		p.take(isBlank)
		return p.takeBreaks(-1)
	}
	if text, isShort := escapes[p.at(1)]; isShort {
		p.skip(2)
		return text
	}
	digits := escapeDigits[p.at(1)]
	if digits == 0 {
		p.fail("found unknown escape character")
		return ""
	}
	p.skip(2)
	number := p.rest()[:min(digits, len(p.rest()))]
	code, err := strconv.ParseUint(number, 16, 32)
	if err != nil || len(number) < digits || !utf8.ValidRune(rune(code)) {
		p.fail("found invalid Unicode character escape code")
	}
	p.skip(digits)
	return string(rune(code))
}
