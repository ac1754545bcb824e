package pyregex

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// piece is part of a replacement: a group's text when group is 0 or more, and otherwise the literal.
type piece struct {
	literal string
	group   int
}

// Sub is re.subn: it replaces the first count matches (0 for all), and says how many there were.
// The replacement may hold \1, \g<name> and escapes such as \n.
func (re *Regexp) Sub(replacement, text string, count int) (result string, replaced int, err error) {
	pieces, err := re.parseReplacement(replacement)
	if err != nil || count < 0 {
		return text, 0, err
	}
	if count == 0 {
		count = -1
	}
	matches, err := re.findUpTo(text, count)
	if err != nil || len(matches) == 0 {
		return text, 0, err
	}
	var out strings.Builder
	done := 0
	for _, match := range matches {
		out.WriteString(text[done:match.Start(0)])
		match.write(&out, pieces)
		done = match.End(0)
	}
	out.WriteString(text[done:])
	return out.String(), len(matches), nil
}

// Expand is Python's match.expand.
func (m *Match) Expand(replacement string) (string, error) {
	pieces, err := m.re.parseReplacement(replacement)
	var out strings.Builder
	m.write(&out, pieces)
	return out.String(), err
}

func (m *Match) write(out *strings.Builder, pieces []piece) {
	for _, p := range pieces {
		if p.group < 0 {
			out.WriteString(p.literal)
		} else {
			out.WriteString(m.Text(p.group))
		}
	}
}

func (re *Regexp) parseReplacement(replacement string) ([]piece, error) {
	var pieces []piece
	for rest := replacement; rest != ""; {
		literal, escape, found := strings.Cut(rest, `\`)
		pieces = append(pieces, piece{literal, -1})
		if !found {
			break
		}
		at := utf8.RuneCountInString(replacement[:len(replacement)-len(escape)]) - 1
		p, length, err := re.parseReplacementEscape(escape, at)
		if err != nil {
			return nil, err
		}
		pieces, rest = append(pieces, p), escape[length:]
	}
	return pieces, nil
}

// parseReplacementEscape reads what follows the backslash at position at.
func (re *Regexp) parseReplacementEscape(text string, at int) (p piece, length int, err error) {
	if text == "" {
		return p, 0, &Error{"bad escape (end of pattern)", at}
	}
	octals := leading(text, "01234567", 3)
	switch c := text[0]; {
	case c == 'g':
		return re.parseGroupReference(text, at)
	case c == '0' || octals == 3:
		code, _ := strconv.ParseInt(text[:octals], 8, 32)
		if code > 0o377 {
			return p, 0, &Error{fmt.Sprintf(`octal escape value \%s outside of range 0-0o377`, text[:octals]), at}
		}
		return piece{string(rune(code)), -1}, octals, nil
	case '1' <= c && c <= '9':
		length = leading(text, digits, 2)
		group, _ := strconv.Atoi(text[:length])
		if group > re.Groups() {
			return p, 0, &Error{fmt.Sprintf("invalid group reference %d", group), at + 1}
		}
		return piece{group: group}, length, nil
	case strings.IndexByte(`abfnrtv\`, c) >= 0:
		return piece{string("\a\b\f\n\r\t\v\\"[strings.IndexByte(`abfnrtv\`, c)]), -1}, 1, nil
	case isLetter(rune(c)):
		return p, 0, &Error{`bad escape \` + text[:1], at}
	}
	return piece{`\`, -1}, 0, nil
}

func (re *Regexp) parseGroupReference(text string, at int) (p piece, length int, err error) {
	if !strings.HasPrefix(text, "g<") {
		return p, 0, &Error{"missing <", at + 2}
	}
	name, _, closed := strings.Cut(text[2:], ">")
	switch {
	case name == "":
		return p, 0, &Error{"missing group name", at + 3}
	case !closed:
		return p, 0, &Error{"missing >, unterminated name", at + 3}
	}
	group := re.GroupIndex(name)
	if number, err := strconv.ParseUint(name, 10, 31); err == nil {
		if group = int(number); group > re.Groups() {
			return p, 0, &Error{fmt.Sprintf("invalid group reference %d", group), at + 3}
		}
	} else if group < 0 {
		return p, 0, fmt.Errorf("unknown group name '%s'", name)
	}
	return piece{group: group}, len(name) + 3, nil
}

// leading counts how many of text's first bytes, up to limit, are in set.
func leading(text, set string, limit int) int {
	return min(limit, len(text)-len(strings.TrimLeft(text, set)))
}
