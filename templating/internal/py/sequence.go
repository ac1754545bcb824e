package py

import (
	"math/big"
	"slices"
	"strings"

	"goplay/internal/base/value"
)

// IsIterable reports whether Iterate takes v.
func IsIterable(v value.Value) bool {
	switch v.(type) {
	case string, value.Unsafe, *value.Literal, value.Markup, value.Bytes,
		*value.List, value.Tuple, *value.Dict, value.Mapping, Range, View, NamedTuple:
		return true
	}
	return v == Blank
}

// Iterate returns what a loop over v would see. Don't change the result.
func Iterate(v value.Value) ([]value.Value, error) {
	switch v := v.(type) {
	case *value.List:
		return v.Items, nil
	case value.Tuple:
		return v, nil
	case NamedTuple:
		return v.items, nil
	case View:
		return v.Items, nil
	case *value.Dict:
		return generate(v.Len(), func(i int) value.Value { key, _ := v.At(i); return key })
	case value.Mapping:
		return value.ListOf(v.Keys()).Items, nil
	case Range:
		return generate(v.Len(), func(i int) value.Value { return v.At(i) })
	case value.Bytes:
		return generate(len(v), func(i int) value.Value { return int(v[i]) })
	}
	if text, ok := value.AsString(v); ok {
		if err := CheckItems(len(text)); err != nil {
			return nil, err
		}
		return value.ListOf(characters(text)).Items, nil
	}
	if v == Blank {
		return nil, nil
	}
	return nil, wrongType(v, "'%s' object is not iterable")
}

func generate(count int, item func(int) value.Value) ([]value.Value, error) {
	if err := CheckItems(count); err != nil {
		return nil, err
	}
	items := make([]value.Value, count)
	for i := range items {
		items[i] = item(i)
	}
	return items, nil
}

// characters splits text, and keeps each byte that isn't UTF-8 as a character of its own.
func characters(text string) []string { return strings.Split(text, "") }

// Len is Python's len(v).
func Len(v value.Value) (int, error) {
	if text, ok := value.AsString(v); ok {
		return indexCharacters(text).length, nil
	}
	switch v := v.(type) {
	case *value.List:
		return len(v.Items), nil
	case *value.Dict:
		return v.Len(), nil
	case value.Tuple:
		return len(v), nil
	case NamedTuple:
		return len(v.items), nil
	case value.Bytes:
		return len(v), nil
	case View:
		return len(v.Items), nil
	case Range:
		return v.Len(), nil
	case value.Mapping:
		return len(v.Keys()), nil
	}
	if v == Blank {
		return 0, nil
	}
	return 0, wrongType(v, "object of type '%s' has no len()")
}

// Truth is Python's bool(v), which fails on an undefined value.
func Truth(v value.Value) (bool, error) {
	switch v := v.(type) {
	case bool:
		return v, nil
	case *value.Undefined:
		if v != Blank {
			return false, &UndefinedError{v}
		}
	case View:
		return len(v.Items) > 0, nil
	case Range:
		return v.Len() > 0, nil
	case TimeDelta:
		return v != TimeDelta{}, nil
	}
	return value.Truthy(v), nil
}

// Str is Python's str(v), which fails on an undefined value.
func Str(v value.Value) (string, error) {
	switch v := v.(type) {
	case string:
		return v, nil
	case *value.Undefined:
		if v == Blank {
			return "", nil
		}
		return "", &UndefinedError{v}
	case value.Mapping:
		d, err := Data(v)
		return value.Repr(d), err
	}
	return value.Str(v), DeepDefined(v)
}

// Hashable gives an error unless v can be a dict's key.
func Hashable(v value.Value) error {
	switch v := v.(type) {
	case *value.List, *value.Dict, View, value.Mapping, *value.Undefined:
		return wrongType(v, "unhashable type: '%s'")
	case value.Tuple:
		for _, item := range v {
			if err := Hashable(item); err != nil {
				return err
			}
		}
	}
	return nil
}

