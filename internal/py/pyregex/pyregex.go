// Package pyregex is Python's re module.
//
// A pattern runs on Go's linear-time engine whenever that gives Python's answer for the text at hand, and otherwise
// on a backtracking engine with a time limit. All offsets are in bytes.
package pyregex

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2"
)

// Flags are re's flags, with Python's values.
type Flags int

// The flags.
const (
	IgnoreCase Flags = 2
	Multiline  Flags = 8
	DotAll     Flags = 16
	Verbose    Flags = 64
	ASCII      Flags = 256 // also what a bytes pattern means
)

// TimeLimit bounds one search by the backtracking engine.
const TimeLimit = 5 * time.Second

const cacheLimit = 4096

// anchoring says where a match must lie.
type anchoring int

const (
	anywhere  anchoring = iota
	atStart             // re.match
	whole               // re.fullmatch
	advancing           // anywhere, but not empty at the starting point
	anchorings
)

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	pattern string
	translation
	linear       [anchorings]func() *regexp.Regexp // nil from one where Go's engine refuses the pattern
	backtracking [anchorings]func() (*regexp2.Regexp, error)
	matchesEmpty func() bool
}

type cacheKey struct {
	pattern string
	flags   Flags
}

var (
	cache     sync.Map
	cacheSize atomic.Int32
)

// Compile parses a pattern in Python's syntax. Recent patterns are cached.
func Compile(pattern string, flags Flags) (*Regexp, error) {
	key := cacheKey{pattern, flags}
	if cached, ok := cache.Load(key); ok {
		return cached.(*Regexp), nil
	}
	translated, err := translate(pattern, flags)
	if err != nil {
		return nil, err
	}
	re := &Regexp{pattern: pattern, translation: translated}
	re.prepareEngines()
	if re.linear[anywhere]() == nil {
		if _, err := re.backtracking[anywhere](); err != nil {
			return nil, fmt.Errorf("bad regular expression %q: %w", pattern, err)
		}
	}
	if cacheSize.Add(1) > cacheLimit {
		cache.Clear()
		cacheSize.Store(0)
	}
	cache.Store(key, re)
	return re, nil
}

func (re *Regexp) prepareEngines() {
	for mode, format := range [anchorings]string{"%s", `\A(?:%s)`, `\A(?:%s)\z`, `(?:%s)(?!\G)`} {
		re.linear[mode] = sync.OnceValue(func() *regexp.Regexp {
			if re.needsBacktracking {
				return nil
			}
			compiled, _ := regexp.Compile(fmt.Sprintf(format, re.linearSyntax)) // the other engine takes over
			return compiled
		})
		re.backtracking[mode] = sync.OnceValues(func() (*regexp2.Regexp, error) {
			compiled, err := regexp2.Compile(fmt.Sprintf(format, re.backtrackingSyntax), regexp2.None)
			if err == nil {
				compiled.MatchTimeout = TimeLimit
			}
			return compiled, err
		})
	}
	re.matchesEmpty = sync.OnceValue(func() bool {
		tree, err := syntax.Parse(re.linearSyntax, syntax.Perl)
		return err != nil || canBeEmpty(tree)
	})
}

func canBeEmpty(node *syntax.Regexp) bool {
	switch node.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpNoMatch:
		return false
	case syntax.OpAlternate, syntax.OpCapture, syntax.OpPlus:
		return slices.ContainsFunc(node.Sub, canBeEmpty)
	case syntax.OpRepeat:
		return node.Min == 0 || canBeEmpty(node.Sub[0])
	case syntax.OpConcat:
		return !slices.ContainsFunc(node.Sub, func(sub *syntax.Regexp) bool { return !canBeEmpty(sub) })
	default:
		return true
	}
}

// String returns the pattern as it was written.
func (re *Regexp) String() string { return re.pattern }

// Groups returns the number of capturing groups.
func (re *Regexp) Groups() int { return len(re.names) }

// GroupNames returns each group's name in order, "" for one without.
func (re *Regexp) GroupNames() []string { return re.names }

// GroupIndex returns the number of the named group, or -1.
func (re *Regexp) GroupIndex(name string) int {
	if i := slices.Index(re.names, name); i >= 0 && name != "" {
		return i + 1
	}
	return -1
}

// Search returns the first match in text, or nil. The only error is running past TimeLimit.
func (re *Regexp) Search(text string) (*Match, error) { return re.first(text, anywhere) }

