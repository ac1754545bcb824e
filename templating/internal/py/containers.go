package py

import (
	"cmp"
	"slices"

	"goplay/internal/base/value"
)

// on adapts a method that knows its receiver's type.
func on[T any](run func(T, Args) (value.Value, error)) Method {
	return func(receiver value.Value, args Args) (value.Value, error) { return run(receiver.(T), args) }
}

// query adapts a method that takes no arguments and can't fail.
func query[T any](run func(T) value.Value) Method {
	return func(receiver value.Value, args Args) (value.Value, error) {
		if err := args.Bind(); err != nil {
			return nil, err
		}
		return run(receiver.(T)), nil
	}
}

// isDictMethod reports whether d.name is a method, whatever d holds.
func isDictMethod(name string) bool {
	switch name {
	case "get", "keys", "values", "items", "copy", "update", "pop", "popitem", "setdefault", "clear", "fromkeys":
		return true
	}
	return false
}

// DictView is a view that stands for a dict, and so has all of a dict's methods.
type DictView interface {
	value.Mapping
	// Own reads the whole of it into a dict, which it shows from then on.
	Own() (*value.Dict, error)
}

func dictViewMethod(name string) Method {
	onView, onDict := mappingMethod(name), dictMethod(name)
	if onView != nil || onDict == nil {
		return onView
	}
	return func(receiver value.Value, args Args) (value.Value, error) {
		own, err := receiver.(DictView).Own()
		if err != nil {
			return nil, err
		}
		return onDict(own, args)
	}
}

func dictMethod(name string) Method {
	switch name {
	case "update":
		return on(func(d *value.Dict, args Args) (value.Value, error) {
			other, err := MakeDict(args)
			if err == nil {
				err = refuseCycle(d, other)
			}
			if err == nil {
				d.Update(other)
			}
			return nil, err
		})
	case "pop":
		return on(dictPop)
	case "popitem":
		return on(func(d *value.Dict, args Args) (value.Value, error) {
			if err := args.Bind(); err != nil || d.Len() == 0 {
				return nil, cmp.Or(err, Errorf("KeyError", "'popitem(): dictionary is empty'"))
			}
			key, item := d.At(d.Len() - 1)
			d.Delete(key)
			return value.Tuple{key, item}, nil
		})
	case "setdefault":
		return on(dictSetDefault)
	case "clear":
		return query(func(d *value.Dict) value.Value { *d = value.Dict{}; return nil })
	case "copy":
		return query(func(d *value.Dict) value.Value { return d.Copy() })
	case "fromkeys":
		return dictFromKeys
	}
	return mappingMethod(name)
}

func mappingMethod(name string) Method {
	switch name {
	case "get":
		return dictGet
	case "keys":
		return func(v value.Value, args Args) (value.Value, error) {
			keys, err := Iterate(v)
			return View{"dict_keys", keys}, cmp.Or(args.Bind(), err)
		}
	case "values", "items":
		return dictEntries
	}
	return nil
}

func dictGet(v value.Value, args Args) (value.Value, error) {
	var key, fallback value.Value
	if err := args.Bind("key", &key, "default?", &fallback); err != nil {
		return nil, err
	}
	if len(args.Keywords) > 0 && value.TypeName(v) == "dict" {
		return nil, TypeErrorf("dict.get() takes no keyword arguments")
	}
	if item, found, err := Item(v, key); found || err != nil {
		return item, err
	}
	return fallback, Hashable(key)
}

func dictEntries(v value.Value, args Args) (value.Value, error) {
	d, _, err := AsDict(v)
	if err = cmp.Or(args.Bind(), err); err != nil {
		return nil, err
	}
	if args.Name == "values" {
		items, err := generate(d.Len(), func(i int) value.Value { _, item := d.At(i); return item })
		return View{"dict_values", items}, err
	}
	cells := make([]value.Value, 2*d.Len())
	items, err := generate(d.Len(), func(i int) value.Value {
		cells[2*i], cells[2*i+1] = d.At(i)
		return value.Tuple(cells[2*i : 2*i+2 : 2*i+2])
	})
	return View{"dict_items", items}, err
}

