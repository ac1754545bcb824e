package debugger

import (
	"fmt"
	"iter"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/py/pyliteral"
)

// The prompt takes the part of Python that looking and mending need: literals, a name followed by attributes,
// subscripts and calls, and sums and tuples of those.

var errSyntax = raised("SyntaxError", "invalid syntax, or more of Python than goplay's debugger has: see help")

// outermost yields the offset of each byte that is outside text and brackets. The outermost brackets count as outside.
func outermost(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		var quote byte
		depth := 0
		for i := 0; i < len(text); i++ {
			visible := false
			switch c := text[i]; {
			case quote != 0 && c == '\\':
				i++
			case quote != 0:
				if c == quote {
					quote = 0
				}
			case c == '\'' || c == '"':
				quote = c
			case c == '(' || c == '[' || c == '{':
				visible = depth == 0
				depth++
			case c == ')' || c == ']' || c == '}':
				depth--
				visible = depth == 0
			default:
				visible = depth == 0
			}
			if visible && !yield(i) {
				return
			}
		}
	}
}

func split(text string, separator byte) []string {
	var parts []string
	start := 0
	for i := range outermost(text) {
		if text[i] == separator {
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

// chain cuts `task.args['x'].get(1)` into its name and what follows that: ".args", "['x']", ".get" and "(1)".
func chain(text string) (name string, trailers []string) {
	text = strings.TrimSpace(text)
	start := 0
	for i := range outermost(text) {
		if i > 0 && strings.IndexByte(".[(", text[i]) >= 0 {
			trailers, start = append(trailers, text[start:i]), i
		}
	}
	trailers = append(trailers, text[start:])
	return trailers[0], trailers[1:]
}

func (s *session) evaluate(text string) (value.Value, error) {
	if literal, ok := pyliteral.Parse(strings.TrimSpace(text)); ok {
		return value.MapLeaves(literal, false, s.trust), nil
	}
	if parts := split(text, ','); len(parts) > 1 {
		items, err := s.evaluateEach(parts)
		return value.Tuple(items), err
	}
	if parts := split(text, '+'); len(parts) > 1 {
		terms, err := s.evaluateEach(parts)
		if err != nil {
			return nil, err
		}
		return s.sum(terms)
	}
	return s.follow(chain(text))
}

// trust lets the text that the user types hold templates.
func (s *session) trust(leaf value.Value) value.Value {
	if text, isText := value.AsString(leaf); isText {
		return value.Trusted(text, diag.Pos{})
	}
	return leaf
}

func (s *session) evaluateEach(texts []string) (values []value.Value, err error) {
	for _, text := range texts {
		v, err := s.evaluate(text)
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

// sum may hold a template only if no part of it came from a host.
func (s *session) sum(terms []value.Value) (value.Value, error) {
	var text string
	var number int
	var items []value.Value
	kind, trusted := value.TypeName(terms[0]), true
	for _, term := range terms {
		if value.TypeName(term) != kind || kind != "str" && kind != "int" && kind != "list" {
			return nil, raised("TypeError", "+ takes text, whole numbers or lists, all of one type")
		}
		n, _ := term.(int)
		text, number, items = text+value.Str(term), number+n, append(items, value.Listed(term)...)
		trusted = trusted && value.Survey(term)&(value.HoldsUnsafe|value.HoldsInertTemplate) == 0
	}
	switch {
	case kind == "int":
		return number, nil
	case kind == "list":
		return value.NewList(items...), nil
	case trusted:
		return s.trust(text), nil
	}
	return value.Unsafe(text), nil
}

func (s *session) follow(name string, trailers []string) (value.Value, error) {
	if !value.IsIdentifier(name) {
		return nil, errSyntax
	}
	v, err := s.named(name)
	for i := 0; i < len(trailers) && err == nil; i++ {
		attribute, isAttribute := strings.CutPrefix(trailers[i], ".")
		switch {
		case isAttribute && i+1 < len(trailers) && trailers[i+1][0] == '(':
			i++
			v, err = s.call(v, attribute, trailers[i])
		case isAttribute:
			v, err = attributeOf(v, attribute)
		default:
			var key value.Value
			if key, err = s.subscript(trailers[i]); err == nil {
				v, err = itemOf(v, key)
			}
		}
	}
	return v, err
}

func (s *session) subscript(trailer string) (value.Value, error) {
	if trailer[0] != '[' || !strings.HasSuffix(trailer, "]") {
		return nil, errSyntax
	}
	key, err := s.evaluate(trailer[1 : len(trailer)-1])
	if kind := value.TypeName(key); err == nil && (kind == "list" || kind == "dict" || kind == "tuple") {
		return nil, raised("TypeError", "a key can't be a "+kind)
	}
	return key, err
}

func (s *session) arguments(trailer string) ([]value.Value, error) {
	inside, closed := strings.CutSuffix(trailer[1:], ")")
	if !closed {
		return nil, errSyntax
	}
	if strings.TrimSpace(inside) == "" {
		return nil, nil
	}
	return s.evaluateEach(split(inside, ','))
}

func attributeOf(v value.Value, name string) (value.Value, error) {
	if o, isObject := v.(*object); isObject && o.attributes.Has(name) {
		return o.attributes.Value(name), nil
	}
	return nil, raised("AttributeError", fmt.Sprintf("'%s' object has no attribute '%s'", value.TypeName(v), strings.TrimSuffix(name, "()")))
}

func (s *session) call(v value.Value, method, trailer string) (value.Value, error) {
	args, err := s.arguments(trailer)
	if err != nil {
		return nil, err
	}
	view, isView := v.(value.Mapping)
	dict, isDict := v.(*value.Dict)
	switch {
	case method == "keys" && isView:
		return value.ListOf(view.Keys()), nil
	case method == "keys" && isDict:
		return value.ListOf(dict.Names()), nil
	case method == "get" && (isView || isDict) && len(args) > 0:
		if item, err := itemOf(v, args[0]); err == nil {
			return item, nil
		}
		return append(args, nil)[1], nil
	}
	return attributeOf(v, method+"()")
}

func itemOf(v, key value.Value) (value.Value, error) {
	var item value.Value
	var found bool
	var err error
	switch v := v.(type) {
	case *value.Dict:
		item, found = v.Find(key)
	case value.Mapping:
		item, found, err = v.Item(value.Str(key))
	case *value.List, value.Tuple:
		items := value.Listed(v)
		at, err := indexInto(items, key)
		if err != nil {
			return nil, err
		}
		return items[at], nil
	default:
		return nil, raised("TypeError", fmt.Sprintf("'%s' object is not subscriptable", value.TypeName(v)))
	}
	if err == nil && !found {
		err = raised("KeyError", key)
	}
	return item, err
}

func indexInto(items []value.Value, key value.Value) (int, error) {
	at, isInt := key.(int)
	if at < 0 {
		at += len(items)
	}
	if !isInt || at < 0 || at >= len(items) {
		return 0, raised("IndexError", "list index out of range")
	}
	return at, nil
}
