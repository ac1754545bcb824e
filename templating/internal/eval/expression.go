package eval

import (
	"cmp"
	"fmt"
	"slices"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
	"goplay/templating/internal/syntax"
)

func constant(v value.Value) expression {
	return func(*frame) (value.Value, error) { return v, nil }
}

func (c *compiler) expression(node syntax.Node) expression {
	if v, ok := c.fold(node); ok {
		return folded(v)
	}
	switch n := node.(type) {
	case *syntax.Constant:
		return c.embedded(n)
	case *syntax.Name:
		r := c.refer(n)
		return func(f *frame) (value.Value, error) { return f.load(r) }
	case *syntax.Sequence:
		return c.sequence(n)
	case *syntax.Dict:
		return c.dict(n)
	case *syntax.Unary:
		return c.unary(n)
	case *syntax.Binary:
		return c.binary(n)
	case *syntax.Concat:
		return c.concat(n)
	case *syntax.Compare:
		return c.compare(n)
	case *syntax.Conditional:
		return c.conditionalExpression(n)
	case *syntax.Attribute, *syntax.Item:
		return c.access(n)
	case *syntax.Slice:
		return c.slice(n)
	case *syntax.Call:
		return c.call(n)
	case *syntax.Filter:
		return c.filter(n)
	case *syntax.Test:
		return c.test(n)
	case *syntax.Captured:
		return c.captured(n)
	case *syntax.Macro:
		return c.macro(n)
	}
	panic(fmt.Sprintf("%T is no expression", node))
}

// fold returns the value of a constant, or of a flat list of constants. A missing node is None.
func (c *compiler) fold(node syntax.Node) (value.Value, bool) {
	switch n := node.(type) {
	case nil:
		return nil, true
	case *syntax.Constant:
		text, _ := n.Value.(string)
		return n.Value, !value.LooksLikeTemplate(text) || c.Sealed || !c.Embedded && c.inLookup == 0
	case *syntax.Sequence:
		items, ok := c.foldScalars(n.Items)
		if n.Tuple {
			return value.Tuple(items), ok
		}
		return value.NewList(items...), ok
	}
	return nil, false
}

func (c *compiler) foldScalars(nodes []syntax.Node) (items []value.Value, ok bool) {
	for _, node := range nodes {
		if _, isScalar := node.(*syntax.Constant); !isScalar {
			return nil, false
		}
		item, ok := c.fold(node)
		if !ok {
			return nil, false
		}
		items = append(items, item)
	}
	return slices.Clip(items), true
}

func folded(v value.Value) expression {
	list, isList := v.(*value.List)
	if !isList {
		return constant(v)
	}
	return func(f *frame) (value.Value, error) {
		if f.run.Mutating || f.run.FreshLists {
			return value.NewList(slices.Clone(list.Items)...), nil
		}
		return list, nil
	}
}

// embedded is a string constant with a template in it, where Ansible renders that: in a lookup's terms, say.
func (c *compiler) embedded(n *syntax.Constant) expression {
	literal := &value.Literal{Text: value.Str(n.Value), Computed: true}
	if !c.Embedded {
		return constant(literal)
	}
	return func(f *frame) (value.Value, error) { return f.run.Host.Open("", literal) }
}

func (c *compiler) expressions(nodes []syntax.Node) []expression {
	compiled := make([]expression, len(nodes))
	for i, node := range nodes {
		compiled[i] = c.expression(node)
	}
	return compiled
}