func dictPop(d *value.Dict, args Args) (value.Value, error) {
	var key, fallback value.Value
	if err := args.Bind("key", &key, "default?", &fallback); err != nil {
		return nil, err
	}
	if err := Hashable(key); err != nil {
		return nil, err
	}
	if item, found := d.Delete(key); found {
		return item, nil
	} else if len(args.Positional) < 2 {
		return nil, Errorf("KeyError", "%s", value.Repr(key))
	}
	return fallback, nil
}

func dictSetDefault(d *value.Dict, args Args) (value.Value, error) {
	var key, fallback value.Value
	if err := args.Bind("key", &key, "default?", &fallback); err != nil {
		return nil, err
	}
	if err := cmp.Or(Hashable(key), refuseCycle(d, fallback)); err != nil {
		return nil, err
	}
	if item, found := d.Find(key); found {
		return item, nil
	}
	d.Put(key, fallback)
	return fallback, nil
}

func dictFromKeys(_ value.Value, args Args) (value.Value, error) {
	var source, item value.Value
	if err := args.Bind("iterable", &source, "value?", &item); err != nil {
		return nil, err
	}
	keys, err := Iterate(source)
	if err = cmp.Or(err, Hashable(value.Tuple(keys))); err != nil {
		return nil, err
	}
	d := value.NewDict(len(keys))
	for _, key := range keys {
		d.Put(key, item)
	}
	return d, nil
}

// MakeDict is Python's dict(…).
func MakeDict(args Args) (*value.Dict, error) {
	if len(args.Positional) == 0 {
		return args.KeywordDict(), nil
	} else if len(args.Positional) > 1 {
		return nil, TypeErrorf("%s expected at most 1 argument, got %d", args.Name, len(args.Positional))
	}
	if d, ok, err := AsDict(args.Positional[0]); ok {
		return d.Copy().Update(args.KeywordDict()), err
	}
	pairs, err := Iterate(args.Positional[0])
	if err != nil {
		return nil, err
	}
	d := value.NewDict(len(pairs))
	for i, pair := range pairs {
		items, err := Iterate(pair)
		if err != nil {
			return nil, cmp.Or(Defined(pair), TypeErrorf("cannot convert dictionary update sequence element #%d to a sequence", i))
		} else if len(items) != 2 {
			return nil, ValueErrorf("dictionary update sequence element #%d has length %d; 2 is required", i, len(items))
		} else if err := Hashable(items[0]); err != nil {
			return nil, err
		}
		d.Put(items[0], items[1])
	}
	return d.Update(args.KeywordDict()), nil
}

// refuseCycle keeps a container out of itself, since everything that walks a value takes it for a tree.
func refuseCycle(container, item value.Value) error {
	items, _ := value.AsItems(item)
	switch v := item.(type) {
	case *value.List:
		if container == item {
			return ValueErrorf("a list can't be put inside itself")
		}
	case View:
		items = v.Items
	case *value.Dict:
		if container == item {
			return ValueErrorf("a dict can't be put inside itself")
		}
		for _, inner := range v.All() {
			items = append(items, inner)
		}
	}
	for _, inner := range items {
		if err := refuseCycle(container, inner); err != nil {
			return err
		}
	}
	return nil
}

func listMethod(name string) Method {
	switch name {
	case "append", "extend", "insert":
		return on(listGrow)
	case "pop":
		return on(listPop)
	case "remove":
		return on(listRemove)
	case "sort":
		return on(listSort)
	case "clear":
		return query(func(l *value.List) value.Value { l.Replace(nil); return nil })
	case "copy":
		return query(func(l *value.List) value.Value { return value.NewList(slices.Clone(l.Items)...) })
	case "reverse":
		return query(func(l *value.List) value.Value {
			items := slices.Clone(l.Items)
			slices.Reverse(items)
			l.Replace(items)
			return nil
		})
	}
	return tupleMethod(name)
}

