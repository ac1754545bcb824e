package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

const (
	decimalDigits = "0123456789"
	openBrackets  = "([{"
	closeBrackets = ")]}"
)

// code reads the tokens inside a tag, until closed steps over its end.
func (l *lexer) code(end kind, rawStrings bool, closed func() bool) {
	var expected []byte
	for {
		if start := l.at; len(expected) == 0 && closed() {
			l.emit(end, start, "")
			return
		}
		if l.at == len(l.source) {
			return
		}
		r, size := utf8.DecodeRuneInString(l.source[l.at:])
		switch {
		case py.IsSpace(r):
			l.skipSpace()
		case r >= '0' && r <= '9':
			l.number()
		case py.IsNameStart(r):
			rest := strings.TrimLeftFunc(l.source[l.at+size:], py.IsNamePart)
			l.emit(name, l.at, l.source[l.at:len(l.source)-len(rest)])
			l.at = len(l.source) - len(rest)
		case r == '"' || r == '\'':
			l.quoted(rawStrings)
		default:
			expected = l.operator(r, expected)
		}
	}
}

// operator reads one, and keeps track of the brackets that are still to be closed.
func (l *lexer) operator(r rune, expected []byte) []byte {
	start := l.at
	for _, long := range [...]string{"==", "!=", "<=", ">=", "**", "//"} {
		if l.accept(long) {
			l.emit(operator, start, long)
			return expected
		}
	}
	if !strings.ContainsRune("+-*/%~<>=.:|,;"+openBrackets+closeBrackets, r) {
		Fail(start, "unexpected char %s at %d", value.Repr(string(r)), start)
	}
	l.at++
	l.emit(operator, start, l.source[start:l.at])
	if which := strings.IndexRune(openBrackets, r); which >= 0 {
		return append(expected, closeBrackets[which])
	} else if !strings.ContainsRune(closeBrackets, r) {
		return expected
	}
	last := len(expected) - 1
	if last < 0 {
		Fail(start, "unexpected '%c'", r)
	} else if rune(expected[last]) != r {
		Fail(start, "unexpected '%c', expected '%c'", r, expected[last])
	}
	return expected[:last]
}

// digits returns where the digits at from end. Single underscores may part them.
func (l *lexer) digits(from int, set string) int {
	end := from
	for at := from; at < len(l.source); at++ {
		if strings.IndexByte(set, l.source[at]) >= 0 {
			end = at + 1
		} else if l.source[at] != '_' || at > end {
			break
		}
	}
	return end
}

func (l *lexer) holds(at int, set string) bool {
	return at >= 0 && at < len(l.source) && strings.IndexByte(set, l.source[at]) >= 0
}

// floatEnd returns where the fraction and exponent after a whole part end.
func (l *lexer) floatEnd(end int) int {
	if l.holds(end, ".") && l.holds(end+1, decimalDigits) {
		end = l.digits(end+1, decimalDigits)
	}
	if exponent := end + 1; l.holds(end, "eE") {
		if l.holds(exponent, "+-") {
			exponent++
		}
		if l.holds(exponent, decimalDigits) {
			end = l.digits(exponent, decimalDigits)
		}
	}
	return end
}

func (l *lexer) number() {
	start, base := l.at, 10
	l.at = l.digits(start, decimalDigits)
	// After a dot, as in `rows.0.1`, a number is an index.
	if end := l.floatEnd(l.at); end > l.at && !l.holds(start-1, ".") {
		f, _ := py.ToFloat(l.source[start:end])
		l.tokens, l.at = append(l.tokens, token{kind: float, offset: start, number: f}), end
		return
	}
	if l.source[start] == '0' && !l.LeadingZeros {
		l.at = l.digits(start, "0")
	}
	for _, form := range [...]struct{ letters, digits string }{{"bB", "01"}, {"oO", "01234567"}, {"xX", decimalDigits + "abcdefABCDEF"}} {
		if l.source[start] == '0' && l.holds(start+1, form.letters) && l.digits(start+2, form.digits) > start+2 {
			l.at, base = l.digits(start+2, form.digits), 0
		}
	}
	n, err := py.ParseInt(l.source[start:l.at], base)
	if err != nil {
		Fail(start, "this number is too long")
	}
	l.tokens = append(l.tokens, token{kind: integer, offset: start, number: n})
}

func (l *lexer) quoted(raw bool) {
	start, quote := l.at, l.source[l.at]
	for l.at++; l.at < len(l.source) && l.source[l.at] != quote; l.at++ {
		if l.source[l.at] == '\\' {
			if l.at++; raw && !l.RawQuotes && l.holds(l.at, string(quote)) {
				Fail(l.at, "a backslash doesn't escape a quote inside {{ }}; use the other kind of quotes")
			}
		}
	}
	if l.at >= len(l.source) {
		Fail(start, "unexpected char %s at %d", value.Repr(string(quote)), start)
	}
	content := strings.ReplaceAll(l.source[start+1:l.at], "\n", l.Newline)
	if !raw {
		var ok bool
		if content, ok = unescape(content); !ok {
			Fail(start, `a \x, \u, \U or \N escape in this string is cut short or not supported`)
		}
	}
	l.at++
	l.emit(text, start, content)
}

// unescape reads the backslashes of a string as Python does.
func unescape(source string) (content string, ok bool) {
	if !strings.Contains(source, `\`) {
		return source, true
	}
	var out []byte
	for {
		before, rest, found := strings.Cut(source, `\`)
		if out = append(out, before...); !found || rest == "" {
			return string(out), !found
		}
		code, size := escape(rest)
		switch {
		case size < 0:
			return "", false
		case code < 0: // a backslash joins lines
		default:
			out = utf8.AppendRune(out, code)
		}
		source = rest[size:]
	}
}

// escape reads what follows a backslash. Its size is negative if that is broken.
func escape(rest string) (code rune, size int) {
	if at := strings.IndexByte(`\'"abfnrtv`, rest[0]); at >= 0 {
		return rune("\\'\"\a\b\f\n\r\t\v"[at]), 1
	}
	if octal := min(3, len(rest)-len(strings.TrimLeft(rest, "01234567"))); octal > 0 {
		n, _ := strconv.ParseInt(rest[:octal], 8, 32)
		return rune(n), octal
	}
	switch at := strings.IndexByte("xuUN", rest[0]); {
	case rest[0] == '\n':
		return -1, 1
	case at < 0:
		return '\\', 0
	case rest[0] != 'N' && len(rest) > 2<<at:
		if n, err := strconv.ParseUint(rest[1:1+2<<at], 16, 32); err == nil && n <= utf8.MaxRune {
			return rune(n), 1 + 2<<at
		}
	}
	return 0, -1
}
