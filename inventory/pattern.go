package inventory

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"goplay/internal/py/fnmatch"
	"goplay/internal/py/pyregex"
)

var (
	termForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\[[^\]]*\]|[^\s:\[\]])+`) })
	// One index, which may count from the end, or a range whose end may be left out.
	subscriptForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[(?:(-?\d+)|(\d+)([:-])(\d*))\]$`) })
)

// splitPattern cuts at commas, or where there are none at colons and spaces, unless the whole is one address.
func splitPattern(pattern string) (terms []string) {
	parts := strings.Split(pattern, ",")
	if _, _, isAddress := parseAddress(pattern, true); len(parts) == 1 && !isAddress {
		parts = termForm().FindAllString(pattern, -1)
	}
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" {
			terms = append(terms, part)
		}
	}
	return terms
}

// subscript picks from a term's hosts: [i], or [first:last] with both ends included.
type subscript struct {
	first, last  int
	open, dashed bool
}

func splitSubscript(term string) (string, *subscript) {
	if term[0] == '~' || !strings.HasSuffix(term, "]") {
		return term, nil
	}
	parts := subscriptForm().FindStringSubmatch(term)
	if parts == nil || parts[0] == term {
		return term, nil
	}
	s := &subscript{open: parts[3] != "" && parts[4] == "", dashed: parts[3] == "-"}
	s.first, _ = strconv.Atoi(parts[1] + parts[2]) // too large a number gives the largest
	s.last, _ = strconv.Atoi(parts[4])
	return strings.TrimSuffix(term, parts[0]), s
}

func (s *subscript) of(hosts []*Host) ([]*Host, bool) {
	if s.open || s.last > 0 {
		end := len(hosts)
		if !s.open && s.last < end {
			end = s.last + 1
		}
		return hosts[min(s.first, end):end], true
	}
	index := s.first
	if index < 0 {
		index += len(hosts)
	}
	if index < 0 || index >= len(hosts) {
		return nil, false
	}
	return hosts[index : index+1], true
}

// compileTerm makes a test for names from a ~expression, which is anchored only at the start, or from a wildcard.
func compileTerm(term string) (func(string) (bool, error), error) {
	pattern, isExpression := strings.CutPrefix(term, "~")
	if !isExpression {
		return func(name string) (bool, error) { return fnmatch.Match(term, name), nil }, nil
	}
	expression, err := pyregex.Compile(pattern, 0)
	return func(name string) (bool, error) {
		match, err := expression.Match(name)
		return match != nil, err
	}, err
}
