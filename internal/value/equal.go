package value

import (
	"math"
	"math/big"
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
	if x, y := exactNumber(a), exactNumber(b); x != nil || y != nil {
		return x != nil && y != nil && x.Cmp(y) == 0
	}
	return a == b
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
