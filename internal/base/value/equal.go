package value

import (
	"math"
	"math/big"
	"reflect"
	"slices"
)

// Equal is Python's == on plain data.
func Equal(a, b Value) bool {
	if x, ok := AsString(a); ok {
		y, ok := AsString(b)
		return ok && x == y
	}
	switch x := a.(type) {
	case int:
		if y, ok := b.(int); ok {
			return x == y
		}
	case bool:
		if y, ok := b.(bool); ok {
			return x == y
		}
	case *List:
		y, ok := b.(*List)
		return ok && slices.EqualFunc(x.Items, y.Items, Equal)
	case Tuple:
		y, ok := b.(Tuple)
		return ok && slices.EqualFunc(x, y, Equal)
	case *Dict:
		y, ok := b.(*Dict)
		return ok && equalDicts(x, y)
	case DateTime:
		y, ok := b.(DateTime)
		return ok && x.Zoned == y.Zoned && x.Equal(y.Time)
	}
	if isNumber(a) && isNumber(b) {
		x, y := exactNumber(a), exactNumber(b)
		return x != nil && y != nil && x.Cmp(y) == 0
	}
	return (a == nil || reflect.TypeOf(a).Comparable()) && a == b
}

func isNumber(v Value) bool {
	switch v.(type) {
	case bool, int, *big.Int, float64:
		return true
	}
	return false
}

func equalDicts(a, b *Dict) bool {
	if a.Len() != b.Len() {
		return false
	}
	for key, x := range a.All() {
		if y, ok := b.Find(key); !ok || !Equal(x, y) {
			return false
		}
	}
	return true
}

func exactNumber(v Value) *big.Float {
	switch v := v.(type) {
	case bool:
		return exactNumber(identity(v))
	case int:
		return new(big.Float).SetInt64(int64(v))
	case *big.Int:
		return new(big.Float).SetInt(v)
	case float64:
		if !math.IsNaN(v) {
			return big.NewFloat(v)
		}
	}
	return nil
}
