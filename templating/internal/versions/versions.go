// Package versions turns version numbers into keys that compare, with Python's operators, as the versions do.
package versions

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

// Key parses text under a scheme: loose, strict, semver (or semantic) or pep440.
func Key(scheme, text string) (value.Tuple, error) {
	switch scheme {
	case "strict":
		return strict(text)
	case "semver", "semantic":
		return semantic(text)
	case "pep440":
		return pep440(text)
	}
	return Loose(text), nil
}

// Loose splits text into numbers, lower-case words and what lies between them, and drops the dots.
// Comparing a number with a word is an error, as it is in Ansible.
func Loose(text string) (key value.Tuple) {
	kind := func(c byte) int {
		switch {
		case c == '.':
			return 0
		case '0' <= c && c <= '9':
			return 1
		case 'a' <= c && c <= 'z':
			return 2
		}
		return 3
	}
	for start, end := 0, 1; end <= len(text); end++ {
		if end < len(text) && kind(text[end]) == kind(text[start]) {
			continue
		}
		if kind(text[start]) == 1 {
			key = append(key, number(text[start:end]))
		} else if text[start] != '.' {
			key = append(key, text[start:end])
		}
		start = end
	}
	return key
}

// number reads digits. No digits are 0.
func number(digits string) value.Value {
	if n, err := py.ParseInt(digits, 10); err == nil {
		return n
	}
	return 0
}

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

const (
	wholeNumber = `(0|[1-9]\d*)`
	preRelease  = `(?:0|[1-9]\d*|\d*[A-Za-z-][\dA-Za-z-]*)`
)

var (
	strictPattern   = lazyPattern(`^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$`)
	semanticPattern = lazyPattern(`^` + wholeNumber + `\.` + wholeNumber + `\.` + wholeNumber +
		`(?:-(` + preRelease + `(?:\.` + preRelease + `)*))?(?:\+[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*)?$`)
	pep440Pattern = lazyPattern(`^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?` +
		`(-\d+|[-_.]?(?:post|rev|r)[-_.]?\d*)?([-_.]?dev[-_.]?\d*)?(?:\+([a-z\d]+(?:[-_.][a-z\d]+)*))?$`)
)

func strict(text string) (value.Tuple, error) {
	m := strictPattern().FindStringSubmatch(text)
	if m == nil {
		return nil, fmt.Errorf("invalid version number '%s'", text)
	}
	return value.Tuple{number(m[1]), number(m[2]), number(m[3]), m[4] == "", m[4], number(m[5])}, nil
}

func semantic(text string) (value.Tuple, error) {
	m := semanticPattern().FindStringSubmatch(text)
	if m == nil {
		return nil, fmt.Errorf("invalid semantic version '%s'", text)
	}
	return value.Tuple{number(m[1]), number(m[2]), number(m[3]), m[4] == "", labels(m[4], ".", false)}, nil
}

// labels makes a key of the numbers and words in text, in which all numbers are on one side of all words.
func labels(text, separators string, numbersLast bool) (key value.Tuple) {
	for label := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if strings.Trim(label, "0123456789") == "" {
			key = append(key, value.Tuple{numbersLast, number(label)})
		} else {
			key = append(key, value.Tuple{!numbersLast, label})
		}
	}
	return key
}

func pep440(text string) (value.Tuple, error) {
	m := pep440Pattern().FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if m == nil {
		return nil, fmt.Errorf("Invalid version: '%s'", text)
	}
	release, post, development := Loose(m[2]), m[5], m[6]
	for len(release) > 0 && release[len(release)-1] == 0 {
		release = release[:len(release)-1]
	}
	stage := "z" // a final release sorts after a, b and c
	if m[3] != "" {
		stage = min(m[3][:1], "c")
	} else if post == "" && development != "" {
		stage = ""
	}
	suffix := func(part string) value.Value { return number(strings.TrimLeft(part, "-_.postrevd")) }
	return value.Tuple{
		number(m[1]), release, stage, number(m[4]), post != "", suffix(post), development == "", suffix(development),
		labels(m[7], "-_.", true),
	}, nil
}