// Match returns the match at the start of text, or nil.
func (re *Regexp) Match(text string) (*Match, error) { return re.first(text, atStart) }

// FullMatch returns the match of all of text, or nil.
func (re *Regexp) FullMatch(text string) (*Match, error) { return re.first(text, whole) }

// linearFor returns Go's engine if it treats this text as Python would.
func (re *Regexp) linearFor(text string, mode anchoring) *regexp.Regexp {
	if re.hasLooseEnd && strings.HasSuffix(text, "\n") || re.hasUnicodeClass && !isASCII(text) {
		return nil
	}
	return re.linear[mode]()
}

func (re *Regexp) first(text string, mode anchoring) (*Match, error) {
	if engine := re.linearFor(text, mode); engine != nil {
		if spans := engine.FindStringSubmatchIndex(text); spans != nil {
			return &Match{re, text, spans}, nil
		}
		return nil, nil
	}
	match, _, err := re.backtrack(newSubject(text), mode, 0)
	return match, err
}

// FindAll returns the matches that re.finditer would.
func (re *Regexp) FindAll(text string) ([]*Match, error) { return re.findUpTo(text, -1) }

func (re *Regexp) findUpTo(text string, limit int) ([]*Match, error) {
	var matches []*Match
	// Go drops an empty match that touches the previous match, and Python doesn't.
	if engine := re.linearFor(text, anywhere); engine != nil && !re.matchesEmpty() {
		for _, spans := range engine.FindAllStringSubmatchIndex(text, limit) {
			matches = append(matches, &Match{re, text, spans})
		}
		return matches, nil
	}
	subject, mode, from := newSubject(text), anywhere, 0
	for len(matches) != limit {
		match, end, err := re.backtrack(subject, mode, from)
		if match == nil {
			return matches, err
		}
		matches, mode, from = append(matches, match), anywhere, end
		if match.Start(0) == match.End(0) {
			mode = advancing
		}
	}
	return matches, nil
}

// subject is text as the backtracking engine reads it.
type subject struct {
	text    string
	runes   []rune
	offsets []int // the byte offset of each rune, and of the end
}

func newSubject(text string) *subject {
	s := &subject{text, []rune(text), make([]int, 0, len(text)+1)}
	for offset := range text {
		s.offsets = append(s.offsets, offset)
	}
	s.offsets = append(s.offsets, len(text))
	return s
}

// backtrack searches from a rune index, and returns the rune index of the match's end as well.
func (re *Regexp) backtrack(s *subject, mode anchoring, from int) (*Match, int, error) {
	engine, err := re.backtracking[mode]()
	if err != nil {
		return nil, 0, fmt.Errorf("bad regular expression %q: %w", re.pattern, err)
	}
	found, err := engine.FindRunesMatchStartingAt(s.runes, from)
	if err != nil {
		// The library's own message quotes the text, which may be a secret.
		return nil, 0, fmt.Errorf("the regular expression %q was stopped after %v", re.pattern, TimeLimit)
	}
	if found == nil {
		return nil, 0, nil
	}
	spans := make([]int, 0, 2*found.GroupCount())
	for _, group := range found.Groups() {
		if len(group.Captures) == 0 {
			spans = append(spans, -1, -1)
		} else {
			spans = append(spans, s.offsets[group.Index], s.offsets[group.Index+group.Length])
		}
	}
	return &Match{re, s.text, spans}, found.Index + found.Length, nil
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Match is one match and its groups. Group 0 is the whole match.
type Match struct {
	re    *Regexp
	text  string
	spans []int
}

// Start returns where a group begins, or -1 if it took no part.
func (m *Match) Start(group int) int { return m.spans[2*group] }

// End returns where a group ends, or -1 if it took no part.
func (m *Match) End(group int) int { return m.spans[2*group+1] }

// Group returns a group's text, and whether it took part in the match.
func (m *Match) Group(group int) (string, bool) {
	if m.Start(group) < 0 {
		return "", false
	}
	return m.text[m.Start(group):m.End(group)], true
}

// Text returns a group's text, or "" if it took no part.
func (m *Match) Text(group int) string {
	text, _ := m.Group(group)
	return text
}

// Escape is re.escape.
func Escape(text string) string {
	var out strings.Builder
	for i := range len(text) {
		if strings.IndexByte("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", text[i]) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
