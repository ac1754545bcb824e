package eval

import (
	"cmp"

	"goplay/internal/base/value"
)

// frame holds the variables of one call of a function. An empty slot is nil, so None is stored as none.
type frame struct {
	run      *Run
	template *Template
	env      *environment
	parent   *frame
	slots    []value.Value
}

type none struct{}

// environment is what a template shares with the templates that it extends, and with its blocks.
type environment struct {
	// exported holds top-level assignments, where something else may read them. passed holds an includer's names.
	exported, passed *value.Dict
	// isolated hides the Host's variables.
	isolated bool
	// blocks lists the versions of each block, the child's first.
	blocks map[string][]*block
	// base is the template that an `extends` named, until it is rendered.
	base *Template
}

func (f *frame) at(p place) *value.Value {
	for range p.up {
		f = f.parent
	}
	return &f.slots[p.slot]
}

func stored(v value.Value) value.Value {
	if v == nil {
		return none{}
	}
	return v
}

func loaded(v value.Value) value.Value {
	if _, isNone := v.(none); isNone {
		return nil
	}
	return v
}

func (f *frame) enter(s *scope) {
	for _, slot := range s.slots {
		f.slots[slot] = nil
	}
}

// known returns a name's value in its stored form if the Host needn't be asked, or else nil.
func (f *frame) known(r *reference) value.Value {
	for _, p := range r.locals {
		if v := *f.at(p); v != nil {
			return v
		}
	}
	if f.env.exported != nil || f.env.passed != nil {
		for _, names := range [...]*value.Dict{f.env.exported, f.env.passed} {
			if v, ok := names.Get(r.name); ok {
				return stored(v)
			}
		}
	}
	if v := *f.at(r.stable); v != nil {
		return v
	}
	return *f.at(r.read)
}

func (f *frame) load(r *reference) (value.Value, error) {
	if v := f.known(r); v != nil {
		return loaded(v), nil
	}
	if r.name == "self" {
		return blockSet{f.run, f.env}, nil
	}
	if !f.env.isolated {
		v, found, stable, err := f.run.Host.Read(r.name)
		if err != nil {
			return nil, &Fault{f.template, r.offset, err}
		}
		if found && stable {
			*f.at(r.stable) = stored(v)
			return v, nil
		} else if found {
			*f.at(r.read) = stored(v)
			return v, nil
		}
	}
	global, _ := f.run.Host.Global(r.name)
	if global == nil {
		return r.missing, nil
	}
	return global, nil
}

// visible returns the names that another template, or a scoped block, gets from here.
func (f *frame) visible(s *snapshot) *value.Dict {
	names := f.env.passed.Copy().Update(f.env.exported)
	for _, r := range s.names {
		var v value.Value
		for _, p := range r.locals {
			if v == nil {
				v = *f.at(p)
			}
		}
		if v != nil {
			names.Put(r.name, loaded(v))
		}
	}
	return names
}

func (f *frame) export(name string, v value.Value) {
	if f.env.exported != nil {
		f.env.exported.Put(name, v)
	}
}

// render runs the top level of t in f, and then that of each template that it extends.
func (t *Template) render(f *frame) error {
	env := f.env
	if t.inherits {
		env.exported = cmp.Or(env.exported, value.NewDict(0))
		for name, b := range t.blocks {
			put(&env.blocks, name, append(env.blocks[name], b))
		}
	}
	if err := t.body(f); err != nil || env.base == nil {
		return err
	}
	base := env.base
	env.base = nil
	return f.run.renderIn(base, env)
}

func (r *Run) renderIn(t *Template, env *environment) error {
	return r.nested(func() error {
		return t.render(&frame{run: r, template: t, env: env, slots: make([]value.Value, t.root.size)})
	})
}
