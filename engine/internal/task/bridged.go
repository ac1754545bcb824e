package task

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"goplay/engine/internal/catalog"
	"goplay/internal/base/value"
	"goplay/internal/bridge"
	"goplay/internal/sdk/action"
	"goplay/templating"
)

// PluginVariables is a task's variables as a Python plugin reads them.
type PluginVariables struct{ Templar *templating.Templar }

// Keys lists the variables.
func (p PluginVariables) Keys() []string { return p.Templar.Scope().Names() }

// Item evaluates a variable. One that can't be evaluated is given as it was written, as Ansible gives them all.
func (p PluginVariables) Item(name string) (value.Value, bool, error) {
	raw, found := p.Templar.Scope().Lookup(name)
	if name == "vars" {
		return p, true, nil
	}
	if _, isView := raw.(value.Mapping); isView || !found {
		return raw, found, nil
	}
	if v, _, err := p.Templar.Variable(name); err == nil || value.UnknownIn(err.Error()) != nil {
		return v, true, err
	}
	return raw, true, nil
}

// actionFile returns the Python action plugin that carries out the task, or "".
func (e *execution) actionFile() string {
	if strings.Contains(e.entry.Name, ".win_") { // it is refused as a module, by name
		return ""
	}
	if e.entry.ActionFile != "" || e.entry.Action != nil {
		return e.entry.ActionFile
	}
	return e.Catalog.DefaultAction()
}

func (e *execution) runPythonAction(ctx context.Context, file string) (*value.Dict, error) {
	environment := value.NewDict(len(e.env))
	for _, entry := range e.env {
		name, text, _ := strings.Cut(entry, "=")
		environment.Put(name, text)
	}
	return e.Bridge.RunAction(ctx, bridge.Action{
		Call: &e.call, File: file, Variables: PluginVariables{e.Templar},
		Keywords: value.DictOf("environment", value.NewList(environment), "collections", e.Task.Collections),
		Module: func(name string, args *value.Dict, async, check bool) (*value.Dict, error) {
			defer func(async int, check bool) { e.call.Async, e.call.Check = async, check }(e.call.Async, e.call.Check)
			if e.call.Check = check; !async {
				e.call.Async = 0
			}
			return e.runModuleForPlugin(ctx, name, args)
		},
	})
}

// Ansible's actions of these names pass their modules files and private arguments, which the native ones don't take.
var pairedWithActions = []string{"copy", "unarchive", "assemble"}

func (e *execution) runModuleForPlugin(ctx context.Context, name string, args *value.Dict) (*value.Dict, error) {
	entry, err := e.Catalog.Resolve(name, e.Task.Collections)
	if err != nil {
		return nil, err
	}
	if entry == nil {
		return nil, fmt.Errorf("%w for %s.", action.ErrNoModule, name) //nolint:staticcheck // Ansible's wording
	}
	if entry.ModuleFile == "" && slices.Contains(pairedWithActions, catalog.BuiltinName(entry.Name)) {
		entry = &catalog.Entry{Name: entry.Name}
	}
	if entry.ModuleFile == "" && entry.Name == "ansible.builtin.stat" {
		args.Delete("get_size") // private to Ansible's actions, to which a size does no harm
	}
	return e.runModule(ctx, entry, name, args, nil)
}

// moduleFile returns the file of a module that is not native, or "". Before 2.10, Ansible itself held them all.
func (e *execution) moduleFile(entry *catalog.Entry, name string) string {
	short := catalog.BuiltinName(name)
	if entry.ModuleFile != "" || entry.Module != nil || strings.Contains(short, ".") || strings.HasPrefix(short, "win_") {
		return entry.ModuleFile
	}
	return e.Bridge.BuiltinModule(short)
}
