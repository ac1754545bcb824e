package filters

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

func length(_ Context, input Value, args Args) (Value, error) {
	size, err := py.Len(input)
	return size, cmp.Or(args.Bind(), err)
}

func toList(_ Context, input Value, args Args) (Value, error) {
	items, err := bindItems(input, args)
	return value.NewList(slices.Clone(items)...), err
}

func first(_ Context, input Value, args Args) (Value, error) {
	items, err := bindItems(input, args)
	if len(items) == 0 {
		return py.Undefinedf("No first item, sequence was empty."), err
	}
	return items[0], nil
}

func last(_ Context, input Value, args Args) (Value, error) {
	items, err := bindItems(input, args)
	if len(items) == 0 {
		return py.Undefinedf("No last item, sequence was empty."), err
	}
	return items[len(items)-1], nil
}

func reverse(_ Context, input Value, args Args) (Value, error) {
	if text, ok := value.AsString(input); ok {
		characters := []rune(text)
		slices.Reverse(characters)
		return string(characters), args.Bind()
	}
	items, err := bindItems(input, args)
	items = slices.Clone(items)
	slices.Reverse(items)
	return value.NewList(items...), err
}

func join(_ Context, input Value, args Args) (Value, error) {
	var separator, attribute Value = "", nil
	items, err := bindItems(input, args, "d?", &separator, "attribute?", &attribute)
	if err == nil {
		items, err = newSelector(attribute, nil, true).each(items)
	}
	if err != nil {
		return nil, err
	}
	between := value.Str(separator)
	var out strings.Builder
	for i, item := range items {
		text, err := py.Str(item)
		if err = cmp.Or(err, py.CheckText(out.Len())); err != nil {
			return nil, err
		}
		if i > 0 {
			out.WriteString(between)
		}
		out.WriteString(text)
	}
	return out.String(), nil
}

func sum(_ Context, input Value, args Args) (Value, error) {
	var attribute, total Value = nil, 0
	items, err := bindItems(input, args, "attribute?", &attribute, "start?", &total)
	if err == nil {
		items, err = newSelector(attribute, nil, true).each(items)
	}
	if _, isText := value.AsString(total); isText || err != nil {
		return nil, cmp.Or(err, py.TypeErrorf("sum() can't sum strings [use ''.join(seq) instead]"))
	}
	lost := 0.0 // Python carries the rounding error of floats along, by Neumaier's method
	for _, item := range items {
		x, totalIsFloat := total.(float64)
		if y, isFloat := item.(float64); totalIsFloat && isFloat && !math.IsInf(x+y, 0) {
			if math.Abs(x) < math.Abs(y) {
				x, y = y, x
			}
			lost += x - (x + y) + y
		}
		if total, err = py.Add(total, item); err != nil {
			return nil, err
		}
	}
	if x, isFloat := total.(float64); isFloat && lost != 0 {
		return x + lost, nil
	}
	return total, nil
}

func batch(_ Context, input Value, args Args) (Value, error) {
	var size int
	var filler Value
	items, err := bindItems(input, args, "linecount", &size, "fill_with?", &filler)
	if err != nil {
		return nil, err
	}
	var batches, current []Value
	for _, item := range items {
		if len(current) == size {
			batches, current = append(batches, value.NewList(current...)), nil
		}
		current = append(current, item)
	}
	if len(current) == 0 {
		return value.NewList(), nil
	}
	if filler != nil && len(current) < size {
		if err := py.CheckItems(size); err != nil {
			return nil, err
		}
		current = append(current, slices.Repeat([]Value{filler}, size-len(current))...)
	}
	return value.NewList(append(batches, value.NewList(current...))...), nil
}

func slice(_ Context, input Value, args Args) (Value, error) {
	var count int
	var filler Value
	items, err := bindItems(input, args, "slices", &count, "fill_with?", &filler)
	if err = cmp.Or(err, py.CheckItems(count)); err != nil || count == 0 {
		return nil, cmp.Or(err, py.Errorf("ZeroDivisionError", "integer division or modulo by zero"))
	}
	columns := make([]Value, max(0, count))
	size, longer := len(items)/count, len(items)%count
	for i := range columns {
		column := slices.Clone(items[i*size+min(i, longer) : (i+1)*size+min(i+1, longer)])
		if filler != nil && i >= longer {
			column = append(column, filler)
		}
		columns[i] = value.NewList(column...)
	}
	return value.NewList(columns...), nil
}

func flatten(_ Context, input Value, args Args) (Value, error) {
	levels, skipNulls := math.MaxInt, true
	items, err := bindItems(input, args, "levels?", &levels, "skip_nulls?", &skipNulls)
	if err != nil {
		return nil, err
	}
	flat, err := appendFlat(nil, items, levels, skipNulls)
	return value.NewList(flat...), err
}

func appendFlat(flat, items []Value, levels int, skipNulls bool) (_ []Value, err error) {
	for _, item := range items {
		inner, nested := value.AsItems(item)
		if span, ok := item.(py.Range); ok {
			nested = true
			inner, err = py.Iterate(span)
		}
		text, _ := value.AsString(item)
		switch {
		case err != nil:
		case skipNulls && py.Defined(item) != nil:
			err = py.Defined(item)
		case skipNulls && (item == nil || text == "None" || text == "null"):
		case nested && levels > 0:
			flat, err = appendFlat(flat, inner, levels-1, skipNulls)
		default:
			flat, err = append(flat, item), py.CheckItems(len(flat))
		}
		if err != nil {
			return nil, err
		}
	}
	return flat, nil
}
