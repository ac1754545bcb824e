package eval

import (
	"slices"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
	"goplay/templating/internal/syntax"
)

// macroCode is a compiled macro. The slot of a special name is -1 if the body doesn't mention it.
type macroCode struct {
	name                    string
	function                *function
	parameters              []string
	slots                   []int
	defaults                []expression
	caller, varargs, kwargs int
	body                    statement
}

func (c *compiler) macro(n *syntax.Macro) expression {
	code := &macroCode{name: n.Name, function: &function{}, parameters: n.Parameters}
	inLoop, extended, mentioned := c.inLoop, c.extended, len(c.template.references)
	c.inLoop, c.extended, c.scope.function.outlived = false, false, true
	c.within(code.function, func() {
		for i, name := range n.Parameters {
			fallback := constant(py.Undefinedf("parameter '%s' was not provided", name))
			if n.Defaults[i] != nil {
				fallback = c.expression(n.Defaults[i])
			}
			code.slots, code.defaults = append(code.slots, c.scope.assign(name)), append(code.defaults, fallback)
		}
		code.body = c.statements(n.Body)
		special := func(name string) int {
			if slices.Contains(n.Parameters, name) ||
				!slices.ContainsFunc(c.template.references[mentioned:], func(r *reference) bool { return r.name == name }) {
				return -1
			}
			return c.scope.bind(name)
		}
		code.caller, code.varargs, code.kwargs = special("caller"), special("varargs"), special("kwargs")
	})
	c.inLoop, c.extended = inLoop, extended
	return func(f *frame) (value.Value, error) { return &macro{macroCode: code, definer: f}, nil }
}

// macro is a macro's code with the frame in which it was defined.
type macro struct {
	*macroCode
	definer *frame
	// idle is the frame of a finished call, for the next to use.
	idle *frame
}

func (*macro) TypeName() string { return "Macro" }
func (m *macro) String() string { return "<Macro '" + m.name + "'>" }

func (m *macro) Attribute(name string) (value.Value, bool) {
	return value.DictOf("name", m.name, "arguments", value.Tuple(value.ListOf(m.parameters).Items),
		"caller", m.caller >= 0, "catch_varargs", m.varargs >= 0, "catch_kwargs", m.kwargs >= 0).Get(name)
}

func (m *macro) Call(args py.Args) (value.Value, error) {
	f := m.idle
	if m.idle = nil; f == nil {
		f = &frame{run: m.definer.run, template: m.definer.template, env: m.definer.env, parent: m.definer}
		f.slots = make([]value.Value, m.function.size)
	}
	if clear(f.slots); !m.function.outlived {
		defer func() { m.idle = f }()
	}
	if err := m.bind(f, args); err != nil {
		return nil, err
	}
	return f.run.capture(func() error {
		for i, slot := range m.slots {
			if f.slots[slot] == nil {
				v, err := m.defaults[i](f)
				if err != nil {
					return err
				}
				f.slots[slot] = stored(v)
			}
		}
		return m.body(f)
	})
}

func (m *macro) bind(f *frame, args py.Args) error {
	given := min(len(args.Positional), len(m.slots))
	for i, v := range args.Positional[:given] {
		f.slots[m.slots[i]] = stored(v)
	}
	if m.varargs >= 0 {
		f.slots[m.varargs] = value.Tuple(args.Positional[given:])
	} else if given < len(args.Positional) {
		return py.TypeErrorf("macro '%s' takes not more than %d argument(s)", m.name, len(m.slots))
	}
	var surplus *value.Dict
	if m.kwargs >= 0 {
		surplus = value.NewDict(0)
		f.slots[m.kwargs] = surplus
	}
	if m.caller >= 0 {
		f.slots[m.caller] = py.Undefinedf("No caller defined")
	}
	for _, k := range args.Keywords {
		switch at := slices.Index(m.parameters, k.Name); {
		case at >= given:
			f.slots[m.slots[at]] = stored(k.Value)
		case k.Name == "caller" && m.caller >= 0:
			f.slots[m.caller] = stored(k.Value)
		case surplus != nil:
			surplus.Put(k.Name, k.Value)
		default:
			return py.TypeErrorf("macro '%s' takes no keyword argument '%s'", m.name, k.Name)
		}
	}
	return nil
}
