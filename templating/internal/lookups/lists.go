package lookups

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pyrandom"
	"goplay/templating/internal/py"
)

func list(_ Context, terms []Value, _ *value.Dict) ([]Value, error) { return terms, nil }

func items(_ Context, terms []Value, _ *value.Dict) ([]Value, error) { return flattenOnce(terms), nil }

func flattenOnce(terms []Value) []Value {
	flat := make([]Value, 0, len(terms))
	for _, term := range terms {
		if inner, ok := value.AsItems(term); ok {
			flat = append(flat, inner...)
		} else {
			flat = append(flat, term)
		}
	}
	return flat
}

func indexedItems(_ Context, terms []Value, _ *value.Dict) ([]Value, error) {
	flat := flattenOnce(terms)
	for i, item := range flat {
		flat[i] = value.Tuple{i, item}
	}
	return flat, nil
}

func flattened(c Context, terms []Value, options *value.Dict) (flat []Value, _ error) {
	for _, term := range terms {
		if text, _ := value.AsString(term); text == "None" || text == "null" {
			break
		}
		if inner, ok := term.(*value.List); ok {
			deeper, _ := flattened(c, inner.Items, options)
			flat = append(flat, deeper...)
		} else {
			flat = append(flat, term)
		}
	}
	return flat, nil
}

func randomChoice(c Context, terms []Value, _ *value.Dict) ([]Value, error) {
	c.NoteChance()
	if len(terms) == 0 {
		return nil, nil
	}
	return []Value{terms[pyrandom.System().Below(len(terms))]}, nil
}

func dict(c Context, terms []Value, _ *value.Dict) (entries []Value, _ error) {
	for _, term := range terms {
		d, ok, err := py.AsDict(term)
		if err != nil || !ok {
			return nil, cmp.Or(err, errors.New("with_dict expects a dict"))
		}
		// Inside a template, a dict doesn't know yet whether its keys were made from a host's text.
		trusted := c.InLoop() && !d.HasForeignKeys()
		for key, v := range d.All() {
			if trusted {
				key = asName(c, key)
			}
			entries = append(entries, value.DictOf("key", key, "value", v))
		}
	}
	return entries, nil
}

// columns reads each term as a list. Anything that isn't one is a list of itself.
func columns(c Context, name string, terms []Value) (lists [][]Value, err error) {
	if len(terms) == 0 {
		return nil, fmt.Errorf("with_%s requires at least one element in each list", name)
	}
	lists = make([][]Value, len(terms))
	for i, term := range terms {
		_, isText := value.AsString(term)
		if isText && !c.Settings().Dialect.TextIsAColumn || !py.IsIterable(term) {
			lists[i] = []Value{term}
		} else if lists[i], err = py.Iterate(term); err != nil {
			return nil, err
		}
	}
	return lists, nil
}

func together(c Context, terms []Value, _ *value.Dict) (rows []Value, _ error) {
	lists, err := columns(c, "together", terms)
	for i := 0; slices.ContainsFunc(lists, func(column []Value) bool { return i < len(column) }); i++ {
		row := make([]Value, len(lists))
		for j, column := range lists {
			if i < len(column) {
				row[j] = column[i]
			}
		}
		rows = append(rows, value.NewList(flattenOnce(row)...))
	}
	return rows, err
}

// nested flattens a row once for each list that it has been through, as Ansible does.
func nested(c Context, terms []Value, _ *value.Dict) ([]Value, error) {
	lists, err := columns(c, "nested", terms)
	if err != nil {
		return nil, err
	}
	rows := slices.Clone(lists[0])
	for _, column := range lists[1:] {
		if err := py.CheckItems(len(rows) * len(column)); err != nil {
			return nil, err
		}
		longer := make([]Value, 0, len(rows)*len(column))
		for _, row := range rows {
			for _, item := range column {
				longer = append(longer, value.NewList(flattenOnce([]Value{row, item})...))
			}
		}
		rows = longer
	}
	for i, row := range rows {
		cells, err := py.Iterate(row)
		if err != nil {
			return nil, err
		}
		rows[i] = value.NewList(flattenOnce(cells)...)
	}
	return rows, nil
}

func subelements(c Context, terms []Value, _ *value.Dict) (pairs []Value, _ error) {
	elements, path, skipMissing, err := subelementTerms(c, terms)
	if err != nil {
		return nil, err
	}
	for _, element := range elements {
		d, ok, err := py.AsDict(element)
		if err != nil || !ok {
			return nil, cmp.Or(err, fmt.Errorf("subelements lookup expects a dictionary, got '%s'", value.Str(element)))
		}
		if skipped, marked := d.Get("skipped"); marked && skipped != false {
			continue
		}
		rest, inner, err := takeList(d, path, skipMissing)
		if err != nil {
			return nil, err
		}
		for _, item := range inner {
			pairs = append(pairs, value.Tuple{rest, item})
		}
	}
	return pairs, nil
}

func subelementTerms(c Context, terms []Value) (elements []Value, path []string, skipMissing bool, err error) {
	const usage = "subelements lookup expects a list of two or three items, "
	if len(terms) < 2 || len(terms) > 3 {
		return nil, nil, false, errors.New(usage)
	}
	elements, isList := value.AsItems(terms[0])
	d, isDict, err := py.AsDict(terms[0])
	if !isList && !isDict && c.Settings().Dialect.SubelementsWrapsTerm {
		elements, isList = []Value{terms[0]}, true
	}
	key, isText := value.AsString(terms[1])
	if err != nil || !isList && !isDict || !isText {
		return nil, nil, false, cmp.Or(err, errors.New(usage+"first a dict or a list, second a string pointing to the subkey"))
	}
	if skipped, marked := d.Get("skipped"); !marked || skipped == false {
		for _, element := range d.All() {
			elements = append(elements, element)
		}
	}
	if len(terms) == 3 {
		flags, ok := terms[2].(*value.Dict)
		if !ok {
			return nil, nil, false, errors.New(usage + "the optional third item must be a dict with flags ['skip_missing']")
		}
		skipMissing = boolOption(flags, "skip_missing", false)
	}
	return elements, strings.Split(key, "."), skipMissing, nil
}

// takeList returns the list at path, and a copy of d without it.
func takeList(d *value.Dict, path []string, skipMissing bool) (rest *value.Dict, taken []Value, err error) {
	v, found := d.Get(path[0])
	inner, isDict := v.(*value.Dict)
	rest = d.Copy()
	switch {
	case skipMissing && (!found || len(path) > 1 && !isDict):
		return d, nil, nil
	case !found:
		return nil, nil, fmt.Errorf("could not find '%s' key in iterated item '%s'", path[0], value.Str(d))
	case len(path) > 1 && !isDict:
		return nil, nil, fmt.Errorf("the key %s should point to a dictionary, got '%s'", path[0], value.Str(v))
	case len(path) > 1:
		inner, taken, err = takeList(inner, path[1:], skipMissing)
		return rest.Set(path[0], inner), taken, err
	}
	sublist, ok := v.(*value.List)
	if !ok {
		return nil, nil, fmt.Errorf("the key %s should point to a list, got '%s'", path[0], value.Str(v))
	}
	rest.Delete(path[0])
	return rest, sublist.Items, nil
}