func (f *frame) evaluate(list []expression) (items []value.Value, err error) {
	items = make([]value.Value, len(list))
	for i, item := range list {
		if items[i], err = item(f); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (f *frame) both(left, right expression) (a, b value.Value, err error) {
	if a, err = left(f); err == nil {
		b, err = right(f)
	}
	return a, b, err
}

// truth evaluates e, which stands at offset, and returns its value too.
func (f *frame) truth(e expression, offset int) (value.Value, bool, error) {
	v, err := e(f)
	if known, ok := v.(bool); ok || err != nil {
		return v, known, err
	}
	known, err := py.Truth(v)
	return v, known, f.fault(offset, err)
}

func (c *compiler) sequence(n *syntax.Sequence) expression {
	list, isTuple, offset := c.expressions(n.Items), n.Tuple, n.Offset()
	return func(f *frame) (value.Value, error) {
		items, err := f.evaluate(list)
		if err != nil {
			return nil, err
		}
		if isTuple {
			return f.bounded(value.Tuple(items), offset)
		}
		return f.bounded(value.NewList(items...), offset)
	}
}

// bounded refuses a container that has grown past the limit. One that may yet change can't be measured.
func (f *frame) bounded(v value.Value, offset int) (value.Value, error) {
	if f.run.Mutating {
		return v, nil
	}
	return v, f.fault(offset, py.CheckSize(v))
}

func (c *compiler) dict(n *syntax.Dict) expression {
	keys, values, offset := c.expressions(n.Keys), c.expressions(n.Values), n.Offset()
	return func(f *frame) (value.Value, error) {
		d := value.NewDict(len(keys))
		for i := range keys {
			key, item, err := f.both(keys[i], values[i])
			if err == nil {
				err = py.Hashable(key)
			}
			if err != nil {
				return nil, f.fault(offset, err)
			}
			d.Put(key, item)
		}
		return f.bounded(d, offset)
	}
}

func (c *compiler) unary(n *syntax.Unary) expression {
	operand, offset, apply := c.expression(n.Operand), n.Offset(), py.Neg
	switch n.Operator {
	case "not":
		return func(f *frame) (value.Value, error) {
			_, known, err := f.truth(operand, offset)
			return !known, err
		}
	case "+":
		apply = py.Pos
	}
	return func(f *frame) (value.Value, error) {
		v, err := operand(f)
		if err == nil {
			v, err = apply(v)
		}
		return v, f.fault(offset, err)
	}
}

func (c *compiler) binary(n *syntax.Binary) expression {
	left, right, offset := c.expression(n.Left), c.expression(n.Right), n.Offset()
	if decisive := n.Operator == "or"; decisive || n.Operator == "and" {
		return func(f *frame) (value.Value, error) {
			if v, known, err := f.truth(left, offset); known == decisive || err != nil {
				return v, err
			}
			return right(f)
		}
	}
	apply := map[string]func(a, b value.Value) (value.Value, error){
		"+": py.Add, "-": py.Sub, "/": py.Div, "//": py.FloorDiv, "%": py.Mod, "**": py.Pow,
	}[n.Operator]
	if n.Operator == "*" {
		return c.product(left, right, offset)
	}
	if n.Operator == "%" && c.Lazy {
		apply = func(a, b value.Value) (value.Value, error) {
			v, err := py.Mod(a, b)
			return v, cmp.Or(py.Defined(value.Listed(b)...), err)
		}
	}
	return func(f *frame) (value.Value, error) {
		a, b, err := f.both(left, right)
		if err == nil {
			a, err = apply(a, b)
		}
		return a, f.fault(offset, err)
	}
}

func (c *compiler) product(left, right expression, offset int) expression {
	return func(f *frame) (value.Value, error) {
		a, b, err := f.both(left, right)
		if err != nil {
			return nil, err
		}
		v, err := py.Mul(a, b)
		if err != nil {
			return nil, f.fault(offset, err)
		}
		return f.bounded(v, offset)
	}
}

func (c *compiler) concat(n *syntax.Concat) expression {
	parts, offset := c.expressions(n.Parts), n.Offset()
	return func(f *frame) (value.Value, error) {
		joined := make([]byte, 0, 64)
		for _, part := range parts {
			v, err := part(f)
			if err != nil {
				return nil, err
			}
			text, err := py.Str(v)
			if err == nil {
				err = py.CheckText(len(joined) + len(text))
			}
			if err != nil {
				return nil, f.fault(offset, err)
			}
			joined = append(joined, text...)
		}
		return string(joined), nil
	}
}

func comparison(operator string) func(a, b value.Value) (bool, error) {
	switch operator {
	case "==":
		return py.Equal
	case "in", "not in":
		wanted := operator == "in"
		return func(a, b value.Value) (bool, error) {
			found, err := py.Contains(b, a)
			return found == wanted, err
		}
	}
	return func(a, b value.Value) (bool, error) { return py.Compare(operator, a, b) }
}

func (c *compiler) compare(n *syntax.Compare) expression {
	operands, offset := c.expressions(n.Operands), n.Offset()
	var comparisons []func(a, b value.Value) (bool, error)
	for _, operator := range n.Operators {
		comparisons = append(comparisons, comparison(operator))
	}
	return func(f *frame) (value.Value, error) {
		a, err := operands[0](f)
		for i := 0; err == nil && i < len(comparisons); i++ {
			var b value.Value
			if b, err = operands[i+1](f); err != nil {
				break
			}
			if holds, err := comparisons[i](a, b); !holds || err != nil {
				return false, f.fault(offset, err)
			}
			a = b
		}
		return true, err
	}
}

func (c *compiler) conditionalExpression(n *syntax.Conditional) expression {
	c.conditional++
	test, then, otherwise, offset := c.expression(n.Test), c.expression(n.Then), constant(py.Blank), n.Test.Offset()
	if n.Else != nil {
		otherwise = c.expression(n.Else)
	}
	c.conditional--
	return func(f *frame) (value.Value, error) {
		if _, holds, err := f.truth(test, offset); err != nil {
			return nil, err
		} else if holds {
			return then(f)
		}
		return otherwise(f)
	}
}

func (c *compiler) slice(n *syntax.Slice) expression {
	parts, offset := c.expressions(append([]syntax.Node{n.Owner}, n.Limits[:]...)), n.Offset()
	return func(f *frame) (value.Value, error) {
		items, err := f.evaluate(parts)
		if err != nil {
			return nil, err
		}
		v, err := py.Slice(items[0], items[1], items[2], items[3])
		return v, f.fault(offset, err)
	}
}

func (c *compiler) captured(n *syntax.Captured) expression {
	extended := c.extended
	c.extended = false
	body := c.scoped(n.Body)
	c.extended = extended
	return func(f *frame) (value.Value, error) { return f.run.capture(func() error { return body(f) }) }
}
