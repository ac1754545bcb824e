package eval

import (
	"errors"
	"fmt"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
	"goplay/templating/internal/syntax"
)

func (c *compiler) statements(nodes []syntax.Node) statement {
	list := make([]statement, len(nodes))
	for i, node := range nodes {
		list[i] = c.statement(node)
	}
	if len(list) == 1 {
		return list[0]
	}
	return func(f *frame) error {
		for _, s := range list {
			if err := s(f); err != nil {
				return err
			}
		}
		return nil
	}
}

// scoped compiles statements whose assignments end with them.
func (c *compiler) scoped(nodes []syntax.Node) statement {
	var body statement
	s := c.within(c.scope.function, func() { body = c.statements(nodes) })
	return func(f *frame) error {
		f.enter(s)
		return body(f)
	}
}

func (c *compiler) statement(node syntax.Node) statement {
	switch n := node.(type) {
	case *syntax.Text:
		text, offset := n.Text, n.Offset()
		return c.unlessExtended(func(f *frame) error { return f.fault(offset, f.run.write(text)) })
	case *syntax.Print:
		return c.unlessExtended(c.print(n))
	case *syntax.Do:
		e := c.expression(n.Value)
		return func(f *frame) error { _, err := e(f); return err }
	case *syntax.If:
		return c.ifStatement(n)
	case *syntax.For:
		return c.forStatement(n)
	case *syntax.Jump:
		if !c.inLoop {
			syntax.Fail(n.Offset(), "'break' and 'continue' belong inside a loop")
		}
		return func(*frame) error { return jump(n.Break) }
	case *syntax.Set:
		return c.set(c.expression(n.Value), n)
	case *syntax.With:
		return c.with(n)
	case *syntax.Autoescape:
		return c.autoescape(n)
	case *syntax.Block:
		return c.unlessExtended(c.block(n))
	case *syntax.Extends:
		return c.extends(n)
	case *syntax.Include:
		return c.include(n)
	case *syntax.Import:
		return c.importStatement(n)
	}
	panic(fmt.Sprintf("%T is no statement", node))
}

// unlessExtended silences output once the template has named a parent.
func (c *compiler) unlessExtended(s statement) statement {
	if !c.extended {
		return s
	}
	return func(f *frame) error {
		if f.env.base != nil {
			return nil
		}
		return s(f)
	}
}

func (c *compiler) print(n *syntax.Print) statement {
	e, offset := c.expression(n.Value), n.Offset()
	return func(f *frame) error {
		v, err := e(f)
		if err == nil {
			err = f.run.print(v)
		}
		return f.fault(offset, err)
	}
}

func (c *compiler) ifStatement(n *syntax.If) statement {
	c.conditional++
	test, then, otherwise, offset := c.expression(n.Test), c.statements(n.Then), c.statements(n.Else), n.Offset()
	c.conditional--
	return func(f *frame) error {
		if _, holds, err := f.truth(test, offset); err != nil {
			return err
		} else if holds {
			return then(f)
		}
		return otherwise(f)
	}
}

type assignment func(*frame, value.Value) error

func (c *compiler) set(source expression, n *syntax.Set) statement {
	assign, offset := c.target(n.Target, c.scope.assign), n.Offset()
	return func(f *frame) error {
		v, err := source(f)
		if err == nil {
			err = assign(f, v)
		}
		return f.fault(offset, err)
	}
}

func (c *compiler) assignName(name string, slotOf func(string) int) assignment {
	slot, exported := slotOf(name), c.scope.topLevel
	return func(f *frame, v value.Value) error {
		if f.slots[slot] = stored(v); exported {
			f.export(name, v)
		}
		return nil
	}
}

func (c *compiler) target(node syntax.Node, slotOf func(string) int) assignment {
	switch n := node.(type) {
	case *syntax.Name:
		return c.assignName(n.Name, slotOf)
	case *syntax.Attribute:
		owner := c.expression(n.Owner)
		return func(f *frame, v value.Value) error {
			o, err := owner(f)
			if ns, ok := o.(*namespace); ok {
				ns.names.Put(n.Name, v)
			} else if err == nil {
				err = errors.New("cannot assign attribute on non-namespace object")
			}
			return err
		}
	}
	var parts []assignment
	for _, item := range node.(*syntax.Sequence).Items {
		parts = append(parts, c.target(item, slotOf))
	}
	return func(f *frame, v value.Value) error {
		items, err := unpack(v, len(parts))
		for i := 0; err == nil && i < len(parts); i++ {
			err = parts[i](f, items[i])
		}
		return err
	}
}

func unpack(v value.Value, count int) ([]value.Value, error) {
	items, err := py.Iterate(v)
	switch {
	case err != nil && py.IsKind(err, "TypeError"):
		err = py.TypeErrorf("cannot unpack non-iterable %s object", value.TypeName(v))
	case err == nil && len(items) > count:
		err = py.ValueErrorf("too many values to unpack (expected %d)", count)
	case err == nil && len(items) < count:
		err = py.ValueErrorf("not enough values to unpack (expected %d, got %d)", count, len(items))
	}
	return items, err
}

func (c *compiler) with(n *syntax.With) statement {
	var sources []expression
	for _, set := range n.Sets {
		sources = append(sources, c.expression(set.Value))
	}
	var steps []statement
	s := c.within(c.scope.function, func() {
		for i, set := range n.Sets {
			steps = append(steps, c.set(sources[i], set))
		}
		steps = append(steps, c.statements(n.Body))
	})
	return func(f *frame) (err error) {
		f.enter(s)
		for i := 0; err == nil && i < len(steps); i++ {
			err = steps[i](f)
		}
		return err
	}
}

// autoescape is only a scope, since Ansible escapes nothing. It once did, and goplay won't pretend to.
func (c *compiler) autoescape(n *syntax.Autoescape) statement {
	enabled, body, escapes := c.expression(n.Enabled), c.scoped(n.Body), c.Escapes
	return func(f *frame) error {
		if _, on, err := f.truth(enabled, n.Offset()); err != nil {
			return err
		} else if on && escapes {
			return f.fault(n.Offset(), errors.New("autoescape is not supported; use the escape filter"))
		}
		return body(f)
	}
}
