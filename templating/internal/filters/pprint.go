package filters

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

const prettyWidth = 80

// prettyPrint is Python's pprint.pformat.
func prettyPrint(c Context, input Value, args Args) (Value, error) {
	data, err := py.Data(input)
	if err = cmp.Or(err, args.Bind()); err != nil {
		return nil, err
	}
	if _, isText := value.AsString(data); !isText && c.Settings().Dialect.PrettyPrintsOneLine {
		return value.Repr(data), nil
	}
	return pretty(withSortedKeys(data), 0, 0), nil
}

func withSortedKeys(v Value) Value {
	each := func(items []Value) []Value {
		changed, _ := mapItems(items, func(item Value) (Value, error) { return withSortedKeys(item), nil })
		return changed
	}
	switch v := v.(type) {
	case *value.List:
		return value.NewList(each(v.Items)...)
	case value.Tuple:
		return value.Tuple(each(v))
	case *value.Dict:
		keys, _ := py.Iterate(v)
		keys = slices.SortedStableFunc(slices.Values(keys), func(a, b Value) int {
			if less, err := py.Less(a, b); err != nil {
				return strings.Compare(value.TypeName(a), value.TypeName(b))
			} else if less {
				return -1
			}
			return 1
		})
		ordered := value.NewDict(len(keys))
		for _, key := range keys {
			item, _ := v.Find(key)
			ordered.Put(key, withSortedKeys(item))
		}
		return ordered
	}
	return v
}

// pretty lays v out from a column, leaving room for the characters that will close its line.
func pretty(v Value, column, closers int) string {
	line := value.Repr(v)
	if utf8.RuneCountInString(line) <= prettyWidth-column-closers {
		return line
	}
	if text, ok := value.AsString(v); ok {
		return prettyText(text, column, closers)
	}
	items, ok := value.AsItems(v)
	labels := make([]string, len(items))
	if d, isDict := v.(*value.Dict); isDict {
		for key, item := range d.All() {
			labels, items = append(labels, value.Repr(key)+": "), append(items, item)
		}
	} else if !ok {
		return line
	}
	end := line[len(line)-1:]
	if end == ")" && len(items) == 1 {
		end = ",)"
	}
	for i, item := range items {
		after := 1
		if i == len(items)-1 {
			after = closers + len(end)
		}
		labels[i] += pretty(item, column+1+utf8.RuneCountInString(labels[i]), after)
	}
	return line[:1] + strings.Join(labels, ",\n"+strings.Repeat(" ", column+1)) + end
}

// prettyText breaks text into adjacent literals, at line ends and then between words.
func prettyText(text string, column, closers int) string {
	atTop := column == 0
	if atTop {
		column, closers = 1, 1
	}
	var literals []string
	lines := value.SplitLines(text, true)
	for i, rest := range lines {
		for current := ""; rest != ""; {
			next := strings.TrimLeftFunc(strings.TrimLeftFunc(rest, func(r rune) bool { return !py.IsSpace(r) }), py.IsSpace)
			word, room := rest[:len(rest)-len(next)], prettyWidth-column
			if next == "" && i == len(lines)-1 {
				room -= closers
			}
			if current != "" && utf8.RuneCountInString(value.Repr(current+word)) > room {
				literals, current = append(literals, value.Repr(current)), ""
			}
			if current, rest = current+word, next; rest == "" {
				literals = append(literals, value.Repr(current))
			}
		}
	}
	if len(literals) < 2 {
		return value.Repr(text)
	}
	joined := strings.Join(literals, "\n"+strings.Repeat(" ", column))
	if atTop {
		return "(" + joined + ")"
	}
	return joined
}
