package pyregex

import (
	"strconv"
	"strings"
	"unicode"
)

// escape translates what follows a backslash outside a class, and reports whether it may be repeated.
func (t *translator) escape(start int) (repeatable bool) {
	switch rest := t.rest(); {
	case t.accept("A"):
		t.emit(`\A`)
		return false
	case t.accept("Z"), t.accept("z"):
		t.emit(`\z`)
		return false
	case t.accept("b"), t.accept("B"):
		t.boundary(rest[0] == 'b')
		return false
	case leading(rest, "dDsSwW", 1) == 1:
		t.emit("[")
		t.shorthand(t.next())
		t.emit("]")
	case leading(rest, digits[1:], 1) == 1 && leading(rest, digits[:8], 3) < 3:
		length := leading(rest, digits, 2)
		group, _ := strconv.Atoi(rest[:length])
		if t.at += length; group > len(t.names) {
			t.fail(start+1, "invalid group reference %d", group)
		}
		t.backreference(group)
	default:
		t.emitCharacter(t.escapedCharacter(start))
	}
	return true
}

func (t *translator) boundary(wanted bool) {
	plain, ascii := `\b`, `(?:(?<=W)(?!W)|(?<!W)(?=W))`
	if !wanted {
		plain, ascii = `\B`, `(?:(?<=W)(?=W)|(?<!W)(?!W))`
	}
	if t.flags&ASCII != 0 {
		t.emitEach(plain, strings.ReplaceAll(ascii, "W", "[0-9A-Za-z_]"))
		return
	}
	t.hasUnicodeClass = true
	t.emit(plain)
}

// shorthand writes the members of \d, \s, \w or a complement, for use inside brackets.
func (t *translator) shorthand(letter rune) {
	const beyondASCII = "\u0080-\U0010ffff"
	i := strings.IndexRune("dDwWsS", letter)
	if t.flags&ASCII != 0 {
		t.emit([...]string{
			"0-9", `\x00-/:-\x7f` + beyondASCII,
			"0-9A-Za-z_", `\x00-/:-@\x5b-\x5e\x60\x7b-\x7f` + beyondASCII,
			`\x09-\x0d\x20`, `\x00-\x08\x0e-\x1f!-\x7f` + beyondASCII,
		}[i])
		return
	}
	t.hasUnicodeClass = true
	t.emitEach(
		[...]string{`\d`, `\D`, `\w`, `\W`, `\x09-\x0d\x1c-\x20`, `\x00-\x08\x0e-\x1b!-\x7f`}[i],
		[...]string{`\d`, `\D`, `\p{L}\p{N}_`, `\W`, `\s\x1c-\x1f`, `\S`}[i])
}

// escapedCharacter reads an escape that stands for one character.
func (t *translator) escapedCharacter(start int) rune {
	if t.rest() == "" {
		t.fail(start, "bad escape (end of pattern)")
		return 0
	}
	if length := leading(t.rest(), digits[:8], 3); length > 0 {
		code, _ := strconv.ParseInt(t.rest()[:length], 8, 32)
		if t.at += length; code > 0o377 {
			t.fail(start, "octal escape value %s outside of range 0-0o377", t.pattern[start:t.at])
		}
		return rune(code)
	}
	r := t.next()
	if i := strings.IndexRune("abfnrtv", r); i >= 0 {
		return rune("\a\b\f\n\r\t\v"[i])
	}
	if i := strings.IndexRune("xuU", r); i >= 0 {
		length := leading(t.rest(), digits+"abcdefABCDEF", 2<<i)
		code, err := strconv.ParseInt(t.rest()[:length], 16, 32)
		if t.at += length; length < 2<<i {
			t.fail(start, "incomplete escape %s", t.pattern[start:t.at])
		} else if err != nil || code > unicode.MaxRune {
			t.fail(start, "bad escape %s", t.pattern[start:t.at])
		}
		return rune(code)
	}
	if isLetter(r) || r == '8' || r == '9' {
		t.fail(start, `bad escape \%c`, r)
	}
	return r
}

// class translates [...]. Every member is written out, as both engines give [: and -[ meanings that Python doesn't.
func (t *translator) class(start int) {
	t.emit("[")
	if t.accept("^") {
		t.emit("^")
	}
	for first := true; first || !t.accept("]"); first = false {
		if t.rest() == "" {
			t.fail(start, "unterminated character set")
			return
		}
		memberStart := t.at
		low, lowIsOne := t.classMember()
		if len(t.rest()) < 2 || t.rest()[1] == ']' || !t.accept("-") {
			continue
		}
		t.emit("-")
		if high, highIsOne := t.classMember(); !lowIsOne || !highIsOne || high < low {
			t.fail(memberStart, "bad character range %s", t.pattern[memberStart:t.at])
		}
	}
	t.emit("]")
}

func (t *translator) classMember() (r rune, isOneCharacter bool) {
	start := t.at
	if r = t.next(); r == '\\' {
		if leading(t.rest(), "dDsSwW", 1) == 1 {
			t.shorthand(t.next())
			return 0, false
		}
		r = t.escapedCharacter(start)
	}
	t.emitCharacter(r)
	return r, true
}
