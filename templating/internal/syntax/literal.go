package syntax

import (
	"strings"

	"goplay/internal/value"
	"goplay/templating/internal/py"
)

// Python's parser gives up at this depth of brackets.
const maxLiteralNesting = 200

// literalReader reads Python's notation for data. After the first fault it reads nothing more.
type literalReader struct {
	lexer
	json, broken bool
	depth        int
}

// ReadLiteral is Python's ast.literal_eval, with a set read as a list. With json it takes true, false and null too.
func ReadLiteral(source string, json bool) (v value.Value, ok bool) {
	r := literalReader{lexer: lexer{source: Normalize(source)}, json: json}
	if r.skipLines(); r.holds(r.at-1, " \t") || strings.Contains(source, "\x00") {
		return nil, false
	}
	if v = r.item(); r.take(",") {
		items := value.Tuple{v}
		for more := true; more && r.at < len(r.source) && r.source[r.at] != '\n'; more = r.take(",") {
			items = append(items, r.item())
		}
		v = items
	}
	r.skipLines()
	return v, !r.broken && r.at == len(r.source)
}

func (r *literalReader) fail() value.Value {
	r.broken, r.at = true, len(r.source)
	return nil
}

// skip steps over space and comments. A line ends only outside brackets.
func (r *literalReader) skip() {
	for {
		if r.holds(r.at, " \t\f") || r.depth > 0 && r.holds(r.at, "\n") {
			r.at++
		} else if r.holds(r.at, "#") {
			r.at = r.lineEnd()
		} else if !r.accept("\\\n") {
			return
		}
	}
}

func (r *literalReader) skipLines() {
	r.depth++
	r.skip()
	r.depth--
}

func (r *literalReader) take(mark string) bool {
	r.skip()
	found := r.accept(mark)
	r.skip()
	return found
}

func (r *literalReader) item() value.Value {
	switch r.skip(); {
	case r.holds(r.at, openBrackets):
		return r.container()
	case r.holds(r.at, "+-."+decimalDigits):
		return r.signedNumber()
	case r.stringPrefix() >= 0:
		return r.strings()
	}
	rest := strings.TrimLeftFunc(r.source[r.at:], py.IsNamePart)
	word := r.source[r.at : len(r.source)-len(rest)]
	r.at += len(word)
	switch {
	case word == "True" || r.json && word == "true":
		return true
	case word == "False" || r.json && word == "false":
		return false
	case word == "None" || r.json && word == "null":
		return nil
	case word == "set" && r.take("(") && r.take(")"):
		return value.NewList()
	}
	return r.fail()
}

func (r *literalReader) container() value.Value {
	which := strings.IndexByte(openBrackets, r.source[r.at])
	closing := closeBrackets[which : which+1]
	if r.at, r.depth = r.at+1, r.depth+1; r.depth > maxLiteralNesting {
		return r.fail()
	}
	var items, values []value.Value
	comma := true
	for r.skip(); !r.accept(closing); comma = r.take(",") {
		if !comma {
			return r.fail()
		}
		if items = append(items, r.item()); closing == "}" && r.take(":") {
			values = append(values, r.item())
		}
	}
	r.depth--
	switch {
	case closing == "]":
		return value.NewList(items...)
	case closing == "}":
		return r.dictOrSet(items, values)
	case len(items) == 1 && !comma:
		return items[0]
	}
	return value.Tuple(items)
}

func (r *literalReader) dictOrSet(keys, values []value.Value) value.Value {
	if len(values) != 0 && len(values) != len(keys) || py.Hashable(value.Tuple(keys)) != nil {
		return r.fail()
	}
	isSet := len(values) < len(keys)
	if isSet {
		values = keys
	}
	d := value.NewDict(len(keys))
	for i, key := range keys {
		d.Put(key, values[i])
	}
	if isSet {
		members, _ := py.Iterate(d)
		return value.NewList(members...)
	}
	return d
}

func (r *literalReader) signedNumber() value.Value {
	negative := r.take("-")
	_ = negative || r.take("+")
	start := r.at
	for r.holds(r.at, decimalDigits+"._abcdefoxABCDEFOX") || r.holds(r.at, "+-") && r.holds(r.at-1, "eE") {
		r.at++
	}
	word := r.source[start:r.at]
	n, err := py.ParseInt(word, 0)
	if err != nil && strings.ContainsAny(word, ".eE") {
		n, err = py.ToFloat(word)
	}
	if err == nil && negative {
		n, err = py.Neg(n)
	}
	if err != nil {
		return r.fail()
	}
	return n
}

// stringPrefix returns how many letters stand before the quote of the string that is next, or -1.
func (r *literalReader) stringPrefix() int {
	for _, prefix := range [...]string{"", "u", "b", "r", "br", "rb"} {
		if end := r.at + len(prefix); r.holds(end, `'"`) && strings.EqualFold(r.source[r.at:end], prefix) {
			return len(prefix)
		}
	}
	return -1
}

// strings reads adjacent strings as one.
func (r *literalReader) strings() value.Value {
	joined, binary := "", false
	for size, first := r.stringPrefix(), true; size >= 0; size, first = r.stringPrefix(), false {
		prefix := strings.ToLower(r.source[r.at : r.at+size])
		if !first && binary != strings.Contains(prefix, "b") {
			return r.fail()
		}
		binary = strings.Contains(prefix, "b")
		r.at += size
		content, ok := r.betweenQuotes()
		if ok && !strings.Contains(prefix, "r") {
			content, ok = Unescape(content, binary)
		}
		if !ok {
			return r.fail()
		}
		joined += content
		r.skip()
	}
	if binary {
		return value.Bytes(joined)
	}
	return joined
}

func (r *literalReader) betweenQuotes() (content string, ok bool) {
	quote := r.source[r.at : r.at+1]
	if r.holds(r.at+1, quote) && r.holds(r.at+2, quote) {
		quote = r.source[r.at : r.at+3]
	}
	r.at += len(quote)
	for start := r.at; r.at < len(r.source) && (len(quote) > 1 || r.source[r.at] != '\n'); r.at++ {
		if end := r.at; r.accept(quote) {
			return r.source[start:end], true
		} else if r.source[r.at] == '\\' {
			r.at++
		}
	}
	return "", false
}
