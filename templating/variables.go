package templating

import (
	"errors"
	"slices"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

// Read evaluates a variable for the template.
func (r *render) Read(name string) (v value.Value, found, stable bool, err error) {
	if v, found = r.rawVariable(name); name == "vars" {
		return &watched{&view{Templar: r.Templar, raw: !r.engine.dialect.NativeValues, typeName: "dict"}, r}, true, true, nil
	} else if !found {
		return nil, false, false, nil
	}
	if unknown, ok := v.(*value.Unknown); ok {
		return nil, true, false, unknown
	}
	stable = true
	if _, isView := v.(value.Mapping); !isView && (value.Survey(v)&r.engine.pending != 0 || r.tracked != nil) {
		if v, stable, err = r.evaluateOnce(name, v); err != nil {
			return nil, true, false, err
		}
	}
	// Jinja reads a variable again each time that it enters a loop's body, unless it is named outside too.
	return r.receive(v), true, stable && !r.makesCopies() || r.engine.dialect.NativeValues, nil
}

// evaluateOnce evaluates a variable, and remembers the value if nothing on the way could have given another.
func (r *render) evaluateOnce(name string, raw value.Value) (v value.Value, stable bool, err error) {
	if v, ok := r.keeper.values[name]; ok {
		return v, true, nil
	}
	before := r.root.volatile
	if v, err = r.evaluate(name, raw); err != nil || r.root.volatile != before {
		return v, false, err
	}
	if r.keeper.values == nil {
		r.keeper.values = map[string]value.Value{}
	}
	r.keeper.values[name] = v
	return v, true, nil
}

// evaluate resolves what a variable holds. One whose template is undefined is itself undefined.
func (r *render) evaluate(name string, raw value.Value) (value.Value, error) {
	policy := deferSecrets
	if isContainer(raw) && r.engine.dialect.LazyContainers {
		policy = deferErrors
	}
	v, err := r.resolve(raw, policy)
	if err == nil {
		if isContainer(v) && value.Inspect(v)&value.HoldsLazy != 0 {
			r.root.volatile++ // a deferred error may be a loop that only this way in would meet
		}
		return v, nil
	}
	if err = r.engine.insideVariable(name, raw, err); !IsUndefined(err) || r.engine.dialect.UndefinedInsideIsFatal {
		return nil, err
	}
	return deferred(err), nil
}

func isContainer(v value.Value) bool {
	switch v.(type) {
	case *value.List, *value.Dict:
		return true
	}
	return false
}

// isForeign reports whether v holds text that must never be evaluated: a host's, or a template that nobody vouched for.
func isForeign(v value.Value) bool {
	return value.Survey(v)&(value.HoldsUnsafe|value.HoldsInertTemplate) != 0
}

// receive lets a value into the template. Every value from outside passes through here.
func (r *render) receive(v value.Value) value.Value {
	if mapping, ok := v.(value.Mapping); ok {
		if _, isScope := mapping.(*view); !isScope && mapping.TypeName() == "dict" {
			return &dictView{watched: watched{mapping, r}}
		}
		return &watched{mapping, r}
	}
	if isForeign(v) {
		r.tainted = true
	}
	if r.tracked != nil {
		return r.tracked.receive(v, map[value.Value]value.Value{})
	}
	return r.own(v)
}

// makesCopies reports whether the template could tell a variable's value from a copy of it.
func (r *render) makesCopies() bool { return r.run.Mutating || r.tracked != nil }

// Peek returns a list or a dict with templates in it, as it was written.
func (r *render) Peek(name string) value.Value {
	if raw, _ := r.rawVariable(name); isContainer(raw) && value.Inspect(raw)&(value.HoldsTemplate|value.HoldsVault) != 0 {
		// Its parts can't tell that its keys came from a host.
		r.tainted = r.tainted || value.Inspect(raw)&value.HoldsUnsafe != 0
		return raw
	}
	return nil
}

// Open evaluates a part of a variable, or a template inside a string constant.
func (r *render) Open(name string, raw value.Value) (value.Value, error) {
	if name == "" {
		r.warnOfEmbeddedTemplate()
	}
	v, err := r.evaluate(name, raw)
	return r.receive(v), err
}

func (r *render) warnOfEmbeddedTemplate() {
	r.Warn("Jinja constant strings should not contain embedded templates. This feature will be disabled by default in ansible-core 2.23.")
}

// watched is a Mapping whose items are received by a render as they are read.
type watched struct {
	value.Mapping
	reader *render
}

func (w *watched) Item(key string) (v value.Value, found bool, err error) {
	if inner, ok := w.Mapping.(*view); ok {
		v, found, err = inner.item(key, w.reader)
	} else {
		v, found, err = w.Mapping.Item(key)
	}
	return w.reader.receive(v), found, err
}

func (w *watched) Keys() []string {
	_ = w.reader.reaches(ReachNames, "") // a Monitor that objects has to remember it
	return w.Mapping.Keys()
}

func (w *watched) Has(key string) (bool, error) {
	if inner, ok := w.Mapping.(*view); ok {
		return inner.Has(key)
	}
	_, found, err := w.Mapping.Item(key)
	if _, unknown := errors.AsType[*value.Unknown](err); unknown {
		return false, err
	}
	return found, nil
}

// dictView is a watched that a mode has put in a dict's place. A template must not be able to tell.
type dictView struct {
	watched
	own *value.Dict
}

// Own implements py.DictView.
func (d *dictView) Own() (*value.Dict, error) {
	if d.own != nil {
		return d.own, nil
	}
	data, err := py.Data(&d.watched)
	d.own, _ = data.(*value.Dict)
	return d.own, err
}

func (d *dictView) Keys() []string {
	if d.own != nil {
		return d.own.Names()
	}
	return d.watched.Keys()
}

func (d *dictView) Item(key string) (value.Value, bool, error) {
	if d.own != nil {
		item, found := d.own.Get(key)
		return item, found, nil
	}
	return d.watched.Item(key)
}

func (d *dictView) Has(key string) (bool, error) {
	if d.own != nil {
		return d.own.Has(key), nil
	}
	return d.watched.Has(key)
}

// view is a Scope as a Mapping.
type view struct {
	Templar
	typeName string
	// raw leaves the templates in its items as they were written.
	raw bool
}

// View returns one host's entry in `hostvars`. Each item is evaluated in that host's Scope when it is read.
func (t *Templar) View(names Scope) value.Mapping {
	return &view{Templar: Templar{engine: t.engine, scope: names, monitor: t.engine.options.Monitor}, typeName: "HostVarsVars"}
}

func (v *view) TypeName() string { return v.typeName }

// hides keeps a view out of itself.
func (v *view) hides(name string) bool {
	return name == "vars" || name == "hostvars" && v.typeName != "dict"
}

func (v *view) Keys() []string { return slices.DeleteFunc(slices.Clone(v.VariableNames()), v.hides) }

func (v *view) Has(key string) (bool, error) {
	item, found := v.scope.Lookup(key)
	if unknown, ok := item.(*value.Unknown); ok {
		return false, unknown
	}
	return found && !v.hides(key), nil
}

func (v *view) Item(key string) (value.Value, bool, error) {
	item, found, err := v.item(key, nil)
	return item, found, v.report(err)
}

func (v *view) item(key string, reader *render) (item value.Value, found bool, err error) {
	t, policy := v.Templar, keepUndefinedSource
	if t.caller = reader; reader != nil {
		t.monitor = reader.monitor
	}
	if item, found = t.rawVariable(key); !found || v.hides(key) {
		return nil, false, nil
	}
	if unknown, ok := item.(*value.Unknown); ok {
		return nil, true, unknown
	}
	if _, isView := item.(value.Mapping); isView {
		return item, true, nil
	}
	if t.engine.dialect.LazyContainers {
		policy = deferErrors
	}
	if v.raw {
		item = t.engine.openAll(item)
		if t.identities() != nil {
			item = value.DeepCopy(item)
		}
	} else if item, err = t.resolve(item, policy); err != nil {
		err = t.engine.insideVariable(key, nil, err)
	}
	return item, true, err
}

// Variable evaluates a variable for a plugin.
func (r *render) Variable(name string) (v value.Value, found bool, err error) {
	if v, found, _, err = r.Read(name); err == nil {
		err = py.Defined(v)
	}
	return v, found, err
}

// Resolve evaluates templates for a plugin.
func (r *render) Resolve(v value.Value) (value.Value, error) {
	v, err := r.resolve(r.disarm(v), failOnUndefined)
	if err != nil {
		return nil, err
	}
	return r.receive(v), nil
}
