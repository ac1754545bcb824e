// Package eval compiles a template's tree into closures, and runs them.
package eval

import (
	"errors"
	"fmt"
	"strconv"

	"goplay/internal/base/value"
	"goplay/templating/internal/plugin"
	"goplay/templating/internal/py"
)

// Limits on one render.
const (
	maxSteps = 20_000_000 // turns of loops and calls of macros
	maxDepth = 400        // macros, includes and recursive loops inside each other
)

// Host supplies what lies outside Jinja: variables, plugins and files.
type Host interface {
	// Read evaluates a variable. A stable value would be the same if it were read again.
	Read(name string) (v value.Value, found, stable bool, err error)
	// Peek returns a variable as it was written, if that is a list or a dict with templates in it. Otherwise nil.
	Peek(name string) value.Value
	// Open evaluates what Peek returned, or a part of it.
	Open(name string, raw value.Value) (value.Value, error)
	// Global returns one of the functions that every template sees.
	Global(name string) (value.Value, bool)
	Filter(site *Site, input value.Value, args py.Args) (value.Value, error)
	Test(site *Site, input value.Value, args py.Args) (value.Value, error)
	// Load finds a template by name. One that doesn't exist gives a *NotFoundError.
	Load(name string) (*Template, error)
	// Join turns the output of a macro or a block into a value. It must not keep the Text.
	Join(Output) (value.Value, error)
}

// Site is one use of a filter or a test.
type Site struct {
	Template *Template
	Name     string
	Offset   int
	IsTest   bool
	// Conditional says that it stands in a branch.
	Conditional bool
	// Filter and Test are for the Host to fill in after compiling.
	Filter *plugin.Filter
	Test   *plugin.Test
	// Arguments holds the text of each positional one that is written out, and "" for any other.
	Arguments []string
}

// Fault is an error at a place in a template.
type Fault struct {
	Template *Template
	Offset   int
	Err      error
}

func (f *Fault) Error() string { return f.Err.Error() }
func (f *Fault) Unwrap() error { return f.Err }

// NotFoundError is a template file that doesn't exist.
type NotFoundError struct{ Message string }

func (e *NotFoundError) Error() string { return e.Message }

// NoneStyle says what printing None does.
type NoneStyle uint8

// The styles.
const (
	NoneIsEmpty NoneStyle = iota
	NoneIsSpelt
	NoneIsDropped // it doesn't count as a piece of output
)

// Output is what a template, a macro or a block wrote.
type Output struct {
	Text   []byte
	Pieces int
	// Held says that the only piece is the value Only, which has not been turned into Text.
	Held bool
	Only value.Value
}

// Run is one render.
type Run struct {
	Host Host
	// Hold keeps the value of an output that has a single piece.
	Hold bool
	None NoneStyle
	// Spelling, if set, changes a value that is about to be written as text.
	Spelling func(value.Value) value.Value
	// Printed, if set, hears where in the output each expression was written.
	Printed func(start, end int)
	// Mutating says that lists and dicts may be changed, so the Host must hand out copies. Render sets it.
	Mutating bool
	// FreshLists makes a new list each time that a constant one is evaluated.
	FreshLists bool

	out          Output
	spare        []byte // the buffer of the last capture
	steps, depth int
	// A small template needs no memory beyond the Run.
	root      frame
	rootSlots [4]value.Value
	context   environment
}

// Render runs a template.
func (r *Run) Render(t *Template) (Output, error) {
	f := r.start(t)
	if size := t.lastSize.Load(); size > 0 {
		r.out.Text = make([]byte, 0, size+size/8+8)
	}
	err := t.render(f)
	t.lastSize.Store(int64(len(r.out.Text)))
	return r.out, err
}

// Evaluate runs a template that was compiled from an expression.
func (r *Run) Evaluate(t *Template) (value.Value, error) {
	f := r.start(t)
	v, err := t.expression(f)
	if err == nil && v != py.Blank {
		err = py.Defined(v)
	}
	return v, f.fault(0, err)
}

