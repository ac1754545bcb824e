package value

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const maxJSONDepth = 1000

// JSONError is malformed JSON, worded as Python words it.
type JSONError struct {
	Problem            string
	Line, Column, Char int
}

func (e *JSONError) Error() string {
	return fmt.Sprintf("%s: line %d column %d (char %d)", e.Problem, e.Line, e.Column, e.Char)
}

// JSONHooks let a caller choose what the parts of a document become. Offsets count bytes, and any hook may be nil.
type JSONHooks struct {
	Text   func(text string, offset int) Value
	Member func(d *Dict, key string, v Value, offset int)
	Object func(d *Dict, offset int) Value
	Array  func(l *List, offset int) Value
}

// ParseJSON is Python's json.loads: keys keep their order, integers have any size, and NaN and Infinity are numbers.
func ParseJSON(text []byte) (Value, error) { return ParseJSONWith(text, JSONHooks{}) }

// ParseJSONWith is ParseJSON with hooks.
func ParseJSONWith(text []byte, hooks JSONHooks) (Value, error) {
	p := jsonParser{text: string(text), hooks: hooks}
	if strings.HasPrefix(p.text, "\ufeff") {
		return nil, p.fail("Unexpected UTF-8 BOM (decode using utf-8-sig)", 0)
	}
	v, err := p.value(0)
	if err != nil {
		return nil, err
	}
	if p.peek(); p.at < len(p.text) {
		return nil, p.fail("Extra data", p.at)
	}
	return v, nil
}

type jsonParser struct {
	text  string
	at    int
	hooks JSONHooks
}

func (p *jsonParser) fail(problem string, at int) error {
	before := p.text[:at]
	return &JSONError{
		Problem: problem, Line: strings.Count(before, "\n") + 1, Char: utf8.RuneCountInString(before),
		Column: utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1,
	}
}

// peek skips white space and returns the next byte, or 0 at the end.
func (p *jsonParser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (p *jsonParser) accept(word string) bool {
	found := strings.HasPrefix(p.text[p.at:], word)
	if found {
		p.at += len(word)
	}
	return found
}

func (p *jsonParser) value(depth int) (Value, error) {
	switch c := p.peek(); {
	case depth > maxJSONDepth:
		return nil, p.fail("Nested too deeply", p.at)
	case c == '"':
		start := p.at
		text, err := p.quoted()
		if err == nil && p.hooks.Text != nil {
			return p.hooks.Text(text, start), nil
		}
		return text, err
	case c == '{':
		return p.object(depth)
	case c == '[':
		return p.array(depth)
	case p.accept("true"):
		return true, nil
	case p.accept("false"):
		return false, nil
	case p.accept("null"):
		return nil, nil
	case p.accept("NaN"):
		return math.NaN(), nil
	case p.accept("Infinity"):
		return math.Inf(1), nil
	case p.accept("-Infinity"):
		return math.Inf(-1), nil
	}
	return p.number()
}

// more consumes the comma or the closing bracket after an item.
func (p *jsonParser) more(closing byte) (bool, error) {
	c := p.peek()
	if c != ',' && c != closing {
		return false, p.fail("Expecting ',' delimiter", p.at)
	}
	p.at++
	return c == ',', nil
}

func (p *jsonParser) object(depth int) (Value, error) {
	d, start := &Dict{}, p.at
	p.at++
	for more := p.peek() != '}' || !p.accept("}"); more; {
		if p.peek() != '"' {
			return nil, p.fail("Expecting property name enclosed in double quotes", p.at)
		}
		keyAt := p.at
		key, err := p.quoted()
		if err != nil {
			return nil, err
		}
		if p.peek(); !p.accept(":") {
			return nil, p.fail("Expecting ':' delimiter", p.at)
		}
		v, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		if p.hooks.Member != nil {
			p.hooks.Member(d, key, v, keyAt)
		} else {
			d.Put(key, v)
		}
		if more, err = p.more('}'); err != nil {
			return nil, err
		}
	}
	if p.hooks.Object != nil {
		return p.hooks.Object(d, start), nil
	}
	return d, nil
}

func (p *jsonParser) array(depth int) (Value, error) {
	list, start := &List{}, p.at
	p.at++
	for more := p.peek() != ']' || !p.accept("]"); more; {
		v, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, v)
		if more, err = p.more(']'); err != nil {
			return nil, err
		}
	}
	if p.hooks.Array != nil {
		return p.hooks.Array(list, start), nil
	}
	return list, nil
}

