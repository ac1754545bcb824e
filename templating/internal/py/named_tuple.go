package py

import (
	"slices"
	"strings"

	"goplay/internal/base/value"
)

// NamedTuple is a tuple whose items are attributes too, such as a struct_time.
type NamedTuple struct {
	kind  *tupleType
	items value.Tuple
}

type tupleType struct {
	module, name string
	// fields names the items, and unset further attributes that are None. Spaces part the names.
	fields, unset string
}

// TypeName implements value.Object.
func (n NamedTuple) TypeName() string { return n.kind.name }

// unnamed returns v, but a NamedTuple as the tuple that it is in all but its attributes and its text.
func unnamed(v value.Value) value.Value {
	if n, ok := v.(NamedTuple); ok {
		return n.items
	}
	return v
}

func (n NamedTuple) String() string {
	parts := strings.Fields(n.kind.fields)
	for i, item := range n.items {
		parts[i] += "=" + value.Repr(item)
	}
	return n.kind.module + "." + n.kind.name + "(" + strings.Join(parts, ", ") + ")"
}

// Attribute implements HasAttributes.
func (n NamedTuple) Attribute(name string) (value.Value, bool) {
	if at := slices.Index(strings.Fields(n.kind.fields), name); at >= 0 {
		return n.items[at], true
	}
	if slices.Contains(strings.Fields(n.kind.unset), name) {
		return nil, true
	}
	return Attribute(n.items, name)
}
