package syntax

import (
	"strings"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

type kind uint8

const (
	endOfTemplate kind = iota
	data
	printBegin
	printEnd
	blockBegin
	blockEnd
	name
	operator
	integer
	float
	text
)

type token struct {
	kind   kind
	offset int
	text   string // the source of a name or an operator; the content of data and of a string
	number value.Value
}

// String describes the token as Jinja's messages do.
func (t token) String() string {
	if t.kind == name || t.kind == operator {
		return t.text
	}
	return t.kind.String()
}

func (k kind) String() string {
	return [...]string{
		"end of template", "template data / text", "begin of print statement", "end of print statement",
		"begin of statement block", "end of statement block", "name", "operator", "integer", "float", "string",
	}[k]
}

// opener is what may interrupt a template's text.
type opener int

const (
	printOpener opener = iota
	blockOpener
	commentOpener
	lineStatementOpener
	lineCommentOpener
	openers
)

type lexer struct {
	Options
	source string
	at     int
	tokens []token
	// upcoming remembers where each opener is next found, so that no text is searched twice.
	upcoming [openers]int
}

// Normalize spells every line ending as a line feed. Offsets refer to text in this form.
func Normalize(source string) string {
	if !strings.Contains(source, "\r") {
		return source
	}
	return strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n")
}

func (l *lexer) emit(k kind, offset int, content string) {
	l.tokens = append(l.tokens, token{kind: k, offset: offset, text: content})
}

func (l *lexer) accept(prefix string) bool {
	found := strings.HasPrefix(l.source[l.at:], prefix)
	if found {
		l.at += len(prefix)
	}
	return found
}

func (l *lexer) skipSpace() {
	l.at = len(l.source) - len(strings.TrimLeftFunc(l.source[l.at:], py.IsSpace))
}

func (l *lexer) lineEnd() int {
	if end := strings.IndexByte(l.source[l.at:], '\n'); end >= 0 {
		return l.at + end
	}
	return len(l.source)
}

func (l *lexer) template() {
	if !l.KeepTrailingNewline && l.at < len(l.source) {
		l.source = strings.TrimSuffix(l.source, "\n")
	}
	marks := [openers]string{l.VariableStart, l.BlockStart, l.CommentStart, l.LineStatement, l.LineComment}
	for which := range openers {
		l.upcoming[which] = -1
	}
	for l.at < len(l.source) {
		which, start := l.nextOpener(marks)
		if start == len(l.source) {
			l.data(l.source[l.at:])
			return
		}
		l.open(which, start, marks[which])
		switch which {
		case printOpener:
			l.emit(printBegin, start, "")
			l.code(printEnd, l.RawStrings, func() bool { return l.close(l.VariableEnd, false) })
		case blockOpener:
			if !l.raw(start) {
				l.emit(blockBegin, start, "")
				l.code(blockEnd, false, func() bool { return l.close(l.BlockEnd, true) })
			}
		case commentOpener:
			l.comment(start)
		case lineStatementOpener:
			l.emit(blockBegin, start, "")
			l.code(blockEnd, false, l.closeLine)
		default:
			l.at = l.lineEnd()
		}
	}
}

// nextOpener finds the first opener, and the longest of those that start there.
func (l *lexer) nextOpener(marks [openers]string) (first opener, start int) {
	for which := range openers {
		if l.upcoming[which] < l.at {
			l.upcoming[which] = l.find(which, marks[which])
		}
		if at := l.upcoming[which]; which == 0 || at < start || at == start && len(marks[which]) > len(marks[first]) {
			first, start = which, at
		}
	}
	return first, start
}

func (l *lexer) find(which opener, mark string) int {
	for from := l.at; mark != ""; from++ {
		found := strings.Index(l.source[from:], mark)
		if found < 0 {
			break
		}
		if from += found; which != lineStatementOpener || l.startsLine(from) {
			return from
		}
	}
	return len(l.source)
}

func isIndent(r rune) bool { return r != '\n' && py.IsSpace(r) }

func (l *lexer) startsLine(at int) bool {
	before := strings.TrimRightFunc(l.source[:at], isIndent)
	return before == "" || before[len(before)-1] == '\n'
}

// open emits the text before a tag, less the space that the tag strips, and steps inside the tag.
func (l *lexer) open(which opener, start int, mark string) {
	before, after := l.source[l.at:start], start+len(mark)
	switch {
	case strings.HasPrefix(l.source[after:], "-"):
		before = strings.TrimRightFunc(before, py.IsSpace)
		after++
	case strings.HasPrefix(l.source[after:], "+"):
		after++
	case which >= lineStatementOpener || which != printOpener && l.LstripBlocks && l.startsLine(start):
		before = strings.TrimRightFunc(before, isIndent)
	}
	l.data(before)
	l.at = after
}

func (l *lexer) data(content string) {
	if content != "" {
		l.emit(data, l.at, strings.ReplaceAll(content, "\n", l.Newline))
	}
}

// close steps over the end of a tag, if it is next, and over the space that it strips.
func (l *lexer) close(mark string, isBlock bool) bool {
	start := l.at
	if l.accept("-") && l.accept(mark) {
		l.skipSpace()
		return true
	}
	if l.at = start; isBlock && l.accept("+") && l.accept(mark) {
		return true
	}
	if l.at = start; !l.accept(mark) {
		return false
	}
	if isBlock && l.TrimBlocks {
		l.accept("\n")
	}
	return true
}

// closeLine ends a line statement, which takes the blank lines after it too.
func (l *lexer) closeLine() bool {
	rest := l.source[l.at:]
	space := rest[:len(rest)-len(strings.TrimLeftFunc(rest, py.IsSpace))]
	if len(space) == len(rest) {
		l.at = len(l.source)
		return true
	}
	last := strings.LastIndexByte(space, '\n')
	l.at += last + 1
	return last >= 0
}

func (l *lexer) comment(start int) {
	end := strings.Index(l.source[l.at:], l.CommentEnd)
	if end < 0 {
		Fail(start, "Missing end of comment tag")
	}
	if l.at += end; end > 0 && strings.IndexByte("+-", l.source[l.at-1]) >= 0 {
		l.at--
	}
	l.close(l.CommentEnd, true)
}

// keyword steps over a word between spaces, if it is next.
func (l *lexer) keyword(word string) bool {
	l.skipSpace()
	found := l.accept(word)
	l.skipSpace()
	return found
}

// raw reads a whole raw block, if the tag that was just opened begins one.
func (l *lexer) raw(start int) bool {
	inside := l.at
	if !l.keyword("raw") || !l.close(l.BlockEnd, false) {
		l.at = inside
		return false
	}
	content := l.at
	for {
		tag := l.find(blockOpener, l.BlockStart)
		if tag == len(l.source) {
			Fail(start, "Missing end of raw directive")
		}
		l.at = tag + len(l.BlockStart)
		_ = l.accept("-") || l.accept("+")
		if l.keyword("endraw") && l.close(l.BlockEnd, true) {
			after := l.at
			l.at = content
			l.open(blockOpener, tag, l.BlockStart)
			l.at = after
			return true
		}
		l.at = tag + 1
	}
}