// Contains is Python's `item in container`.
func Contains(container, item value.Value) (bool, error) {
	if text, ok := value.AsString(container); ok {
		part, ok := value.AsString(item)
		if !ok {
			return false, wrongType(item, "'in <string>' requires string as left operand, not %s")
		}
		return strings.Contains(text, part), nil
	}
	switch c := container.(type) {
	case *value.Dict:
		if err := Hashable(item); err != nil {
			return false, err
		}
		_, found := c.Find(item)
		return found, nil
	case value.Mapping:
		return mappingHas(c, item)
	case value.Bytes:
		if part, ok := item.(value.Bytes); ok {
			return strings.Contains(string(c), string(part)), nil
		}
		if _, ok := AsInt(item); !ok {
			return false, wrongType(item, "a bytes-like object is required, not '%s'")
		}
	case Range:
		if n, ok := AsInt(item); ok {
			i := (n - c.Start) / c.Step
			return i >= 0 && i < c.Len() && c.At(i) == n, nil
		}
	case View:
		if c.Kind == "dict_keys" {
			if err := Hashable(item); err != nil {
				return false, err
			}
		}
	}
	if !IsIterable(container) {
		return false, wrongType(container, "argument of type '%s' is not iterable")
	}
	items, err := Iterate(container)
	if err != nil {
		return false, err
	}
	at, err := indexOf(items, item)
	return at >= 0, err
}

func mappingHas(m value.Mapping, item value.Value) (bool, error) {
	key, ok := value.AsString(item)
	if !ok {
		return false, Hashable(item)
	}
	if fast, ok := m.(interface{ Has(string) (bool, error) }); ok {
		return fast.Has(key)
	}
	_, found, err := m.Item(key)
	return found, err
}

func indexOf(items []value.Value, wanted value.Value) (int, error) {
	text, isText := value.AsString(wanted)
	for i, item := range items {
		if other, ok := value.AsString(item); ok && isText {
			if other == text {
				return i, nil
			}
		} else if same, err := Equal(item, wanted); same || err != nil {
			return i, err
		}
	}
	return -1, nil
}

// sliceBounds turns a slice's limits into the positions that it takes from a sequence of that size.
func sliceBounds(size int, start, stop, step value.Value) (Range, error) {
	read := func(v value.Value, fallback int) (int, error) {
		if huge, ok := v.(*big.Int); ok {
			return huge.Sign() << 62, nil
		}
		if n, ok := AsInt(v); ok {
			return max(-1<<62, min(n, 1<<62)), nil
		} else if v == nil {
			return fallback, nil
		}
		if err := Defined(v); err != nil {
			return 0, err
		}
		return 0, TypeErrorf("slice indices must be integers or None or have an __index__ method")
	}
	stride, err := read(step, 1)
	if err != nil {
		return Range{}, err
	} else if stride == 0 {
		return Range{}, ValueErrorf("slice step cannot be zero")
	}
	low, high, first, last := 0, size, 0, size
	if stride < 0 {
		low, high, first, last = -1, size-1, size, -size-1
	}
	if first, err = read(start, first); err != nil {
		return Range{}, err
	}
	last, err = read(stop, last)
	clamp := func(i int) int {
		if i < 0 {
			i += size
		}
		return max(low, min(i, high))
	}
	return Range{clamp(first), clamp(last), stride}, err
}

func pick[T any](items []T, r Range) []T {
	if r.Step == 1 {
		return slices.Clone(items[r.Start:max(r.Start, r.Stop)])
	}
	picked := make([]T, r.Len())
	for i := range picked {
		picked[i] = items[r.At(i)]
	}
	return picked
}

// Slice is Python's v[start:stop:step], with nil for a limit that was left out.
func Slice(v, start, stop, step value.Value) (value.Value, error) {
	switch v.(type) {
	case *value.Undefined:
		return v, nil
	case *value.Dict, value.Mapping:
		return nil, TypeErrorf("unhashable type: 'slice'")
	case NamedTuple:
		v = unnamed(v)
	}
	size, err := Len(v)
	if _, isView := v.(View); err != nil || isView {
		return nil, wrongType(v, "'%s' object is not subscriptable")
	}
	r, err := sliceBounds(size, start, stop, step)
	if err != nil {
		return nil, err
	}
	switch v := v.(type) {
	case *value.List:
		return value.NewList(pick(v.Items, r)...), nil
	case value.Tuple:
		return value.Tuple(pick(v, r)), nil
	case value.Bytes:
		return value.Bytes(pick([]byte(v), r)), nil
	case Range:
		return Range{v.At(r.Start), v.At(r.Stop), v.Step * r.Step}, nil
	}
	text := value.Str(v)
	if r.Step == 1 {
		return MarkupLike(v, indexCharacters(text).between(r.Start, r.Stop)), nil
	}
	return MarkupLike(v, strings.Join(pick(characters(text), r), "")), nil
}
