package tests

import (
	"cmp"
	"slices"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

// binary makes a test with one argument.
func binary(name string, holds func(input, other Value) (bool, error)) test {
	return func(_ Context, input Value, args Args) (bool, error) {
		var other Value
		if err := args.Bind(name, &other); err != nil {
			return false, err
		}
		return holds(input, other)
	}
}

func comparison(operator string) test {
	return binary("b", func(a, b Value) (bool, error) { return py.Compare(operator, a, b) })
}

func isIn() test {
	return binary("seq", func(item, container Value) (bool, error) { return py.Contains(container, item) })
}

func divisibleBy() test {
	return binary("num", func(n, divisor Value) (bool, error) { return leaves(n, divisor, 0) })
}

func hasParity(remainder int) test {
	return func(_ Context, input Value, args Args) (bool, error) {
		if err := args.Bind(); err != nil {
			return false, err
		}
		return leaves(input, 2, remainder)
	}
}

func leaves(n, divisor Value, remainder int) (bool, error) {
	left, err := py.Mod(n, divisor)
	return err == nil && value.Equal(left, remainder), err
}

func hasCase(method string) test {
	return func(_ Context, input Value, args Args) (bool, error) {
		holds, err := py.CallMethod(value.Str(input), method, args)
		return value.Truthy(holds), err
	}
}

// quantifier makes `any`, which one true item decides, and `all`, which one false item does.
func quantifier(decisive bool) test {
	return func(_ Context, input Value, args Args) (bool, error) {
		items, err := py.Iterate(input)
		if err = cmp.Or(args.Bind(), err); err != nil {
			return false, err
		}
		for _, item := range items {
			if truth, err := py.Truth(item); err != nil || truth == decisive {
				return decisive, err
			}
		}
		return !decisive, nil
	}
}

func hasTruth(wanted bool) test {
	return func(_ Context, input Value, args Args) (bool, error) {
		convert := false
		if err := args.Bind("convert_bool?", &convert); err != nil {
			return false, err
		}
		if _, isText := value.AsString(input); isText && convert {
			if truth, ok := value.AsBool(input); ok {
				input = truth
			}
		}
		truth, err := py.Truth(input)
		return truth == wanted, err
	}
}

// inclusion makes subset, and superset when the input is the whole.
func inclusion(inputIsWhole bool) test {
	return binary("b", func(part, whole Value) (bool, error) {
		if inputIsWhole {
			part, whole = whole, part
		}
		wanted, wantedErr := py.Iterate(part)
		present, err := py.Iterate(whole)
		both := slices.Concat(wanted, present)
		if err = cmp.Or(wantedErr, err, py.Defined(both...), py.Hashable(value.Tuple(both))); err != nil {
			return false, err
		}
		set := value.NewDict(len(present))
		for _, item := range present {
			set.Put(item, nil)
		}
		return !slices.ContainsFunc(wanted, func(item Value) bool {
			_, found := set.Find(item)
			return !found
		}), nil
	})
}
