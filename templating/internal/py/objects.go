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

// String is what a template writes by mistake, as in "{{ namespace }}" where no variable has that name.
func (f *Function) String() string {
	switch f.Name {
	case "dict", "range":
		return Class(f.Name).String()
	case "namespace", "cycler", "joiner":
		return Class("jinja2.utils." + Capitalize(f.Name)).String()
	}
	return "<built-in method " + f.Name + ">"
}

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
