package eval

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
	"goplay/templating/internal/syntax"
)

// jump travels from a `break` (true) or a `continue` to its loop.
type jump bool

func (jump) Error() string { return "'break' and 'continue' belong inside a loop" }

// loopCode is a compiled `for`.
type loopCode struct {
	offset          int
	recursive       bool
	scope           *scope
	assign          assignment
	loopSlot        int
	body, otherwise statement
	// keeps applies the loop's `if`, and is nil without one.
	keeps func(*frame, value.Value) (bool, error)
}

func (c *compiler) forStatement(n *syntax.For) statement {
	source := c.expression(n.Source)
	code := &loopCode{offset: n.Source.Offset(), recursive: n.Recursive, otherwise: c.scoped(n.Else)}
	if n.Filter != nil {
		code.keeps = c.loopFilter(n)
	}
	inLoop := c.inLoop
	c.inLoop, c.scope.function.outlived = true, true
	code.scope = c.within(c.scope.function, func() {
		code.assign = c.target(n.Target, c.scope.bind)
		if _, taken := c.scope.assigned["loop"]; taken {
			syntax.Fail(n.Offset(), "Can't assign to special loop variable in for-loop target")
		}
		code.loopSlot = c.scope.bind("loop")
		code.body = c.statements(n.Body)
	})
	c.inLoop = inLoop
	return func(f *frame) error {
		v, err := source(f)
		if err == nil {
			err = code.run(f, v, 0)
		}
		return f.fault(code.offset, err)
	}
}

func (c *compiler) loopFilter(n *syntax.For) func(*frame, value.Value) (bool, error) {
	var assign assignment
	var test expression
	c.within(c.scope.function, func() { assign, test = c.target(n.Target, c.scope.bind), c.expression(n.Filter) })
	return func(f *frame, item value.Value) (bool, error) {
		if err := assign(f, item); err != nil {
			return false, err
		}
		_, holds, err := f.truth(test, n.Filter.Offset())
		return holds, err
	}
}

func (code *loopCode) run(f *frame, source value.Value, depth int) (err error) {
	l := &loop{code: code, frame: f, depth: depth}
	if l.source, _ = source.(*value.List); l.source == nil {
		items, err := py.Iterate(source)
		if err != nil {
			return err
		}
		l.source = value.NewList(items...)
	}
	for ; l.index < len(l.upTo(l.index)) && l.err == nil; l.index++ {
		f.enter(code.scope)
		f.slots[code.loopSlot] = l
		if err = f.run.step(); err == nil {
			err = code.assign(f, l.upTo(l.index)[l.index])
		}
		if err == nil {
			err = code.body(f)
		}
		if breaks, isJump := err.(jump); !isJump && err != nil { //nolint:errorlint // a jump is never wrapped
			return cmp.Or(l.err, err)
		} else if breaks {
			return l.err
		}
	}
	if l.err == nil && l.index == 0 {
		return code.otherwise(f)
	}
	return l.err
}

// loop is the `loop` variable.
type loop struct {
	code  *loopCode
	frame *frame
	// source is read as the loop goes, since the body may add to it. With a filter, kept is what passed of its first items.
	source       *value.List
	kept         []value.Value
	examined     int
	err          error
	index, depth int
	previous     value.Value // the arguments of the last loop.changed()
}

// upTo returns the loop's items, which reach index if there are that many. The filter runs no further ahead than it
// must, since it may depend on what the body does.
func (l *loop) upTo(index int) []value.Value {
	if l.code.keeps == nil {
		return l.source.Items
	}
	for ; len(l.kept) <= index && l.examined < len(l.source.Items) && l.err == nil; l.examined++ {
		item := l.source.Items[l.examined]
		keep, err := l.code.keeps(l.frame, item)
		if l.err = cmp.Or(err, l.frame.run.step()); keep {
			l.kept = append(l.kept, item)
		}
	}
	return l.kept
}

func (l *loop) length() int    { return len(l.upTo(math.MaxInt)) }
func (*loop) TypeName() string { return "LoopContext" }
func (l *loop) String() string { return fmt.Sprintf("<LoopContext %d/%d>", l.index+1, l.length()) }

func (l *loop) Attribute(name string) (value.Value, bool) {
	switch name {
	case "index":
		return l.index + 1, true
	case "index0":
		return l.index, true
	case "revindex":
		return l.length() - l.index, true
	case "revindex0":
		return l.length() - l.index - 1, true
	case "first":
		return l.index == 0, true
	case "last":
		return len(l.upTo(l.index+1)) <= l.index+1, true
	case "length":
		return l.length(), true
	case "depth":
		return l.depth + 1, true
	case "depth0":
		return l.depth, true
	case "previtem":
		return l.neighbour(l.index-1, "previous"), true
	case "nextitem":
		return l.neighbour(l.index+1, "next"), true
	case "cycle":
		return &py.Function{Name: name, Run: l.cycle}, true
	case "changed":
		return &py.Function{Name: name, Run: l.changed}, true
	}
	return nil, false
}

func (l *loop) neighbour(index int, which string) value.Value {
	if items := l.upTo(index); index >= 0 && index < len(items) {
		return items[index]
	}
	return py.Undefinedf("there is no %s item", which)
}

func (l *loop) cycle(args py.Args) (value.Value, error) {
	if len(args.Positional) == 0 {
		return nil, py.TypeErrorf("no items for cycling given")
	}
	return args.Positional[l.index%len(args.Positional)], nil
}

func (l *loop) changed(args py.Args) (value.Value, error) {
	current := value.Tuple(args.Positional)
	same, err := py.Equal(l.previous, current)
	l.previous = current
	return !same, err
}

// Call runs a recursive loop over other items.
func (l *loop) Call(args py.Args) (value.Value, error) {
	if !l.code.recursive {
		return nil, py.TypeErrorf("The loop must be marked 'recursive' to be called recursively.")
	}
	var source value.Value
	if err := args.Bind("iterable", &source); err != nil {
		return nil, err
	}
	inner := *l.frame
	inner.slots = slices.Clone(inner.slots)
	return inner.run.capture(func() error { return l.code.run(&inner, source, l.depth+1) })
}
