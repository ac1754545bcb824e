// Package pyliteral reads Python's literals, as ast.literal_eval does.
package pyliteral

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"goplay/internal/base/value"
)

const maxDepth = 200

// Parse reads numbers, text, bytes, True, False, None, lists, tuples and dicts. A set becomes a list.
// It reports false for anything else, which includes complex numbers.
func Parse(text string) (value.Value, bool) { return parse(parser{rest: text}) }

// ParseWithJSON is Parse that takes true, false and null too.
func ParseWithJSON(text string) (value.Value, bool) { return parse(parser{rest: text, json: true}) }

func parse(p parser) (value.Value, bool) {
	items, sawComma := p.sequence(0)
	if p.skip(); p.failed || len(items) == 0 || strings.TrimSpace(p.rest) != "" {
		return nil, false
	}
	if sawComma {
		return value.Tuple(items), true
	}
	return items[0], true
}

type parser struct {
	rest   string
	depth  int
	failed bool
	json   bool
}

func (p *parser) fail() value.Value {
	p.rest, p.failed = "", true
	return nil
}

// skip passes spaces and comments, and newlines inside brackets. It returns the next byte, or 0 at the end.
func (p *parser) skip() byte {
	for p.rest != "" {
		switch c := p.rest[0]; {
		case c == ' ' || c == '\t' || p.depth > 0 && (c == '\n' || c == '\r'):
			p.rest = p.rest[1:]
		case c == '#':
			p.rest = strings.TrimLeftFunc(p.rest, func(r rune) bool { return r != '\n' })
		default:
			return c
		}
	}
	return 0
}

func (p *parser) accept(token string) (found bool) {
	p.skip()
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *parser) sequence(closing byte) (items []value.Value, sawComma bool) {
	for !p.failed && p.skip() != closing {
		if items = append(items, p.item()); !p.accept(",") {
			break
		}
		sawComma = true
	}
	return items, sawComma
}

func (p *parser) item() value.Value {
	switch c := p.skip(); {
	case c == '[' || c == '(' || c == '{':
		return p.container(c)
	case p.accept("True"), p.json && p.accept("true"):
		return true
	case p.accept("False"), p.json && p.accept("false"):
		return false
	case p.accept("None"), p.json && p.accept("null"):
		return nil
	case strings.IndexByte("0123456789.+-", c) >= 0:
		return p.number()
	}
	return p.text()
}

func (p *parser) container(opening byte) (v value.Value) {
	if p.rest, p.depth = p.rest[1:], p.depth+1; p.depth > maxDepth {
		return p.fail()
	}
	closing := "])}"[strings.IndexByte("[({", opening)]
	if opening == '{' {
		v = p.dictOrSet()
	} else if items, sawComma := p.sequence(closing); opening == '[' {
		v = value.NewList(items...)
	} else if len(items) == 1 && !sawComma {
		v = items[0]
	} else {
		v = value.Tuple(items)
	}
	if !p.accept(string(closing)) {
		return p.fail()
	}
	p.depth--
	return v
}

func hashable(v value.Value) bool {
	switch v := v.(type) {
	case *value.List, *value.Dict:
		return false
	case value.Tuple:
		return !slices.ContainsFunc(v, func(item value.Value) bool { return !hashable(item) })
	}
	return true
}

func (p *parser) dictOrSet() value.Value {
	d, isSet := value.NewDict(0), false
	for !p.failed && p.skip() != '}' {
		key := p.item()
		alone := !p.accept(":")
		if !hashable(key) || d.Len() > 0 && alone != isSet {
			return p.fail()
		}
		if isSet = alone; isSet {
			d.Put(key, nil)
		} else {
			d.Put(key, p.item())
		}
		if !p.accept(",") {
			break
		}
	}
	if !isSet {
		return d
	}
	members := value.NewList()
	for key := range d.All() {
		members.Items = append(members.Items, key)
	}
	return members
}

var numberForm = sync.OnceValue(func() *regexp.Regexp {
	const digits = `\d(?:_?\d)*`
	const exponent = `(?:[eE][-+]?` + digits + `)`
	return regexp.MustCompile(`^(?:((?:` + digits + `\.(?:` + digits + `)?|\.` + digits + `)` + exponent + `?|` + digits + exponent + `)` +
		`|0[xX](?:_?[\da-fA-F])+|0[oO](?:_?[0-7])+|0[bB](?:_?[01])+|[1-9](?:_?\d)*|0(?:_?0)*)`)
})

