package pyregex

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const digits = "0123456789"

// maxDepth limits groups inside each other. Python gives up before that.
const maxDepth = 1000

// Error is a fault in a pattern or a replacement, worded as Python words it.
type Error struct {
	Message  string
	Position int // in characters
}

func (e *Error) Error() string { return fmt.Sprintf("%s at position %d", e.Message, e.Position) }

// translation is a pattern in the syntax of each engine, and what decides between them.
type translation struct {
	linearSyntax, backtrackingSyntax string
	names                            []string
	needsBacktracking                bool
	hasLooseEnd                      bool // a $ that also matches before a final newline
	hasUnicodeClass                  bool // \w, \d, \s or \b, which Go reads as ASCII
}

// translator writes both syntaxes in one pass. It stops at the first fault, which it keeps in err.
type translator struct {
	translation
	pattern              string
	at, depth            int
	flags                Flags
	linear, backtracking []byte
	err                  error
}

func translate(pattern string, flags Flags) (translation, error) {
	t := &translator{pattern: pattern, flags: flags}
	t.globalFlags()
	if t.flags&IgnoreCase != 0 {
		t.emit("(?i)")
	}
	t.alternatives()
	if t.at < len(pattern) {
		t.fail(t.at, "unbalanced parenthesis")
	}
	t.linearSyntax, t.backtrackingSyntax = string(t.linear), string(t.backtracking)
	return t.translation, t.err
}

func (t *translator) fail(at int, format string, args ...any) {
	if t.err == nil {
		t.err = &Error{fmt.Sprintf(format, args...), utf8.RuneCountInString(t.pattern[:at])}
	}
	t.at = len(t.pattern)
}

func (t *translator) emit(text string) { t.emitEach(text, text) }

func (t *translator) emitEach(linear, backtracking string) {
	t.linear, t.backtracking = append(t.linear, linear...), append(t.backtracking, backtracking...)
}

func (t *translator) emitBacktracking(text string) {
	t.needsBacktracking = true
	t.emitEach("", text)
}

func (t *translator) emitCharacter(r rune) {
	switch {
	case r < utf8.RuneSelf && !isLetter(r) && !unicode.IsDigit(r):
		t.emit(fmt.Sprintf(`\x%02x`, r))
	default:
		t.emit(string(r))
	}
}

func (t *translator) rest() string { return t.pattern[t.at:] }

func (t *translator) accept(prefix string) bool {
	found := strings.HasPrefix(t.rest(), prefix)
	if found {
		t.at += len(prefix)
	}
	return found
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest())
	t.at += size
	return r
}

func (t *translator) flagLetters() (flags Flags) {
	for t.rest() != "" {
		i := strings.IndexByte("imsxau", t.rest()[0])
		if i < 0 {
			break
		}
		flags |= [...]Flags{IgnoreCase, Multiline, DotAll, Verbose, ASCII, 0}[i]
		t.at++
	}
	return flags
}

// globalFlags reads the (?imsx) groups that open a pattern.
func (t *translator) globalFlags() {
	for t.skipIgnored(); ; t.skipIgnored() {
		start := t.at
		if !t.accept("(?") {
			return
		}
		flags := t.flagLetters()
		if t.at == start+2 || !t.accept(")") {
			t.at = start
			return
		}
		t.flags |= flags
	}
}

// skipIgnored passes comments, and under Verbose white space as well.
func (t *translator) skipIgnored() {
	for t.rest() != "" {
		switch start := t.at; {
		case t.accept("(?#"):
			comment, _, closed := strings.Cut(t.rest(), ")")
			if t.at += len(comment) + 1; !closed {
				t.fail(start, "missing ), unterminated comment")
			}
		case t.flags&Verbose != 0 && t.accept("#"):
			comment, _, _ := strings.Cut(t.rest(), "\n")
			t.at += len(comment)
		case t.flags&Verbose != 0 && leading(t.rest(), " \t\n\r\v\f", 1) == 1:
			t.at++
		default:
			return
		}
	}
}

func (t *translator) alternatives() {
	t.depth++
	defer func() { t.depth-- }()
	if t.depth > maxDepth {
		t.fail(t.at, "groups are nested more than %d deep", maxDepth)
	}
	for t.skipIgnored(); t.rest() != "" && t.rest()[0] != ')'; t.skipIgnored() {
		if t.accept("|") {
			t.emit("|")
			continue
		}
		start, written := t.at, len(t.backtracking)
		if t.quantifier() != "" {
			t.fail(start, "nothing to repeat")
			return
		}
		if t.atom() {
			t.repetition(written)
		}
	}
}

