package filters

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

// bindDict binds the arguments of a filter that takes only a dict.
func bindDict(input Value, args Args, pairs ...any) (*value.Dict, error) {
	d, ok, err := py.AsDict(input)
	if err == nil && !ok {
		err = py.TypeErrorf("%s requires a dictionary, got %s instead.", args.Name, pyType(input))
	}
	return d, cmp.Or(args.Bind(pairs...), err)
}

func pairsOf(d *value.Dict) []Value {
	pairs := make([]Value, 0, d.Len())
	for key, v := range d.All() {
		pairs = append(pairs, value.Tuple{key, v})
	}
	return pairs
}

func unpackPair(pair Value) (key, v Value, err error) {
	both, err := py.Iterate(pair)
	if err != nil || len(both) != 2 {
		return nil, nil, cmp.Or(err, py.ValueErrorf("expected a pair of values, got %d", len(both)))
	}
	return both[0], both[1], nil
}

// put stores v under a key that may be of any type.
func put(d *value.Dict, key, v Value) error {
	err := cmp.Or(py.Defined(key), py.Hashable(key))
	if err == nil {
		d.Put(key, v)
	}
	return err
}

func items(c Context, input Value, args Args) (Value, error) {
	if err := py.Defined(input); err != nil {
		if c.Settings().Dialect.NativeValues {
			return nil, err
		}
		return value.NewList(), nil
	}
	d, err := bindDict(input, args)
	return value.NewList(pairsOf(d)...), err
}

func dictOfPairs(_ Context, input Value, args Args) (Value, error) {
	if d, ok, err := py.AsDict(input); ok {
		return d.Copy(), err
	}
	pairs, err := bindItems(input, args)
	d := value.NewDict(len(pairs))
	for i := 0; i < len(pairs) && err == nil; i++ {
		var key, v Value
		if key, v, err = unpackPair(pairs[i]); err == nil {
			err = put(d, key, v)
		}
	}
	return d, err
}

func dictOfOne(_ Context, input Value, args Args) (Value, error) {
	var key Value
	d := value.NewDict(1)
	if err := args.Bind("key", &key); err != nil {
		return nil, err
	}
	return d, put(d, key, input)
}

func dictToItems(_ Context, input Value, args Args) (Value, error) {
	var keyName, valueName Value = "key", "value"
	d, err := bindDict(input, args, "key_name?", &keyName, "value_name?", &valueName)
	if err = cmp.Or(err, py.Hashable(keyName), py.Hashable(valueName)); err != nil {
		return nil, err
	}
	entries := make([]Value, 0, d.Len())
	for key, v := range d.All() {
		entries = append(entries, value.DictOf(keyName, key, valueName, v))
	}
	return value.NewList(entries...), nil
}

