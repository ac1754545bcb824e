package filters

import (
	"cmp"
	"slices"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

// iterateAll reads the input and the other positional arguments as lists.
func iterateAll(input Value, args Args, keywords ...any) (lists [][]Value, err error) {
	var others []Value
	if err := args.Bind(append([]any{"*", &others}, keywords...)...); err != nil {
		return nil, err
	}
	lists = make([][]Value, 1+len(others))
	for i, v := range append([]Value{input}, others...) {
		if lists[i], err = py.Iterate(v); err != nil {
			return nil, err
		}
	}
	return lists, nil
}

func byLength(a, b []Value) int { return len(a) - len(b) }

func zip(_ Context, input Value, args Args) (Value, error) {
	strict := false
	lists, err := iterateAll(input, args, "strict?", &strict)
	if err != nil {
		return nil, err
	}
	shortest := len(slices.MinFunc(lists, byLength))
	if strict && shortest != len(slices.MaxFunc(lists, byLength)) {
		return nil, py.ValueErrorf("zip() arguments differ in length")
	}
	return transpose(lists, shortest, nil), nil
}

func zipLongest(_ Context, input Value, args Args) (Value, error) {
	var filler Value
	lists, err := iterateAll(input, args, "fillvalue?", &filler)
	if err != nil {
		return nil, err
	}
	return transpose(lists, len(slices.MaxFunc(lists, byLength)), filler), nil
}

func transpose(lists [][]Value, count int, filler Value) *value.List {
	rows := make([]Value, count)
	for i := range rows {
		row := make(value.Tuple, len(lists))
		for j, list := range lists {
			if row[j] = filler; i < len(list) {
				row[j] = list[i]
			}
		}
		rows[i] = row
	}
	return value.NewList(rows...)
}

func product(_ Context, input Value, args Args) (Value, error) {
	repeat := 1
	lists, err := iterateAll(input, args, "repeat?", &repeat)
	if err = cmp.Or(err, py.CheckItems(repeat)); err != nil || repeat < 0 {
		return nil, cmp.Or(err, py.ValueErrorf("repeat argument cannot be negative"))
	}
	return enumerate(slices.Repeat(lists, repeat), func([]int, int) bool { return true })
}

func permutations(_ Context, input Value, args Args) (Value, error) {
	size, _ := py.Len(input) // iterating reports the fault
	items, err := bindItems(input, args, "r?", &size)
	return pick(items, size, err, func(taken []int, next int) bool { return !slices.Contains(taken, next) })
}

func combinations(_ Context, input Value, args Args) (Value, error) {
	var size int
	items, err := bindItems(input, args, "r", &size)
	return pick(items, size, err, func(taken []int, next int) bool {
		return (len(taken) == 0 || next > taken[len(taken)-1]) && len(items)-next >= size-len(taken)
	})
}

func pick(items []Value, size int, err error, allowed func(taken []int, next int) bool) (Value, error) {
	switch {
	case err != nil:
		return nil, err
	case size < 0:
		return nil, py.ValueErrorf("r must be non-negative")
	case size > len(items):
		return value.NewList(), nil
	}
	return enumerate(slices.Repeat([][]Value{items}, size), allowed)
}

// enumerate lists the tuples that take one item from each list, at the indexes that allowed accepts.
func enumerate(lists [][]Value, allowed func(taken []int, next int) bool) (Value, error) {
	if slices.ContainsFunc(lists, func(list []Value) bool { return len(list) == 0 }) {
		return value.NewList(), nil
	}
	var rows []Value
	taken := make([]int, 0, len(lists))
	for next := 0; ; next++ {
		switch depth := len(taken); {
		case depth == len(lists):
			row := make(value.Tuple, depth)
			for i, index := range taken {
				row[i] = lists[i][index]
			}
			rows = append(rows, row)
			if err := py.CheckItems(len(rows) * depth); err != nil {
				return nil, err
			}
		case next < len(lists[depth]):
			if allowed(taken, next) {
				taken, next = append(taken, next), -1
			}
			continue
		}
		if len(taken) == 0 {
			return value.NewList(rows...), nil
		}
		taken, next = taken[:len(taken)-1], taken[len(taken)-1]
	}
}
