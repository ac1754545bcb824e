package eval

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
	"goplay/templating/internal/syntax"
)

// loader compiles the naming of another template: one name, or a list of which the first that exists counts.
func (c *compiler) loader(node syntax.Node) func(*frame) (*Template, error) {
	// What the other template does to the lists and dicts that they share is not known here.
	c.template.mutates = true
	names := c.expression(node)
	return func(f *frame) (*Template, error) {
		v, err := names(f)
		if err == nil {
			err = py.Defined(v)
		}
		if err != nil {
			return nil, err
		}
		if name, ok := value.AsString(v); ok {
			return f.run.Host.Load(name)
		}
		for _, choice := range value.Listed(v) {
			if name, ok := value.AsString(choice); ok {
				if t, err := f.run.Host.Load(name); !isNotFound(err) {
					return t, err
				}
			}
		}
		return nil, &NotFoundError{"none of the templates given were found: " + strings.Join(value.Strings(v), ", ")}
	}
}

func isNotFound(err error) bool {
	_, missing := err.(*NotFoundError) //nolint:errorlint // one that an included template lacks is another matter
	return missing
}

// environmentFor compiles the making of what an included or imported template sees.
func (c *compiler) environmentFor(withContext bool) func(*frame) *environment {
	locals := c.snapshot()
	return func(f *frame) *environment {
		if !withContext {
			return &environment{isolated: true}
		}
		return &environment{passed: f.visible(locals), isolated: f.env.isolated}
	}
}

func (c *compiler) include(n *syntax.Include) statement {
	load, env := c.loader(n.Template), c.environmentFor(n.WithContext)
	return func(f *frame) error {
		t, err := load(f)
		if err == nil {
			err = f.run.renderIn(t, env(f))
		} else if n.IgnoreMissing && isNotFound(err) {
			return nil
		}
		return f.fault(n.Offset(), err)
	}
}

// module is an imported template.
type module struct {
	file    string
	exports *value.Dict
	output  value.Value
}

func (*module) TypeName() string { return "TemplateModule" }
func (m *module) Text() string   { return value.Str(m.output) }

func (m *module) Attribute(name string) (value.Value, bool) {
	v, found := m.exports.Get(name)
	return v, found && !strings.HasPrefix(name, "_")
}

func (c *compiler) importStatement(n *syntax.Import) statement {
	load, envOf := c.loader(n.Template), c.environmentFor(n.WithContext)
	aliases := n.Aliases
	if n.Alias != "" {
		aliases = []string{n.Alias}
	}
	var assignments []assignment
	for _, alias := range aliases {
		assignments = append(assignments, c.assignName(alias, c.scope.assign))
	}
	return func(f *frame) error {
		t, err := load(f)
		if err != nil {
			return f.fault(n.Offset(), err)
		}
		m, env := &module{file: t.File, exports: value.NewDict(0)}, envOf(f)
		env.exported = m.exports
		m.output, err = f.run.capture(func() error { return f.run.renderIn(t, env) })
		for i := 0; err == nil && i < len(assignments); i++ {
			if n.Alias != "" {
				err = assignments[i](f, m)
			} else {
				err = assignments[i](f, m.imported(n.Names[i]))
			}
		}
		return f.fault(n.Offset(), err)
	}
}

func (m *module) imported(name string) value.Value {
	if v, found := m.Attribute(name); found {
		return v
	}
	return py.Undefinedf("the template '%s' does not export the requested name '%s'", m.file, name)
}

func (c *compiler) extends(n *syntax.Extends) statement {
	if !c.scope.topLevel {
		syntax.Fail(n.Offset(), "cannot use extend from a non top-level scope")
	}
	load := c.loader(n.Template)
	c.template.inherits, c.extended = true, true
	return func(f *frame) (err error) {
		if f.env.base != nil {
			err = errors.New("extended multiple times")
		} else {
			f.env.base, err = load(f)
		}
		return f.fault(n.Offset(), err)
	}
}

// block is one template's version of a block.
type block struct {
	name      string
	required  bool
	template  *Template
	function  *function
	superSlot int
	body      statement
}

func (c *compiler) block(n *syntax.Block) statement {
	if c.template.blocks[n.Name] != nil {
		syntax.Fail(n.Offset(), "block '%s' defined twice", n.Name)
	}
	b := &block{name: n.Name, required: n.Required, template: c.template, function: &function{}}
	put(&c.template.blocks, n.Name, b)
	c.template.inherits = true
	locals := c.snapshot()
	outer, inLoop, extended := c.scope, c.inLoop, c.extended
	c.scope, c.inLoop, c.extended = nil, false, false
	c.within(b.function, func() { b.superSlot, b.body = c.scope.bind("super"), c.statements(n.Body) })
	c.scope, c.inLoop, c.extended = outer, inLoop, extended
	return func(f *frame) error {
		env := f.env
		if n.Scoped {
			env = &environment{passed: f.visible(locals), isolated: env.isolated, blocks: env.blocks}
		}
		chosen := env.blocks[n.Name][0]
		if chosen.required {
			return f.fault(n.Offset(), fmt.Errorf("Required block '%s' not found", n.Name))
		}
		return f.fault(n.Offset(), f.run.nested(boundBlock{f.run, env, chosen}.render))
	}
}

// boundBlock is a block that can be called, as `super` and `self.name` are.
type boundBlock struct {
	run   *Run
	env   *environment
	block *block
}

func (boundBlock) TypeName() string { return "BlockReference" }

func (b boundBlock) render() error {
	f := &frame{run: b.run, template: b.block.template, env: b.env, slots: make([]value.Value, b.block.function.size)}
	f.slots[b.block.superSlot], _ = b.Attribute("super")
	return b.block.body(f)
}

func (b boundBlock) Call(args py.Args) (value.Value, error) {
	if err := args.Bind(); err != nil {
		return nil, err
	}
	return b.run.capture(b.render)
}

func (b boundBlock) Attribute(name string) (value.Value, bool) {
	versions := b.env.blocks[b.block.name]
	if next := slices.Index(versions, b.block) + 1; next < len(versions) {
		return boundBlock{b.run, b.env, versions[next]}, name == "super"
	}
	return py.Undefinedf("there is no parent block called '%s'.", b.block.name), name == "super"
}

// blockSet is the `self` variable.
type blockSet struct {
	run *Run
	env *environment
}

func (blockSet) TypeName() string { return "TemplateReference" }

func (s blockSet) Attribute(name string) (value.Value, bool) {
	if versions := s.env.blocks[name]; len(versions) > 0 {
		return boundBlock{s.run, s.env, versions[0]}, true
	}
	return nil, false
}