func itemsToDict(_ Context, input Value, args Args) (Value, error) {
	var keyName, valueName Value = "key", "value"
	if err := args.Bind("key_name?", &keyName, "value_name?", &valueName); err != nil {
		return nil, err
	}
	entries, ok := value.AsItems(input)
	if !ok {
		return nil, py.TypeErrorf("items2dict requires a list, got %s instead.", pyType(input))
	}
	result := value.NewDict(len(entries))
	for _, entry := range entries {
		_, isText := value.AsString(entry)
		_, isDict := entry.(*value.Dict)
		if _, isView := entry.(value.Mapping); isText || !isDict && !isView && value.TypeName(keyName) != "int" {
			return nil, cmp.Or(py.Defined(entry), py.TypeErrorf("items2dict requires a list of dictionaries, got %s instead.", value.Repr(input)))
		}
		key, hasKey, keyErr := member(entry, keyName)
		v, hasValue, err := member(entry, valueName)
		if err = cmp.Or(keyErr, err); err != nil || !hasKey || !hasValue {
			return nil, cmp.Or(err, py.TypeErrorf("items2dict requires each dictionary in the list to contain the keys '%s' and '%s', got %s instead.",
				value.Str(keyName), value.Str(valueName), value.Repr(input)))
		}
		if err := put(result, key, v); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// member is Python's container[key], which unlike Jinja's never falls back on an attribute.
func member(container, key Value) (v Value, found bool, err error) {
	switch container := container.(type) {
	case *value.Dict:
		if err = py.Hashable(key); err == nil {
			v, found = container.Find(key)
		}
		return v, found, err
	case value.Mapping:
		return container.Item(value.Str(key))
	}
	v, err = py.GetItem(container, key)
	return v, err == nil && py.Defined(v) == nil, err
}

func isMapping(v Value) bool {
	_, isDict := v.(*value.Dict)
	_, isView := v.(value.Mapping)
	return isDict || isView
}

// elementsOf returns a list's items or a dict's values.
func elementsOf(input Value) (elements []Value, ok bool, err error) {
	d, isDict, err := py.AsDict(input)
	if !isDict {
		elements, ok = value.AsItems(input)
		return elements, ok, nil
	}
	for _, v := range d.All() {
		elements = append(elements, v)
	}
	return elements, true, err
}

func rekeyOnMember(_ Context, input Value, args Args) (Value, error) {
	var name Value
	duplicates := "error"
	if err := args.Bind("key", &name, "duplicates?", &duplicates); err != nil {
		return nil, err
	}
	if duplicates != "error" && duplicates != "overwrite" {
		return nil, fmt.Errorf("duplicates parameter to rekey_on_member has unknown value: %s", duplicates)
	}
	elements, ok, err := elementsOf(input)
	if err != nil || !ok {
		return nil, cmp.Or(err, py.TypeErrorf("Type is not a valid list, set, or dict"))
	}
	result := value.NewDict(len(elements))
	for _, element := range elements {
		if !isMapping(element) {
			return nil, cmp.Or(py.Defined(element), py.TypeErrorf("List item is not a valid dict"))
		}
		key, found, err := member(element, name)
		if err != nil || !found {
			return nil, cmp.Or(err, fmt.Errorf("Key %s was not found", value.Str(name)))
		}
		before := result.Len()
		if err := put(result, key, element); err != nil {
			return nil, err
		}
		if result.Len() == before && duplicates == "error" {
			return nil, fmt.Errorf("Key %s is not unique, cannot correctly turn into dict", value.Str(key))
		}
	}
	return result, nil
}

func subelements(_ Context, input Value, args Args) (Value, error) {
	var accessor Value
	skipMissing := false
	if err := args.Bind("subelements", &accessor, "skip_missing?", &skipMissing); err != nil {
		return nil, err
	}
	elements, ok, err := elementsOf(input)
	if err != nil || !ok {
		return nil, cmp.Or(err, errors.New("obj must be a list of dicts or a nested dict"))
	}
	path, ok := value.AsItems(accessor)
	if text, isText := value.AsString(accessor); isText {
		path = value.ListOf(strings.Split(text, ".")).Items
	} else if !ok {
		return nil, py.TypeErrorf("subelements must be a list or a string")
	}
	var pairs []Value
	for _, element := range elements {
		inner, err := listAt(element, path, skipMissing)
		if err != nil {
			return nil, err
		}
		for _, item := range inner {
			pairs = append(pairs, value.Tuple{element, item})
		}
	}
	return value.NewList(pairs...), nil
}

func listAt(v Value, path []Value, skipMissing bool) ([]Value, error) {
	var key Value
	for _, key = range path {
		if _, isIndex := key.(int); !isIndex && !isMapping(v) {
			return nil, cmp.Or(py.Defined(v), py.TypeErrorf("the key %s should point to a dictionary, got '%s'", value.Str(key), value.Str(v)))
		}
		inner, found, err := member(v, key)
		if err != nil || !found && skipMissing {
			return nil, err
		} else if !found {
			return nil, fmt.Errorf("could not find %s key in iterated item %s", value.Repr(key), value.Repr(v))
		}
		v = inner
	}
	list, ok := v.(*value.List)
	if !ok {
		return nil, py.TypeErrorf("the key %s should point to a list, got %s", value.Repr(key), value.Repr(v))
	}
	return list.Items, nil
}
