package yaml

import (
	"strings"
	"unicode/utf8"

	"goplay/internal/base/diag"
)

// mark is a place in the text. Lines and columns count from 0, and columns are characters.
type mark struct{ line, column int32 }

func (m mark) in(file string) diag.Pos {
	return diag.Pos{File: file, Line: m.line + 1, Column: m.column + 1}
}

const byteOrderMark = "\ufeff"

// cursor walks through text that checkCharacters has passed, so a zero byte means the end.
type cursor struct {
	text   string
	offset int
	mark
}

// checkCharacters refuses what is not UTF-8, and control characters.
func checkCharacters(text string) *parseError {
	for i, r := range text {
		problem := ""
		switch {
		case r >= ' ' && r < 0x7f, r == '\n', r == '\t', r == '\r', r == 0x85:
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)):
			problem = "invalid UTF-8 octet sequence"
		case r < 0xa0, r == 0xfffe, r == 0xffff:
			problem = "control characters are not allowed"
		}
		if problem != "" {
			line := text[strings.LastIndexByte(text[:i], '\n')+1 : i]
			at := mark{int32(strings.Count(text[:i], "\n")), int32(utf8.RuneCountInString(line))}
			return &parseError{at, problem}
		}
	}
	return nil
}

// at returns the byte that lies ahead by some bytes, or 0 past the end.
func (c *cursor) at(ahead int) byte {
	if c.offset+ahead >= len(c.text) {
		return 0
	}
	return c.text[c.offset+ahead]
}

func (c *cursor) rest() string { return c.text[c.offset:] }

func (c *cursor) atEnd() bool { return c.offset >= len(c.text) }

func (c *cursor) isOneOf(ahead int, set string) bool { return strings.IndexByte(set, c.at(ahead)) >= 0 }

func isBlank(b byte) bool { return b == ' ' || b == '\t' }

// isBreak takes Unicode's line breaks too, as YAML 1.1 does.
func (c *cursor) isBreak(ahead int) bool {
	switch c.at(ahead) {
	case '\n', '\r':
		return true
	case 0xc2:
		return c.at(ahead+1) == 0x85
	case 0xe2:
		return c.at(ahead+1) == 0x80 && (c.at(ahead+2) == 0xa8 || c.at(ahead+2) == 0xa9)
	}
	return false
}

func (c *cursor) endsLine(ahead int) bool { return c.at(ahead) == 0 || c.isBreak(ahead) }

func (c *cursor) endsWord(ahead int) bool { return isBlank(c.at(ahead)) || c.endsLine(ahead) }

// atIndicator reports whether a "-", "?" or ":" stands here as a word of its own.
func (c *cursor) atIndicator(indicator byte) bool { return c.at(0) == indicator && c.endsWord(1) }

func (c *cursor) atMarker(marker string) bool {
	return c.column == 0 && strings.HasPrefix(c.rest(), marker) && c.endsWord(len(marker))
}

func (c *cursor) atDocumentMarker() bool { return c.atMarker("---") || c.atMarker("...") }

func (c *cursor) atDirective() bool { return c.column == 0 && c.at(0) == '%' }

func (c *cursor) atDocumentEnd() bool { return c.atEnd() || c.atDocumentMarker() || c.atDirective() }

// skip passes some characters, none of which is a line break.
func (c *cursor) skip(characters int) {
	for ; characters > 0 && !c.atEnd(); characters-- {
		c.column++
		c.offset++
		for !utf8.RuneStart(c.at(0)) {
			c.offset++
		}
	}
}

// take passes the ASCII characters that fit, and returns them.
func (c *cursor) take(fits func(byte) bool) string {
	start := c.offset
	for fits(c.at(0)) {
		c.offset++
		c.column++
	}
	return c.text[start:c.offset]
}

// takeLine passes the rest of the line, without its break.
func (c *cursor) takeLine() string {
	start := c.offset
	for !c.endsLine(0) {
		c.offset++
	}
	line := c.text[start:c.offset]
	c.column += int32(utf8.RuneCountInString(line))
	return line
}

// takeBreak passes a line break, if there is one, and returns what it stands for in a scalar.
func (c *cursor) takeBreak() string {
	if !c.isBreak(0) {
		return ""
	}
	r, size := utf8.DecodeRuneInString(c.rest())
	if r == '\r' && c.at(1) == '\n' {
		size++
	}
	c.offset += size
	c.mark = mark{line: c.line + 1}
	if r == '\u2028' || r == '\u2029' {
		return string(r)
	}
	return "\n"
}
