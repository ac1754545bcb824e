package task

import (
	"slices"

	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/templating"
)

// squashable is the default of the setting squash_actions, which names modules that goplay lacks too.
var squashable = []string{"apk", "apt", "dnf", "homebrew", "openbsd_pkg", "pacman", "pip", "pkgng", "yum", "zypper"}

// squash returns the package names of a loop that the dialect makes into one call, or nil.
func (l *loop) squash() *value.List {
	e, items := l.e, l.items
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
	if _, err := e.Templar.Resolve(name); !slices.Contains(squashable, names.Plugin(value.Str(action)).Within()) || !templating.IsUndefined(err) {
		return nil
	}
	packages := value.NewList()
	for i := range items {
		run := e.begin(e.Job, e.scope.With(l.control.variables(items, i)))
		holds, _, err := run.When()
		if err != nil {
			return nil // the loop runs item by item, and reports it
		}
		if holds {
			v, err := run.Templar.Resolve(name)
			if err != nil {
				return nil
			}
			packages.Items = append(packages.Items, v)
		}
	}
	return packages
}
