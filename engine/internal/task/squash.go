package task

import (
	"slices"

	"goplay/engine/internal/catalog"
	"goplay/internal/base/value"
	"goplay/templating"
)

var squashable = []string{"apk", "apt", "dnf", "homebrew", "openbsd_pkg", "pacman", "pip", "pkgng", "yum", "zypper"}

// squash returns the package names of a loop that the dialect makes into one call, or nil.
func (e *execution) squash(items []value.Value, control *loopControl) *value.List {
	task := e.Task
	if !e.Settings.Dialect.SquashPackageLoops || task.Loop.Lookup == "" || len(items) == 0 ||
		slices.ContainsFunc(items, func(item value.Value) bool { return value.TypeName(item) != "str" }) {
		return nil
	}
	var action value.Value = task.Action
	if task.ActionTemplate != nil {
		action, _ = e.Templar.Resolve(task.ActionTemplate) // if it fails, it does again for the first item
	}
	var name value.Value
	for _, key := range []string{"package", "pkg", "name"} {
		if task.Args.Has(key) {
			name = task.Args.Value(key)
		}
	}
	if _, err := e.Templar.Resolve(name); !slices.Contains(squashable, catalog.BuiltinName(value.Str(action))) || !templating.IsUndefined(err) {
		return nil
	}
	names := value.NewList()
	for i := range items {
		run := e.begin(e.Job, e.scope.With(control.variables(items, i)))
		holds, _, err := run.When()
		if err != nil {
			return nil // the loop runs item by item, and reports it
		}
		if holds {
			v, err := run.Templar.Resolve(name)
			if err != nil {
				return nil
			}
			names.Items = append(names.Items, v)
		}
	}
	return names
}
