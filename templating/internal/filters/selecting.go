package filters

import (
	"errors"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

// selector reads what an `attribute` argument names from an item: "a.b.0", or an index. Without one it is the item.
type selector struct {
	path          []Value
	otherwise     Value // stands in for anything undefined, unless nil
	caseSensitive bool
}

func newSelector(attribute, otherwise Value, caseSensitive bool) selector {
	s := selector{otherwise: otherwise, caseSensitive: caseSensitive}
	if text, ok := value.AsString(attribute); ok {
		for part := range strings.SplitSeq(text, ".") {
			var key Value = part
			if part != "" && '0' <= part[0] && part[0] <= '9' {
				if index, err := strconv.Atoi(part); err == nil {
					key = index
				}
			}
			s.path = append(s.path, key)
		}
	} else if attribute != nil {
		s.path = []Value{attribute}
	}
	return s
}

func (s selector) of(item Value) (Value, error) {
	item, err := follow(item, s.path)
	if _, undefined := item.(*value.Undefined); undefined && s.otherwise != nil {
		item = s.otherwise
	}
	if text, ok := value.AsString(item); ok && !s.caseSensitive {
		return py.Lower(text), nil
	}
	return item, err
}

// each selects from every item. Don't change the result.
func (s selector) each(items []Value) ([]Value, error) {
	if s.path == nil && s.caseSensitive {
		return items, nil
	}
	return mapItems(items, s.of)
}

func mapItems(items []Value, change func(Value) (Value, error)) (changed []Value, err error) {
	changed = make([]Value, len(items))
	for i, item := range items {
		if changed[i], err = change(item); err != nil {
			return nil, err
		}
	}
	return changed, nil
}

// itemsIfAny is py.Iterate, except that anything false is empty.
func itemsIfAny(input Value) ([]Value, error) {
	if truth, err := py.Truth(input); !truth {
		return nil, err
	}
	return py.Iterate(input)
}

// delegated splits a call such as map('replace', 'a', 'b') into the name, and the arguments that go to it.
func delegated(positional []Value, keywords []py.Keyword) (Args, error) {
	name, err := py.Str(positional[0])
	return Args{Name: name, Positional: positional[1:], Keywords: keywords}, err
}

func mapEach(c Context, input Value, args Args) (Value, error) {
	items, err := itemsIfAny(input)
	if len(items) == 0 {
		return value.NewList(), err
	}
	if len(args.Positional) > 0 {
		inner, err := delegated(args.Positional, args.Keywords)
		if err == nil {
			items, err = mapItems(items, func(item Value) (Value, error) { return c.CallFilter(inner.Name, item, inner) })
		}
		return value.NewList(items...), err
	}
	if _, ok := args.Keyword("attribute"); !ok {
		return nil, errors.New("map requires a filter argument")
	}
	var attribute, otherwise Value
	if err := args.Bind("attribute", &attribute, "default?", &otherwise); err != nil {
		return nil, err
	}
	items, err = mapItems(items, newSelector(attribute, otherwise, true).of)
	return value.NewList(items...), err
}

// choose makes select, reject, selectattr and rejectattr.
func choose(keepWhen, byAttribute bool) filter {
	return func(c Context, input Value, args Args) (Value, error) {
		items, err := itemsIfAny(input)
		if len(items) == 0 {
			return value.NewList(), err
		}
		subject, rest := selector{caseSensitive: true}, args.Positional
		if byAttribute {
			if len(rest) == 0 {
				return nil, errors.New("Missing parameter for attribute name")
			}
			subject, rest = newSelector(rest[0], nil, true), rest[1:]
		}
		test := py.Truth
		if len(rest) > 0 {
			inner, err := delegated(rest, args.Keywords)
			if err != nil {
				return nil, err
			}
			test = func(v Value) (bool, error) { return c.CallTest(inner.Name, v, inner) }
		}
		var kept []Value
		for _, item := range items {
			v, err := subject.of(item)
			if err != nil {
				return nil, err
			}
			if passed, err := test(v); err != nil {
				return nil, err
			} else if passed == keepWhen {
				kept = append(kept, item)
			}
		}
		return value.NewList(kept...), nil
	}
}