// repetition applies a quantifier, if one follows, to what was written from the given offset.
func (t *translator) repetition(written int) {
	t.skipIgnored()
	quantifier := t.quantifier()
	if quantifier == "" {
		return
	}
	t.emit(quantifier)
	if t.accept("?") {
		t.emit("?")
	} else if t.accept("+") {
		t.backtracking = slices.Insert(t.backtracking, written, []byte("(?>")...)
		t.emitBacktracking(")")
	}
	if start := t.at; t.quantifier() != "" {
		t.fail(start, "multiple repeat")
	}
}

func (t *translator) quantifier() string {
	if leading(t.rest(), "*+?", 1) == 1 {
		return string(t.next())
	}
	if !strings.HasPrefix(t.rest(), "{") {
		return ""
	}
	bounds, _, closed := strings.Cut(t.rest()[1:], "}")
	low, high, ranged := strings.Cut(bounds, ",")
	if !closed || bounds == "" || strings.Trim(low+high, digits) != "" {
		return "" // a literal brace
	}
	start := t.at
	t.at += len(bounds) + 2
	least, _ := strconv.Atoi(low)
	most, _ := strconv.Atoi(high)
	switch {
	case !ranged:
		return fmt.Sprintf("{%d}", least)
	case high == "":
		return fmt.Sprintf("{%d,}", least)
	case most < least:
		t.fail(start+1, "min repeat greater than max repeat")
	}
	return fmt.Sprintf("{%d,%d}", least, most)
}

// atom translates one item, and reports whether it may be repeated.
func (t *translator) atom() (repeatable bool) {
	start := t.at
	switch r := t.next(); {
	case r == '(':
		t.group(start)
	case r == '[':
		t.class(start)
	case r == '\\':
		return t.escape(start)
	case r == '.' && t.flags&DotAll != 0:
		t.emit("(?s:.)")
	case r == '.':
		t.emit(".")
	case (r == '^' || r == '$') && t.flags&Multiline != 0:
		t.emit("(?m:" + string(r) + ")")
		return false
	case r == '^' || r == '$':
		t.hasLooseEnd = t.hasLooseEnd || r == '$'
		t.emit(string(r))
		return false
	default:
		t.emitCharacter(r)
	}
	return true
}

func (t *translator) group(start int) {
	outerFlags := t.flags
	switch {
	case t.accept("?P="):
		t.backreference(t.groupNumber(t.name(")")))
		return
	case t.accept("?P<"):
		at, name := t.at, t.name(">")
		if first, _ := utf8.DecodeRuneInString(name); unicode.IsDigit(first) || strings.ContainsFunc(name, isNotWord) {
			t.fail(at, "bad character in group name '%s'", name)
		} else if i := slices.Index(t.names, name); i >= 0 {
			t.fail(at, "redefinition of group name '%s' as group %d; was group %d", name, len(t.names)+1, i+1)
		}
		// Names stay out of the translation, since the backtracking engine would number named groups last.
		t.names = append(t.names, name)
		t.emit("(")
	case t.accept("?="), t.accept("?!"), t.accept("?<="), t.accept("?<!"), t.accept("?>"):
		t.emitBacktracking(t.pattern[start:t.at])
	case t.accept("?("):
		t.emitBacktracking(fmt.Sprintf("(?(%d)", t.groupNumber(t.name(")"))))
	case t.accept("?"):
		t.scopedFlags(start)
	default:
		t.names = append(t.names, "")
		t.emit("(")
	}
	t.alternatives()
	if !t.accept(")") {
		t.fail(start, "missing ), unterminated subpattern")
	}
	t.emit(")")
	t.flags = outerFlags
}

func (t *translator) scopedFlags(start int) {
	on, off := t.flagLetters(), Flags(0)
	if t.accept("-") {
		off = t.flagLetters()
	}
	switch {
	case t.accept(":"):
	case t.rest() == "":
		t.fail(t.at, "unexpected end of pattern")
	case t.at > start+2 && t.accept(")"):
		t.fail(start, "global flags not at the start of the expression")
	default:
		t.fail(start+1, "unknown extension ?%c", t.next())
	}
	t.flags = (t.flags | on) &^ off
	if t.flags&IgnoreCase != 0 {
		t.emit("(?i:")
	} else {
		t.emit("(?-i:")
	}
}

func (t *translator) name(terminator string) string {
	name, _, closed := strings.Cut(t.rest(), terminator)
	switch {
	case name == "":
		t.fail(t.at, "missing group name")
	case !closed:
		t.fail(t.at, "missing %s, unterminated name", terminator)
	default:
		t.at += len(name) + 1
	}
	return name
}

// groupNumber resolves the name that was just read.
func (t *translator) groupNumber(name string) int {
	if number, err := strconv.Atoi(name); err == nil {
		return number
	}
	i := slices.Index(t.names, name)
	if i < 0 {
		t.fail(max(0, t.at-len(name)-1), "unknown group name '%s'", name)
	}
	return i + 1
}

func (t *translator) backreference(group int) { t.emitBacktracking(fmt.Sprintf(`(?:\%d)`, group)) }

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

func isNotWord(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsNumber(r) }
