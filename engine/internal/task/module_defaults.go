package task

import (
	"errors"
	"strings"

	"goplay/engine/internal/catalog"
	"goplay/engine/internal/playbook"
	"goplay/internal/base/value"
)

// moduleDefaults evaluates the module_defaults around an item.
type moduleDefaults struct{ e *Execution }

// forTask gives the defaults of the task's own module.
func (d moduleDefaults) forTask() (*value.Dict, error) {
	if err := d.checkUnused(); err != nil {
		return nil, err
	}
	return d.of(d.e.Entry, d.e.Task.Args)
}

// of gives the defaults of a module that is called with the given arguments.
func (d moduleDefaults) of(entry *catalog.Entry, given *value.Dict) (*value.Dict, error) {
	e := d.e
	args := value.NewDict(given.Len())
	if e.Step.Setting(playbook.ModuleDefaults) == nil {
		return args, nil
	}
	used, _ := d.sort(entry)
	for _, raw := range used.All() {
		defaults, err := d.evaluate(raw, given)
		if err != nil {
			return nil, err
		}
		args.Update(defaults)
	}
	return args, nil
}

// sort parts the entries that apply to a module, its groups' before its own, from those of other modules and those
// that an inner entry replaces.
func (d moduleDefaults) sort(entry *catalog.Entry) (used *value.Dict, unused []value.Value) {
	e := d.e
	groups, own := &value.Dict{}, &value.Dict{}
	use := func(entries *value.Dict, name string, v value.Value) {
		if replaced, has := entries.Get(name); has {
			unused = append(unused, replaced)
		}
		entries.Put(name, v)
	}
	for _, setting := range e.Step.Settings(playbook.ModuleDefaults) {
		for _, defaults := range value.Listed(setting.Value) {
			for name, v := range defaults.(*value.Dict).Named() {
				group, isGroup := strings.CutPrefix(name, "group/")
				switch {
				case isGroup && e.Catalog.InGroup(entry, group):
					use(groups, group, v)
				case !isGroup && d.covers(name, entry):
					use(own, entry.Name, v)
				default:
					unused = append(unused, v)
				}
			}
		}
	}
	return groups.Update(own), unused
}

func (d moduleDefaults) covers(name string, entry *catalog.Entry) bool {
	named, _ := d.e.Catalog.Resolve(name, d.e.Step.Collections)
	return catalog.Covers(named, entry)
}

// evaluate evaluates one entry. Newer releases leave alone what the task itself gives.
func (d moduleDefaults) evaluate(raw value.Value, given *value.Dict) (*value.Dict, error) {
	e := d.e
	written, isDict := raw.(*value.Dict)
	if !isDict || e.Settings.Dialect.AllDefaultsAreEvaluated {
		v, err := e.Templar.Resolve(raw)
		if err != nil {
			return nil, e.wording().defaultsError(err)
		}
		defaults, _ := withoutOmitted(v).(*value.Dict)
		return defaults, nil
	}
	defaults := value.NewDict(written.Len())
	for name, rawDefault := range written.Named() {
		if given.Has(name) {
			continue
		}
		v, err := e.Templar.Resolve(rawDefault)
		if err != nil {
			return nil, e.wording().namedArgumentError(e.Entry.Name, name, err)
		}
		defaults.Put(name, v)
	}
	return withoutOmitted(defaults).(*value.Dict), nil
}

// checkUnused fails a task for an entry that it doesn't use, in the releases that do.
func (d moduleDefaults) checkUnused() error {
	e := d.e
	if !e.Settings.Dialect.AllDefaultsAreEvaluated || e.Step.Setting(playbook.ModuleDefaults) == nil {
		return nil
	}
	// They only decide whether the task runs, so another module's password makes no secret of its result.
	templar := e.keywordsFor(ForControl).Templar
	_, unused := d.sort(e.Entry)
	for _, raw := range unused {
		_, err := templar.Resolve(raw)
		if _, unknown := errors.AsType[*value.Unknown](err); err != nil && !unknown {
			return e.wording().defaultsError(err)
		}
	}
	return nil
}
