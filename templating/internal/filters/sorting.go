package filters

import (
	"errors"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
	"goplay/templating/internal/versions"
)

func sortItems(_ Context, input Value, args Args) (Value, error) {
	var descending, caseSensitive bool
	var attribute Value
	items, err := bindItems(input, args, "reverse?", &descending, "case_sensitive?", &caseSensitive, "attribute?", &attribute)
	if err != nil {
		return nil, err
	}
	selectors := []selector{newSelector(attribute, nil, caseSensitive)}
	if text, ok := value.AsString(attribute); ok {
		selectors = nil
		for part := range strings.SplitSeq(text, ",") {
			selectors = append(selectors, newSelector(part, nil, caseSensitive))
		}
	}
	// The key is a tuple even for one attribute, so that equal items which have no order can be sorted.
	key := func(item Value) (_ Value, err error) {
		parts := make(value.Tuple, len(selectors))
		for i := 0; i < len(parts) && err == nil; i++ {
			parts[i], err = selectors[i].of(item)
		}
		return parts, err
	}
	return sorted(items, key, descending)
}

func sorted(items []Value, key func(Value) (Value, error), descending bool) (*value.List, error) {
	items = slices.Clone(items)
	return value.NewList(items...), py.Sort(items, key, descending)
}

func dictSort(_ Context, input Value, args Args) (Value, error) {
	caseSensitive, by, descending := false, "key", false
	d, err := bindDict(input, args, "case_sensitive?", &caseSensitive, "by?", &by, "reverse?", &descending)
	if err != nil {
		return nil, err
	}
	side := slices.Index([]string{"key", "value"}, by)
	if side < 0 {
		return nil, errors.New(`You can only sort by either "key" or "value"`)
	}
	return sorted(pairsOf(d), newSelector(side, nil, caseSensitive).of, descending)
}

func versionSort(_ Context, input Value, args Args) (Value, error) {
	descending := false
	items, err := bindItems(input, args, "reverse?", &descending)
	if err != nil {
		return nil, err
	}
	return sorted(items, func(item Value) (Value, error) {
		text, err := strictText(item, args)
		return versions.Loose(text), err
	}, descending)
}

// extreme makes min and max. The first item wins a tie.
func extreme(beats string) filter {
	return func(_ Context, input Value, args Args) (Value, error) {
		caseSensitive := false
		var attribute Value
		items, err := bindItems(input, args, "case_sensitive?", &caseSensitive, "attribute?", &attribute)
		if len(items) == 0 {
			return py.Undefinedf("No aggregated item, sequence was empty."), err
		}
		keys, err := newSelector(attribute, nil, caseSensitive).each(items)
		best := 0
		for i := 1; i < len(keys) && err == nil; i++ {
			var better bool
			if better, err = py.Compare(beats, keys[i], keys[best]); better {
				best = i
			}
		}
		return items[best], err
	}
}

func groupBy(_ Context, input Value, args Args) (Value, error) {
	var attribute, otherwise Value
	caseSensitive := false
	items, err := bindItems(input, args, "attribute", &attribute, "default?", &otherwise, "case_sensitive?", &caseSensitive)
	if err != nil {
		return nil, err
	}
	key, label := newSelector(attribute, otherwise, caseSensitive), newSelector(attribute, otherwise, true)
	ordered, err := sorted(items, key.of, false)
	if err != nil {
		return nil, err
	}
	var groups []Value
	var members *value.List
	var current Value
	for _, item := range ordered.Items {
		next, _ := key.of(item) // sorting has met any error already
		if members == nil || !value.Equal(current, next) {
			name, _ := label.of(item)
			current, members = next, value.NewList()
			groups = append(groups, value.Tuple{name, members})
		}
		members.Items = append(members.Items, item)
	}
	return value.NewList(groups...), nil
}
