package py

import (
	"fmt"
	"strings"

	"goplay/internal/base/value"
)

// Callable is an object that templates can call.
type Callable interface {
	value.Object
	Call(Args) (value.Value, error)
}

// HasAttributes is an object with attributes of its own, such as a namespace or a loop.
type HasAttributes interface {
	value.Object
	Attribute(name string) (value.Value, bool)
}

// Function is a callable that is written in Go.
type Function struct {
	Name string
	Run  func(Args) (value.Value, error)
}

// TypeName implements value.Object.
func (*Function) TypeName() string { return "builtin_function_or_method" }

func (f *Function) String() string { return "<built-in method " + f.Name + ">" }

// Call implements Callable.
func (f *Function) Call(args Args) (value.Value, error) {
	args.Name = f.Name
	return f.Run(args)
}

// Blank is what an inline `if` without `else` gives: undefined, but it prints as nothing, is false and holds nothing.
var Blank = &value.Undefined{Message: "the inline if-expression evaluated to false and no else section was defined."}

// Range is Python's range.
type Range struct{ Start, Stop, Step int }

// TypeName implements value.Object.
func (Range) TypeName() string { return "range" }

func (r Range) String() string {
	if r.Step == 1 {
		return fmt.Sprintf("range(%d, %d)", r.Start, r.Stop)
	}
	return fmt.Sprintf("range(%d, %d, %d)", r.Start, r.Stop, r.Step)
}

// Len counts the numbers, up to the largest int.
func (r Range) Len() int {
	span, step := uint(r.Stop-r.Start), uint(r.Step)
	if r.Step < 0 {
		span, step = -span, -step
	}
	if r.Step > 0 && r.Start >= r.Stop || r.Step < 0 && r.Start <= r.Stop {
		return 0
	}
	return int(min((span-1)/step+1, 1<<63-1))
}

// At returns the i-th number.
func (r Range) At(i int) int { return r.Start + i*r.Step }

// View is a dict's keys, values or items, or a set. Kind is its type's name.
type View struct {
	Kind  string
	Items []value.Value
}

// TypeName implements value.Object.
func (v View) TypeName() string { return v.Kind }

func (v View) String() string {
	list := value.Repr(value.NewList(v.Items...))
	switch {
	case v.Kind != "set":
		return v.Kind + "(" + list + ")"
	case len(v.Items) == 0:
		return "set()"
	}
	return "{" + strings.TrimSuffix(list[1:], "]") + "}"
}

func asSet(v value.Value) (View, bool) {
	view, ok := v.(View)
	return view, ok && view.Kind != "dict_values"
}

// Data returns v as plain data: mappings become dicts, and ranges and views become lists. Undefined is an error.
// What holds none of those is returned as it is.
func Data(v value.Value) (value.Value, error) {
	plain, _, err := data(v, 0)
	return plain, err
}

// maxNesting stops a walk through a list that was appended to itself.
const maxNesting = 1000

func data(v value.Value, depth int) (plain value.Value, changed bool, err error) {
	if depth > maxNesting {
		return nil, false, Errorf("RecursionError", "a value is nested more than %d deep", maxNesting)
	}
	switch v := v.(type) {
	case *value.Undefined:
		return nil, false, &UndefinedError{v}
	case *value.List:
		items, changed, err := dataItems(v.Items, depth)
		if !changed {
			return v, false, err
		}
		return value.NewList(items...), true, err
	case value.Tuple:
		items, changed, err := dataItems(v, depth)
		return value.Tuple(items), changed, err
	case *value.Dict:
		return dataDict(v, depth)
	case value.Mapping:
		d, _, err := AsDict(v)
		if err != nil {
			return nil, false, err
		}
		plain, _, err = dataDict(d, depth)
		return plain, true, err
	case Range, View:
		items, err := Iterate(v)
		if err == nil {
			items, _, err = dataItems(items, depth)
		}
		return value.NewList(items...), true, err
	}
	return v, false, nil
}

func dataItems(items []value.Value, depth int) (plain []value.Value, changed bool, err error) {
	plain = items
	for i, item := range items {
		item, differs, err := data(item, depth+1)
		if err != nil {
			return nil, false, err
		}
		if differs && !changed {
			plain, changed = append([]value.Value(nil), items...), true
		}
		if differs {
			plain[i] = item
		}
	}
	return plain, changed, nil
}

func dataDict(d *value.Dict, depth int) (value.Value, bool, error) {
	plain := d
	for key, item := range d.All() {
		item, differs, err := data(item, depth+1)
		if err != nil {
			return nil, false, err
		}
		if differs && plain == d {
			plain = d.Copy()
		}
		if differs {
			plain.Put(key, item)
		}
	}
	return plain, plain != d, nil
}
