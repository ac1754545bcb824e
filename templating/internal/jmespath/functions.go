package jmespath

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

type arguments []value.Value

func (a arguments) items(i int) []value.Value { return value.Listed(a[i]) }
func (a arguments) text(i int) string         { return value.Str(a[i]) }

// function's signature has a word for each parameter, with | between its types. A last word of ... repeats the one before.
type function struct {
	signature string
	run       func(arguments) (value.Value, error)
}

const sortable = "array-number|array-string"

var functions = sync.OnceValue(func() map[string]function {
	infallible := func(signature string, run func(arguments) value.Value) function {
		return function{signature, func(a arguments) (value.Value, error) { return run(a), nil }}
	}
	return map[string]function{
		"abs":         {"number", abs},
		"avg":         {"array-number", average},
		"ceil":        {"number", rounding(math.Ceil)},
		"contains":    {"array|string any", func(a arguments) (value.Value, error) { return py.Contains(a[0], a[1]) }},
		"ends_with":   infallible("string string", func(a arguments) value.Value { return strings.HasSuffix(a.text(0), a.text(1)) }),
		"floor":       {"number", rounding(math.Floor)},
		"join":        infallible("string array-string", func(a arguments) value.Value { return strings.Join(value.Strings(a[1]), a.text(0)) }),
		"keys":        {"object", keys},
		"length":      {"string|array|object", func(a arguments) (value.Value, error) { return py.Len(a[0]) }},
		"map":         {"expref array", mapEach},
		"max":         {sortable, extreme(true)},
		"max_by":      {"array expref", extreme(true)},
		"merge":       infallible("object ...", merge),
		"min":         {sortable, extreme(false)},
		"min_by":      {"array expref", extreme(false)},
		"not_null":    infallible("any ...", notNull),
		"reverse":     {"array|string", func(a arguments) (value.Value, error) { return py.Slice(a[0], nil, nil, -1) }},
		"sort":        {sortable, func(a arguments) (value.Value, error) { return sorted(a, false) }},
		"sort_by":     {"array expref", func(a arguments) (value.Value, error) { return sorted(a, false) }},
		"starts_with": infallible("string string", func(a arguments) value.Value { return strings.HasPrefix(a.text(0), a.text(1)) }),
		"sum":         {"array-number", sum},
		"to_array":    infallible("any", toArray),
		"to_number":   infallible("any", toNumber),
		"to_string":   {"any", toString},
		"type":        infallible("any", func(a arguments) value.Value { return typeOf(a[0]) }),
		"values":      {"object", func(a arguments) (value.Value, error) { return valuesOf(a[0]) }},
	}
})

func typeOf(v value.Value) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case int, *big.Int, float64:
		return "number"
	case string, value.Unsafe, *value.Literal, value.Markup:
		return "string"
	case *value.List:
		return "array"
	case *value.Dict:
		return "object"
	case query:
		return "expref"
	}
	return "unknown"
}

func hasType(v value.Value, choices string) bool {
	for wanted := range strings.SplitSeq(choices, "|") {
		outer, inner, ofItems := strings.Cut(wanted, "-")
		isOther := func(item value.Value) bool { return typeOf(item) != inner }
		if wanted == "any" || outer == typeOf(v) && (!ofItems || !slices.ContainsFunc(value.Listed(v), isOther)) {
			return true
		}
	}
	return false
}

func call(name string, parts []query) query {
	f, known := functions()[name]
	signature, variadic := strings.CutSuffix(f.signature, " ...")
	types := strings.Fields(signature)
	return func(v value.Value) (value.Value, error) {
		given, err := evaluateAll(parts, v)
		switch {
		case err != nil:
			return nil, err
		case !known:
			return nil, fmt.Errorf("Unknown function: %s()", name)
		case len(given) < len(types) || len(given) > len(types) && !variadic:
			return nil, fmt.Errorf("Expected %d arguments for function %s(), received %d", len(types), name, len(given))
		}
		for i, argument := range given {
			if wanted := types[min(i, len(types)-1)]; !hasType(argument, wanted) {
				return nil, fmt.Errorf(`In function %s(), invalid type for value: %s, expected one of: %s, received: "%s"`,
					name, value.Str(argument), value.Repr(value.ListOf(strings.Split(wanted, "|"))), typeOf(argument))
			}
		}
		return f.run(given)
	}
}

func abs(a arguments) (value.Value, error) {
	if f, _ := py.AsFloat(a[0]); math.Signbit(f) {
		return py.Neg(a[0])
	}
	return a[0], nil
}

func rounding(toward func(float64) float64) func(arguments) (value.Value, error) {
	return func(a arguments) (value.Value, error) {
		if f, ok := a[0].(float64); ok {
			return py.ToInt(toward(f))
		}
		return a[0], nil
	}
}

func sum(a arguments) (total value.Value, err error) {
	total = 0
	for _, item := range a.items(0) {
		if total, err = py.Add(total, item); err != nil {
			return nil, err
		}
	}
	return total, nil
}

func average(a arguments) (value.Value, error) {
	total, err := sum(a)
	if err != nil || len(a.items(0)) == 0 {
		return nil, err
	}
	return py.Div(total, len(a.items(0)))
}

func keys(a arguments) (value.Value, error) {
	names, err := py.Iterate(a[0])
	return value.NewList(names...), err
}

func mapEach(a arguments) (value.Value, error) {
	each, _ := a[0].(query)
	results, err := applyToEach(each, a.items(1))
	return value.NewList(results...), err
}

// sorted orders the first argument, by the second if there is one.
func sorted(a arguments, descending bool) (*value.List, error) {
	key := query(current)
	if by, ok := a[len(a)-1].(query); ok {
		key = by
	}
	items := slices.Clone(a.items(0))
	sortKeys, err := applyToEach(key, items)
	if err == nil && !hasType(value.NewList(sortKeys...), sortable) {
		err = errors.New("invalid type for value: the keys to order by must be all numbers or all strings")
	}
	if err != nil {
		return nil, err
	}
	return value.NewList(items...), py.Sort(items, key, descending)
}

func extreme(greatest bool) func(arguments) (value.Value, error) {
	return func(a arguments) (value.Value, error) {
		ordered, err := sorted(a, greatest)
		if err != nil {
			return nil, err
		}
		return index(0)(ordered)
	}
}

func merge(a arguments) value.Value {
	merged := value.NewDict(0)
	for _, argument := range a {
		d, _ := argument.(*value.Dict)
		merged.Update(d)
	}
	return merged
}

func notNull(a arguments) value.Value {
	if i := slices.IndexFunc(a, func(v value.Value) bool { return v != nil }); i >= 0 {
		return a[i]
	}
	return nil
}

func toArray(a arguments) value.Value {
	if typeOf(a[0]) == "array" {
		return a[0]
	}
	return value.NewList(a[0])
}

func toNumber(a arguments) value.Value {
	if typeOf(a[0]) == "number" {
		return a[0]
	} else if typeOf(a[0]) != "string" {
		return nil
	}
	if n, err := py.ToInt(a[0]); err == nil {
		return n
	} else if f, err := py.ToFloat(a[0]); err == nil {
		return f
	}
	return nil
}

func toString(a arguments) (value.Value, error) {
	if typeOf(a[0]) == "string" {
		return a[0], nil
	}
	return value.JSON(a[0], value.JSONOptions{ASCII: true, ItemSeparator: ",", KeySeparator: ":"})
}