// digitsAfter consumes prefix bytes and a run of digits, or nothing when no digit is there.
func (p *jsonParser) digitsAfter(prefix int) bool {
	end := p.at + prefix
	for end < len(p.text) && p.text[end] >= '0' && p.text[end] <= '9' {
		end++
	}
	if end == p.at+prefix {
		return false
	}
	p.at = end
	return true
}

func (p *jsonParser) nextIs(ahead int, set string) bool {
	return p.at+ahead < len(p.text) && strings.IndexByte(set, p.text[p.at+ahead]) >= 0
}

func (p *jsonParser) number() (Value, error) {
	start := p.at
	p.accept("-")
	if !p.accept("0") && !p.digitsAfter(0) {
		return nil, p.fail("Expecting value", start)
	}
	whole := p.at
	if p.nextIs(0, ".") {
		p.digitsAfter(1)
	}
	if p.nextIs(0, "eE") && p.nextIs(1, "+-") {
		p.digitsAfter(2)
	} else if p.nextIs(0, "eE") {
		p.digitsAfter(1)
	}
	text := p.text[start:p.at]
	if p.at > whole {
		f, _ := strconv.ParseFloat(text, 64) // overflow gives infinity, as in Python
		return f, nil
	}
	if n, err := strconv.Atoi(text); err == nil {
		return n, nil
	}
	n, _ := new(big.Int).SetString(text, 10)
	return n, nil
}

func (p *jsonParser) quoted() (string, error) {
	opening := p.at
	p.at++
	var out []byte
	for from := p.at; p.at < len(p.text); {
		switch c := p.text[p.at]; {
		case c == '"':
			p.at++
			if from == opening+1 {
				return p.text[from : p.at-1], nil
			}
			return string(append(out, p.text[from:p.at-1]...)), nil
		case c < ' ':
			return "", p.fail("Invalid control character at", p.at)
		case c == '\\' && p.at+1 < len(p.text):
			var err error
			if out, err = p.escape(append(out, p.text[from:p.at]...)); err != nil {
				return "", err
			}
			from = p.at
		default:
			p.at++
		}
	}
	return "", p.fail("Unterminated string starting at", opening)
}

func (p *jsonParser) escape(out []byte) ([]byte, error) {
	if i := strings.IndexByte(`"\/bfnrt`, p.text[p.at+1]); i >= 0 {
		p.at += 2
		return append(out, "\"\\/\b\f\n\r\t"[i]), nil
	}
	if p.text[p.at+1] != 'u' {
		return nil, p.fail(`Invalid \escape`, p.at)
	}
	r, ok := p.codeUnit()
	if !ok {
		return nil, p.fail(`Invalid \uXXXX escape`, p.at+1)
	}
	p.at += 6
	if low, ok := p.codeUnit(); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
		p.at += 6
		r = utf16.DecodeRune(r, low)
	}
	if r >= 0xdc80 && r <= 0xdcff { // a byte that Python's surrogateescape carried
		return append(out, byte(r-0xdc00)), nil
	}
	return utf8.AppendRune(out, r), nil
}

func (p *jsonParser) codeUnit() (rune, bool) {
	rest := p.text[p.at:]
	if len(rest) < 6 || rest[:2] != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(rest[2:6], 16, 16)
	return rune(n), err == nil
}
