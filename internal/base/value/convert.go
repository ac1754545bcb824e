package value

import (
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"
)

// From turns Go's common slices, maps and integers into Values. A Value is returned as it is.
func From(v any) Value {
	switch v := v.(type) {
	case int64:
		return int(v)
	case int32:
		return int(v)
	case uint32:
		return int(v)
	case uint64:
		if v > math.MaxInt {
			return new(big.Int).SetUint64(v)
		}
		return int(v)
	case []string:
		return ListOf(v)
	case []int:
		return ListOf(v)
	case []*Dict:
		return ListOf(v)
	case []any:
		return ListOf(v)
	case map[string]any:
		return sortedDict(v)
	case map[string]string:
		return sortedDict(v)
	}
	return v
}

// ListOf makes a list of items, each passed through From.
func ListOf[T any](items []T) *List {
	list := &List{Items: make([]Value, len(items))}
	for i, item := range items {
		list.Items[i] = From(item)
	}
	return list
}

func sortedDict[T any](m map[string]T) *Dict {
	d := NewDict(len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		d.Set(key, m[key])
	}
	return d
}

// Listed returns a list's items, nothing for nil, and any other value as the only item.
func Listed(v Value) []Value {
	if items, ok := AsItems(v); ok || v == nil {
		return items
	}
	return []Value{v}
}

// Strings returns Listed(v) as text.
func Strings(v Value) []string {
	items := Listed(v)
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = Str(item)
	}
	return texts
}

// AsBool reads the spellings that Ansible takes for a boolean: yes, on, 1, t and so on, in any case.
func AsBool(v Value) (result, ok bool) {
	if text, isText := AsString(v); isText {
		switch strings.ToLower(strings.TrimSpace(text)) {
		case "y", "yes", "on", "1", "true", "t":
			return true, true
		case "n", "no", "off", "0", "false", "f":
			return false, true
		}
		return false, false
	}
	switch v {
	case true, 1, 1.0:
		return true, true
	case false, 0, 0.0:
		return false, true
	}
	return false, false
}

// Truthy is Python's bool(v).
func Truthy(v Value) bool {
	switch v := v.(type) {
	case nil, *Undefined:
		return false
	case bool:
		return v
	case int:
		return v != 0
	case float64:
		return v != 0
	case string:
		return v != ""
	case Unsafe:
		return v != ""
	case *Literal:
		return v.Text != ""
	case Markup:
		return v != ""
	case Bytes:
		return v != ""
	case *List:
		return len(v.Items) > 0
	case Tuple:
		return len(v) > 0
	case *Dict:
		return v.Len() > 0
	case Mapping:
		return len(v.Keys()) > 0
	}
	return true
}
