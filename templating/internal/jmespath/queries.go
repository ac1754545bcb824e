package jmespath

import (
	"slices"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

func current(v value.Value) (value.Value, error) { return v, nil }

func constant(fixed value.Value) query {
	return func(value.Value) (value.Value, error) { return fixed, nil }
}

func then(first, second query) query {
	return func(v value.Value) (value.Value, error) {
		v, err := first(v)
		if err != nil {
			return nil, err
		}
		return second(v)
	}
}

// isTrue differs from Python's truth in that zero is true.
func isTrue(v value.Value) bool { return value.Truthy(v) || typeOf(v) == "number" }

func field(name value.Value) query {
	return func(v value.Value) (value.Value, error) {
		d, _ := v.(*value.Dict)
		found, _ := d.Find(name)
		return found, nil
	}
}

// onList makes a query that gives null for anything but a list.
func onList(apply func(items []value.Value) (value.Value, error)) query {
	return func(v value.Value) (value.Value, error) {
		if list, ok := v.(*value.List); ok {
			return apply(list.Items)
		}
		return nil, nil
	}
}

func index(position int) query {
	return onList(func(items []value.Value) (value.Value, error) {
		if position >= len(items) || position < -len(items) {
			return nil, nil
		}
		return items[(position+len(items))%len(items)], nil
	})
}

func slice(bounds [3]value.Value) query {
	return onList(func(items []value.Value) (value.Value, error) {
		return py.Slice(value.NewList(items...), bounds[0], bounds[1], bounds[2])
	})
}

func flatten(v value.Value) (value.Value, error) {
	return onList(func(items []value.Value) (value.Value, error) {
		flat := value.NewList()
		for _, item := range items {
			if inner, ok := item.(*value.List); ok {
				flat.Items = append(flat.Items, inner.Items...)
			} else {
				flat.Items = append(flat.Items, item)
			}
		}
		return flat, nil
	})(v)
}

func valuesOf(v value.Value) (value.Value, error) {
	d, ok := v.(*value.Dict)
	if !ok {
		return nil, nil
	}
	values := value.NewList()
	for _, item := range d.All() {
		values.Items = append(values.Items, item)
	}
	return values, nil
}

func applyToEach(each query, items []value.Value) (results []value.Value, err error) {
	results = make([]value.Value, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		results[i], err = each(items[i])
	}
	return results, err
}

func evaluateAll(parts []query, v value.Value) (results []value.Value, err error) {
	results = make([]value.Value, len(parts))
	for i := 0; i < len(parts) && err == nil; i++ {
		results[i], err = parts[i](v)
	}
	return results, err
}

// project applies each to the items of source, and drops the nulls.
func project(source, each query) query {
	return then(source, onList(func(items []value.Value) (value.Value, error) {
		results, err := applyToEach(each, items)
		return value.NewList(slices.DeleteFunc(results, func(v value.Value) bool { return v == nil })...), err
	}))
}

func where(condition, each query) query {
	return project(current, func(item value.Value) (value.Value, error) {
		if holds, err := condition(item); err != nil || !isTrue(holds) {
			return nil, err
		}
		return each(item)
	})
}

func shortCircuit(left, right query, stopsAt bool) query {
	return func(v value.Value) (value.Value, error) {
		if result, err := left(v); err != nil || isTrue(result) == stopsAt {
			return result, err
		}
		return right(v)
	}
}

func compare(operator string, left, right query) query {
	return func(v value.Value) (value.Value, error) {
		sides, err := evaluateAll([]query{left, right}, v)
		switch a, b := sides[0], sides[1]; {
		case err != nil:
			return nil, err
		case operator == "==" || operator == "!=":
			return (typeOf(a) == typeOf(b) && value.Equal(a, b)) == (operator == "=="), nil
		case hasType(a, "number|string") && hasType(b, "number|string"):
			return py.Compare(operator, a, b)
		}
		return nil, nil
	}
}

func multiselect(parts []query, build func([]value.Value) value.Value) query {
	return func(v value.Value) (value.Value, error) {
		if v == nil {
			return nil, nil
		}
		results, err := evaluateAll(parts, v)
		return build(results), err
	}
}
