package eval

import (
	"goplay/internal/base/value"
	"goplay/templating/internal/py"
	"goplay/templating/internal/syntax"
)

// unopened is a variable's list or dict whose templates have not been evaluated. It lives only inside a chain of
// attributes and items, so that `app.port` doesn't evaluate the rest of `app`.
type unopened struct {
	variable string
	raw      value.Value
}

func (f *frame) open(v value.Value) (value.Value, error) {
	if u, ok := v.(unopened); ok {
		return f.run.Host.Open(u.variable, u.raw)
	}
	return v, nil
}

// part returns u's item, itself unopened if it is a list or a dict.
func (f *frame) part(u unopened, key value.Value) (v value.Value, found bool, err error) {
	item, found, _ := py.Item(u.raw, key)
	switch item.(type) {
	case *value.List, *value.Dict:
		return unopened{u.variable, item}, true, nil
	}
	if found {
		v, err = f.run.Host.Open(u.variable, item)
	}
	return v, found, err
}

func (c *compiler) access(node syntax.Node) expression {
	chain, offset := c.owner(node), node.Offset()
	if !c.Lazy {
		return chain
	}
	return func(f *frame) (value.Value, error) {
		v, err := chain(f)
		if err == nil {
			v, err = f.open(v)
		}
		return v, f.fault(offset, err)
	}
}

// owner compiles an expression whose value may be unopened.
func (c *compiler) owner(node syntax.Node) expression {
	switch n := node.(type) {
	case *syntax.Attribute:
		return c.attribute(n)
	case *syntax.Item:
		return c.item(n)
	case *syntax.Name:
		if c.Lazy {
			return c.peek(n)
		}
	}
	return c.expression(node)
}

func (c *compiler) peek(n *syntax.Name) expression {
	r := c.refer(n)
	return func(f *frame) (value.Value, error) {
		if !f.run.Mutating && !f.env.isolated && f.known(r) == nil {
			if raw := f.run.Host.Peek(r.name); raw != nil {
				return unopened{r.name, raw}, nil
			}
		}
		return f.load(r)
	}
}

func (c *compiler) noteMutation(name string) {
	c.template.mutates = c.template.mutates || py.Mutates(name)
}

func (c *compiler) attribute(n *syntax.Attribute) expression {
	owner, name, offset := c.owner(n.Owner), n.Name, n.Offset()
	c.noteMutation(name)
	if c.Lazy && name == "__class__" {
		return constant(py.Undefinedf("access to attribute '%s' is unsafe.", name))
	}
	// Optional keys are common, so their undefined value is made once.
	missing, _ := py.GetAttr(value.NewDict(0), name)
	plainKey := py.Defined(missing) != nil
	return func(f *frame) (value.Value, error) {
		v, err := owner(f)
		if err != nil {
			return nil, err
		}
		switch o := v.(type) {
		case *value.Dict:
			if item, found := o.Get(name); found && plainKey {
				return item, nil
			} else if plainKey {
				return missing, nil
			}
		case unopened:
			if plainKey {
				if item, found, err := f.part(o, name); found {
					return item, f.fault(offset, err)
				}
			}
			v, err = f.open(v)
		}
		if err == nil {
			v, err = py.GetAttr(v, name)
		}
		return v, f.fault(offset, err)
	}
}

func (c *compiler) item(n *syntax.Item) expression {
	owner, keyOf, offset := c.owner(n.Owner), c.expression(n.Key), n.Offset()
	if key, ok := n.Key.(*syntax.Constant); ok {
		c.noteMutation(value.Str(key.Value))
	}
	return func(f *frame) (value.Value, error) {
		v, key, err := f.both(owner, keyOf)
		if u, ok := v.(unopened); ok && err == nil {
			if item, found, err := f.part(u, key); found {
				return item, f.fault(offset, err)
			}
			v, err = f.open(v)
		}
		if err == nil {
			v, err = py.GetItem(v, key)
		}
		return v, f.fault(offset, err)
	}
}
