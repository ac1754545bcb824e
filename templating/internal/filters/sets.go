package filters

import (
	"cmp"
	"fmt"
	"slices"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

// members is a set that also takes lists and dicts, which it finds by scanning.
type members struct {
	hashed  value.Dict
	scanned []Value
}

func membersOf(items []Value) *members {
	m := &members{}
	for _, item := range items {
		m.add(item)
	}
	return m
}

func (m *members) has(item Value) bool {
	if py.Hashable(item) == nil {
		_, found := m.hashed.Find(item)
		return found
	}
	return slices.ContainsFunc(m.scanned, func(other Value) bool { return value.Equal(item, other) })
}

// add reports whether the item is new.
func (m *members) add(item Value) bool {
	switch {
	case m.has(item):
		return false
	case py.Hashable(item) == nil:
		m.hashed.Put(item, nil)
	default:
		m.scanned = append(m.scanned, item)
	}
	return true
}

func unique(_ Context, input Value, args Args) (Value, error) {
	var caseSensitive, attribute Value
	items, err := bindItems(input, args, "case_sensitive?", &caseSensitive, "attribute?", &attribute)
	if err != nil {
		return nil, err
	}
	keys, err := newSelector(attribute, nil, value.Truthy(caseSensitive)).each(items)
	if err = cmp.Or(err, py.Defined(keys...)); err != nil {
		return nil, err
	}
	if unhashable := py.Hashable(value.Tuple(keys)); unhashable != nil {
		if caseSensitive == false || value.Truthy(attribute) {
			return nil, fmt.Errorf("Jinja2's unique filter failed and we cannot fall back to Ansible's version as it "+
				"does not support the parameters supplied: %w", unhashable)
		}
		keys = items // beside lists or dicts, Ansible tells case apart
	}
	var seen members
	var kept []Value
	for i, key := range keys {
		if seen.add(key) {
			kept = append(kept, items[i])
		}
	}
	return value.NewList(kept...), nil
}

// setOperation says which items stay, and how Python orders the result for integers.
type setOperation struct {
	keeps    func(inFirst, inSecond bool) bool
	integers func(a, b *intSet) *intSet
}

func union() setOperation {
	return setOperation{func(_, _ bool) bool { return true }, (*intSet).union}
}

func intersection() setOperation {
	return setOperation{func(a, b bool) bool { return a && b }, (*intSet).intersection}
}

func difference() setOperation {
	return setOperation{func(a, b bool) bool { return a && !b }, (*intSet).difference}
}

func symmetricDifference() setOperation {
	return setOperation{func(a, b bool) bool { return a != b }, (*intSet).symmetricDifference}
}

// onSets makes a set filter. Its result is in order of first appearance, unless Python's own order is predictable.
func onSets(describe func() setOperation) filter {
	operation := describe()
	return func(c Context, input Value, args Args) (Value, error) {
		var other Value
		a, err := bindItems(input, args, "b", &other)
		if err != nil || len(a) == 0 && !operation.keeps(false, true) {
			return value.NewList(), err
		}
		b, err := py.Iterate(other)
		both := slices.Concat(a, b)
		if err = cmp.Or(err, py.Defined(both...)); err != nil {
			return nil, err
		}
		if x, y := intSetOf(a), intSetOf(b); x != nil && y != nil && c.Settings().Dialect.HashedSetFilters {
			return value.ListOf(operation.integers(x, y).items()), nil
		}
		inFirst, inSecond := membersOf(a), membersOf(b)
		var seen members
		return value.NewList(slices.DeleteFunc(both, func(item Value) bool {
			return !operation.keeps(inFirst.has(item), inSecond.has(item)) || !seen.add(item)
		})...), nil
	}
}