func listGrow(l *value.List, args Args) (_ value.Value, err error) {
	var item value.Value
	at := len(l.Items)
	if args.Name == "insert" {
		err = args.Bind("index", &at, "object", &item)
	} else {
		err = args.Bind("object", &item)
	}
	added := []value.Value{item}
	if err == nil && args.Name == "extend" {
		added, err = Iterate(item)
	}
	if err = cmp.Or(err, CheckItems(len(l.Items)+len(added)), refuseCycle(l, value.Tuple(added))); err != nil {
		return nil, err
	}
	if at < 0 {
		at = max(0, at+len(l.Items))
	}
	if at >= len(l.Items) {
		l.Append(added...)
	} else {
		l.Replace(slices.Concat(l.Items[:at], added, l.Items[at:]))
	}
	return nil, nil
}

func listPop(l *value.List, args Args) (value.Value, error) {
	at := -1
	if err := args.Bind("index?", &at); err != nil {
		return nil, err
	}
	if at < 0 {
		at += len(l.Items)
	}
	if len(l.Items) == 0 {
		return nil, Errorf("IndexError", "pop from empty list")
	} else if at < 0 || at >= len(l.Items) {
		return nil, Errorf("IndexError", "pop index out of range")
	}
	item := l.Items[at]
	l.Replace(slices.Concat(l.Items[:at], l.Items[at+1:]))
	return item, nil
}

func listRemove(l *value.List, args Args) (value.Value, error) {
	var item value.Value
	if err := args.Bind("value", &item); err != nil {
		return nil, err
	}
	at, err := indexOf(l.Items, item)
	if err != nil || at < 0 {
		return nil, cmp.Or(err, ValueErrorf("list.remove(x): x not in list"))
	}
	l.Replace(slices.Concat(l.Items[:at], l.Items[at+1:]))
	return nil, nil
}

func listSort(l *value.List, args Args) (value.Value, error) {
	var keyFunction value.Value
	var reverse bool
	if len(args.Positional) > 0 {
		return nil, TypeErrorf("sort() takes no positional arguments")
	}
	if err := args.Bind("key?", &keyFunction, "reverse?", &reverse); err != nil {
		return nil, err
	}
	var key func(value.Value) (value.Value, error)
	if keyFunction != nil {
		key = func(item value.Value) (value.Value, error) {
			return Call(keyFunction, Args{Positional: []value.Value{item}})
		}
	}
	items := slices.Clone(l.Items)
	err := Sort(items, key, reverse)
	l.Replace(items)
	return nil, err
}

// Call calls a value.
func Call(callee value.Value, args Args) (value.Value, error) {
	if callable, ok := callee.(Callable); ok {
		return callable.Call(args)
	}
	return nil, wrongType(callee, "'%s' object is not callable")
}

func tupleMethod(name string) Method {
	switch name {
	case "index":
		return sequenceIndex
	case "count":
		return sequenceCount
	}
	return nil
}

func sequenceIndex(v value.Value, args Args) (value.Value, error) {
	var wanted, start, stop value.Value
	items, err := Iterate(v)
	if err = cmp.Or(err, args.Bind("value", &wanted, "start?", &start, "stop?", &stop)); err != nil {
		return nil, err
	}
	r, err := sliceBounds(len(items), start, stop, nil)
	if err != nil {
		return nil, err
	}
	at, err := indexOf(items[r.Start:max(r.Start, r.Stop)], wanted)
	if err != nil || at < 0 {
		return nil, cmp.Or(err, ValueErrorf("%s is not in %s", value.Repr(wanted), value.TypeName(v)))
	}
	return r.Start + at, nil
}

func sequenceCount(v value.Value, args Args) (value.Value, error) {
	var wanted value.Value
	items, err := Iterate(v)
	if err = cmp.Or(err, args.Bind("value", &wanted)); err != nil {
		return nil, err
	}
	count := 0
	for _, item := range items {
		if same, err := Equal(item, wanted); err != nil {
			return nil, err
		} else if same {
			count++
		}
	}
	return count, nil
}