func (r *Run) start(t *Template) *frame {
	r.Mutating = t.mutates
	r.root = frame{run: r, template: t, env: &r.context, slots: r.rootSlots[:]}
	if t.root.size > len(r.rootSlots) {
		r.root.slots = make([]value.Value, t.root.size)
	}
	return &r.root
}

func (r *Run) step() error {
	if r.steps++; r.steps > maxSteps {
		return fmt.Errorf("more than %d turns of loops and calls of macros are past the limit for a template", maxSteps)
	}
	return nil
}

// nested runs body one level deeper.
func (r *Run) nested(body func() error) error {
	if r.depth >= maxDepth {
		return py.Errorf("RecursionError", "maximum recursion depth exceeded: macros and includes are nested more than %d deep", maxDepth)
	}
	if err := r.step(); err != nil {
		return err
	}
	r.depth++
	err := body()
	r.depth--
	return err
}

// capture runs body, and returns what it wrote as a value.
func (r *Run) capture(body func() error) (value.Value, error) {
	outer, printed := r.out, r.Printed
	r.out, r.spare, r.Printed = Output{Text: r.spare}, nil, nil
	err := r.nested(body)
	captured := r.out
	r.out, r.spare, r.Printed = outer, captured.Text[:0], printed
	if err != nil {
		return nil, err
	}
	return r.Host.Join(captured)
}

// piece begins another piece of output.
func (r *Run) piece() error {
	if r.out.Pieces++; r.out.Held {
		r.out.Held = false
		return r.spell(r.out.Only)
	}
	return py.CheckText(len(r.out.Text))
}

func (r *Run) write(text string) error {
	err := r.piece()
	r.out.Text = append(r.out.Text, text...)
	return err
}

func (r *Run) print(v value.Value) error {
	if v == nil && r.None == NoneIsDropped {
		return nil
	} else if v == py.Blank {
		v = ""
	}
	if err := r.piece(); err != nil {
		return err
	}
	if r.Hold && r.out.Pieces == 1 {
		if r.Mutating {
			v = value.DeepCopy(v)
		}
		r.out.Held, r.out.Only = true, v
		return py.Defined(v)
	}
	start := len(r.out.Text)
	err := r.spell(v)
	if r.Printed != nil {
		r.Printed(start, len(r.out.Text))
	}
	return err
}

func (r *Run) spell(v value.Value) (err error) {
	if r.Spelling != nil {
		v = r.Spelling(v)
	}
	if text, ok := value.AsString(v); ok {
		r.out.Text = append(r.out.Text, text...)
	} else if n, ok := v.(int); ok {
		r.out.Text = strconv.AppendInt(r.out.Text, int64(n), 10)
	} else if v != nil || r.None == NoneIsSpelt {
		text, err = Spell(v)
		r.out.Text = append(r.out.Text, text...)
	}
	return err
}

// Spell returns the text that printing v writes.
func Spell(v value.Value) (string, error) {
	switch v := v.(type) {
	case value.Bytes:
		return string(v), nil
	case py.NamedTuple:
		return v.String(), nil
	}
	plain, err := py.Data(v)
	return value.Str(plain), err
}

// fault gives an error its place, unless it has one.
func (f *frame) fault(offset int, err error) error {
	switch e := err.(type) { //nolint:errorlint // an error from inside a variable wraps a Fault, and needs one of its own
	case nil, *Fault, jump:
		return err
	case *py.UndefinedError:
		offset = f.template.firstMention(e.Undefined, offset)
	}
	return &Fault{f.template, offset, err}
}

// Innermost returns the deepest Fault in err's chain, or nil.
func Innermost(err error) (fault *Fault) {
	for {
		inner, ok := errors.AsType[*Fault](err)
		if !ok {
			return fault
		}
		fault, err = inner, inner.Err
	}
}