func (p *parser) number() value.Value {
	sign := ""
	if p.accept("-") {
		sign = "-"
	} else {
		p.accept("+")
	}
	p.skip()
	parts := numberForm().FindStringSubmatch(p.rest)
	if parts == nil {
		return p.fail()
	}
	p.rest = p.rest[len(parts[0]):]
	text := sign + strings.ReplaceAll(parts[0], "_", "")
	if parts[1] != "" {
		f, _ := strconv.ParseFloat(text, 64) // overflow gives infinity, as in Python
		return f
	}
	if n, err := strconv.ParseInt(text, 0, 0); err == nil {
		return int(n)
	}
	n, _ := new(big.Int).SetString(text, 0)
	return n
}

// text reads quoted text, joining neighbours.
func (p *parser) text() value.Value {
	var out []byte
	count, binary := 0, false
	for ; p.skip() != 0; count++ {
		length := strings.IndexAny(p.rest[:min(3, len(p.rest))], `'"`)
		if length < 0 {
			break
		}
		prefix := strings.ToLower(p.rest[:length])
		if !slices.Contains([]string{"", "r", "u", "b", "br", "rb"}, prefix) {
			break
		}
		if count > 0 && binary != strings.Contains(prefix, "b") {
			return p.fail()
		}
		p.rest, binary = p.rest[length:], strings.Contains(prefix, "b")
		out = p.quoted(out, strings.Contains(prefix, "r"), binary)
	}
	if count == 0 {
		return p.fail()
	} else if binary {
		return value.Bytes(out)
	}
	return string(out)
}

func (p *parser) quoted(out []byte, raw, binary bool) []byte {
	quote := p.rest[:1]
	if strings.HasPrefix(p.rest, quote+quote+quote) {
		quote = p.rest[:3]
	}
	for p.rest = p.rest[len(quote):]; !strings.HasPrefix(p.rest, quote); {
		switch {
		case len(p.rest) < 2, p.rest[0] == '\n' && len(quote) == 1, binary && p.rest[0] >= utf8.RuneSelf:
			p.fail()
			return nil
		case p.rest[0] != '\\':
			out, p.rest = append(out, p.rest[0]), p.rest[1:]
		case raw:
			out, p.rest = append(out, p.rest[:2]...), p.rest[2:]
		default:
			out = p.escape(out, binary)
		}
	}
	p.rest = p.rest[len(quote):]
	return out
}

// escapedByte reads \udc80 to \udcff, which is how repr shows a byte that is no UTF-8.
func escapedByte(text string) (b byte, rest string, ok bool) {
	digits, ok := strings.CutPrefix(text, `\udc`)
	if !ok || len(digits) < 2 {
		return 0, "", false
	}
	number, err := strconv.ParseUint(digits[:2], 16, 8)
	return byte(number), digits[2:], err == nil && number >= utf8.RuneSelf
}

func (p *parser) escape(out []byte, binary bool) []byte {
	if b, rest, ok := escapedByte(p.rest); ok && !binary {
		p.rest = rest
		return append(out, b)
	}
	r, rest := rune('\\'), p.rest[1:]
	switch letter := rest[0]; {
	case letter == '\n':
		p.rest = rest[1:]
		return out
	case letter == '\'' || letter == '"':
		r, rest = rune(letter), rest[1:]
	case letter >= '0' && letter <= '7':
		r = 0
		for i := 0; i < 3 && rest != "" && rest[0] >= '0' && rest[0] <= '7'; i++ {
			r, rest = r*8+rune(rest[0]-'0'), rest[1:]
		}
	case strings.IndexByte(`\abfnrtvx`, letter) >= 0, !binary && strings.IndexByte("uUN", letter) >= 0:
		var err error
		if r, _, rest, err = strconv.UnquoteChar(p.rest, 0); err != nil {
			p.fail()
			return nil
		}
	}
	if p.rest = rest; binary {
		return append(out, byte(r))
	}
	return utf8.AppendRune(out, r)
}
