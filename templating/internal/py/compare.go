package py

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"

	"goplay/internal/base/value"
)

// Equal is Python's ==, which fails on an undefined value.
func Equal(a, b value.Value) (bool, error) {
	switch x := a.(type) {
	case int:
		if y, ok := b.(int); ok {
			return x == y, nil
		}
	case *value.List:
		if y, ok := b.(*value.List); ok {
			return equalItems(x.Items, y.Items)
		}
	case value.Tuple:
		if y, ok := unnamed(b).(value.Tuple); ok {
			return equalItems(x, y)
		}
	case NamedTuple:
		return Equal(x.items, b)
	case DayTime:
		if y, ok := b.(DayTime); ok {
			return value.Equal(x.at, y.at), nil
		}
	case TimeZone:
		if y, ok := b.(TimeZone); ok {
			return x.offset() == y.offset(), nil
		}
	case *value.Dict, value.Mapping:
		return equalDicts(a, b)
	case View:
		if y, ok := asSet(b); ok && x.Kind != "dict_values" && len(x.Items) == len(y.Items) {
			return subset(x, y)
		}
		return false, Defined(b)
	case Range:
		if y, ok := b.(Range); ok {
			n := x.Len()
			return n == y.Len() && (n == 0 || x.Start == y.Start && (n == 1 || x.Step == y.Step)), nil
		}
	case *value.Undefined:
		if x != Blank {
			return false, &UndefinedError{x}
		}
	}
	if u, ok := b.(*value.Undefined); ok && u != Blank {
		return false, &UndefinedError{u}
	}
	return value.Equal(a, b), nil
}

func equalItems(a, b []value.Value) (bool, error) {
	if len(a) != len(b) {
		return false, nil
	}
	for i := range a {
		if same, err := Equal(a[i], b[i]); !same {
			return false, err
		}
	}
	return true, nil
}

func equalDicts(a, b value.Value) (bool, error) {
	y, ok, err := AsDict(b)
	if !ok || err != nil {
		return false, cmp.Or(err, Defined(b))
	}
	x, _, err := AsDict(a)
	if err != nil || x.Len() != y.Len() {
		return false, err
	}
	for key, item := range x.All() {
		other, found := y.Find(key)
		if !found {
			return false, nil
		}
		if same, err := Equal(item, other); !same {
			return false, err
		}
	}
	return true, nil
}

func subset(a, b View) (bool, error) {
	for _, item := range a.Items {
		if at, err := indexOf(b.Items, item); at < 0 || err != nil {
			return false, err
		}
	}
	return true, nil
}

// unordered is the order of a NaN, and of sets of which neither holds the other.
const unordered = 2

// Compare applies one of == != < <= > >=.
func Compare(op string, a, b value.Value) (bool, error) {
	if op == "==" || op == "!=" {
		same, err := Equal(a, b)
		return err == nil && same == (op == "=="), err
	}
	sign, err := order(op, a, b)
	if err != nil || sign == unordered {
		return false, err
	}
	if sign == 0 {
		return len(op) == 2, nil
	}
	return (sign < 0) == (op[0] == '<'), nil
}

// Less is Python's <.
func Less(a, b value.Value) (bool, error) { return Compare("<", a, b) }

func order(op string, a, b value.Value) (int, error) {
	if x, ok := value.AsString(a); ok {
		if y, ok := value.AsString(b); ok {
			return strings.Compare(x, y), nil
		}
	}
	if sign, ok := orderNumbers(a, b); ok {
		return sign, nil
	}
	if x, ok := asSet(a); ok {
		if y, ok := asSet(b); ok {
			return orderSets(x, y)
		}
	}
	a, b = unnamed(a), unnamed(b)
	if value.TypeName(a) == value.TypeName(b) {
		switch x := a.(type) {
		case *value.List, value.Tuple:
			return orderItems(op, value.Listed(x), value.Listed(b))
		case value.Bytes:
			return cmp.Compare(x, b.(value.Bytes)), nil
		case value.Date:
			return x.Compare(b.(value.Date).Time), nil
		case value.DateTime:
			if x.Zoned != b.(value.DateTime).Zoned {
				return 0, TypeErrorf("can't compare offset-naive and offset-aware datetimes")
			}
			return x.Compare(b.(value.DateTime).Time), nil
		case DayTime:
			return order(op, x.at, b.(DayTime).at)
		case TimeDelta:
			return x.micros().Cmp(b.(TimeDelta).micros()), nil
		}
	}
	if err := Defined(a, b); err != nil {
		return 0, err
	}
	return 0, TypeErrorf("'%s' not supported between instances of '%s' and '%s'", op, value.TypeName(a), value.TypeName(b))
}

func orderNumbers(a, b value.Value) (sign int, ok bool) {
	if x, ok := AsInt(a); ok {
		if y, ok := AsInt(b); ok {
			return cmp.Compare(x, y), true
		}
	}
	x, isNumber := AsFloat(a)
	y, ok := AsFloat(b)
	switch {
	case !ok || !isNumber:
		return 0, false
	case math.IsNaN(x) || math.IsNaN(y):
		return unordered, true
	case x != y:
		return cmp.Compare(x, y), true
	}
	// Different integers can round to one float.
	exact := func(v value.Value, f float64) *big.Float {
		if n, ok := AsBig(v); ok {
			return new(big.Float).SetInt(n)
		}
		return big.NewFloat(f)
	}
	return exact(a, x).Cmp(exact(b, y)), true
}

func orderSets(a, b View) (int, error) {
	sign := cmp.Compare(len(a.Items), len(b.Items))
	if sign > 0 {
		a, b = b, a
	}
	if within, err := subset(a, b); !within {
		return unordered, err
	}
	return sign, nil
}

func orderItems(op string, a, b []value.Value) (int, error) {
	for i := range min(len(a), len(b)) {
		if same, err := Equal(a[i], b[i]); err != nil {
			return 0, err
		} else if !same {
			return order(op, a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b)), nil
}

// Sort orders items in place, and keeps equal ones in their order. The key may be nil.
func Sort(items []value.Value, key func(value.Value) (value.Value, error), reverse bool) (err error) {
	type keyed struct{ key, item value.Value }
	pairs := make([]keyed, len(items))
	for i, item := range items {
		pairs[i] = keyed{item, item}
		if key != nil {
			if pairs[i].key, err = key(item); err != nil {
				return err
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b keyed) int {
		if reverse {
			a, b = b, a
		}
		sign, failure := order("<", a.key, b.key)
		if err == nil {
			err = failure
		}
		return sign % unordered
	})
	for i := range pairs {
		items[i] = pairs[i].item
	}
	return err
}
