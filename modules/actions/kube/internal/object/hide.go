package object

import (
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
)

// Hide returns o without fields such as spec.containers[0].env or metadata.annotations[example.com/key].
func Hide(o *value.Dict, fields []string) *value.Dict {
	for _, field := range fields {
		if steps := fieldSteps(field); len(steps) > 0 {
			o, _ = without(o, steps).(*value.Dict)
		}
	}
	return o
}

func fieldSteps(field string) (steps []string) {
	for field = strings.TrimLeft(field, "."); field != ""; field = strings.TrimLeft(field, ".") {
		var step string
		if field[0] == '[' {
			step, field, _ = strings.Cut(field[1:], "]")
		} else {
			end := strings.IndexAny(field+".", ".[")
			step, field = field[:end], field[end:]
		}
		steps = append(steps, step)
	}
	return steps
}

// without also drops a container that it has emptied.
func without(v value.Value, steps []string) value.Value {
	trim := func(child value.Value) (rest value.Value, keep bool) {
		if len(steps) == 1 {
			return nil, false
		}
		rest = without(child, steps[1:])
		return rest, value.Truthy(rest) || !value.Truthy(child)
	}
	switch v := v.(type) {
	case *value.Dict:
		child, found := v.Get(steps[0])
		if !found {
			return v
		}
		trimmed := v.Copy()
		if rest, keep := trim(child); keep {
			return trimmed.Set(steps[0], rest)
		}
		trimmed.Delete(steps[0])
		return trimmed
	case *value.List:
		i, err := strconv.Atoi(steps[0])
		if err != nil || i < 0 || i >= len(v.Items) {
			return v
		}
		items := slices.Clone(v.Items)
		if rest, keep := trim(items[i]); keep {
			items[i] = rest
			return value.NewList(items...)
		}
		return value.NewList(slices.Delete(items, i, i+1)...)
	}
	return v
}
