package tests

import (
	"math"
	"slices"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

func isDefined(wanted bool) test {
	return func(_ Context, input Value, args Args) (bool, error) {
		_, undefined := input.(*value.Undefined)
		return undefined != wanted, args.Bind()
	}
}

// ofKind makes a test without arguments. Older releases let it look at an undefined value.
func ofKind(holds func(Value) bool) test {
	return func(c Context, input Value, args Args) (bool, error) {
		if err := py.Defined(input); err != nil && c.Settings().Dialect.TestsRefuseUndefined {
			return false, err
		}
		return holds(input), args.Bind()
	}
}

func ofType(names ...string) test {
	return ofKind(func(v Value) bool { return slices.Contains(names, value.TypeName(v)) })
}

func is(wanted bool) test {
	return ofKind(func(v Value) bool {
		truth, ok := v.(bool)
		return ok && truth == wanted
	})
}

func isMapping(v Value) bool {
	_, isDict := v.(*value.Dict)
	_, isView := v.(value.Mapping)
	return isDict || isView
}

// isSequence holds for whatever has a length and items, dicts and text included.
func isSequence(v Value) bool {
	_, named := v.(py.NamedTuple)
	return named || isMapping(v) || slices.Contains([]string{"str", "Markup", "bytes", "list", "tuple", "range"}, value.TypeName(v))
}

func isCallable(v Value) bool {
	_, callable := v.(py.Callable)
	return callable || py.Defined(v) != nil
}

func isNaN(v Value) bool {
	f, ok := v.(float64)
	return ok && math.IsNaN(f)
}

func isVaultEncrypted(_ Context, input Value, args Args) (bool, error) {
	return value.SecretOf(input) != nil, args.Bind()
}

// sameAs is Python's `is`. Scalars of one type are the same when they are equal, as small ones are in Python.
func sameAs(c Context, input Value, args Args) (bool, error) {
	var other Value
	if err := args.Bind("other", &other); err != nil {
		return false, err
	}
	if err := py.Defined(input, other); err != nil && c.Settings().Dialect.TestsRefuseUndefined {
		return false, err
	}
	switch input.(type) {
	case *value.List, *value.Dict, *value.Undefined:
		return input == other, nil
	}
	return value.TypeName(input) == value.TypeName(other) && value.Equal(input, other), nil
}

func namesPlugin(exists func(Context, string) bool) test {
	return func(c Context, input Value, args Args) (bool, error) {
		name, ok := value.AsString(input)
		return ok && exists(c, name), args.Bind()
	}
}
