package task

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"goplay/engine/internal/catalog"
	"goplay/internal/base/diag"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/templating"
)

// PluginVariables is a task's variables as a Python plugin reads them.
type PluginVariables struct{ Templar *templating.Templar }

// Keys lists the variables.
func (p PluginVariables) Keys() []string { return p.Templar.VariableNames() }

// Item evaluates a variable. One that can't be evaluated is given as it was written, as Ansible gives them all.
func (p PluginVariables) Item(name string) (value.Value, bool, error) {
	raw, found := p.Templar.Scope().Lookup(name)
	if name == "vars" {
		return p, true, nil
	}
	if _, isView := raw.(value.Mapping); isView || !found {
		return raw, found, nil
	}
	v, _, err := p.Templar.Variable(name)
	if _, unknown := errors.AsType[*value.Unknown](err); unknown {
		return nil, true, err
	}
	if err != nil {
		v = raw
	}
	// The plugin may act on what it has just read, so it needs leave again.
	return v, true, p.Templar.Reaches(templating.ReachFunction, "a Python plugin")
}

func (v *invoker) runPythonAction(ctx context.Context, file string) (*value.Dict, error) {
	e := v.e
	environment := value.NewDict(len(e.env))
	for _, entry := range e.env {
		name, text, _ := strings.Cut(entry, "=")
		environment.Put(name, text)
	}
	return e.Python.RunAction(ctx, action.Plugin{
		Call: &e.Call, File: file, Variables: PluginVariables{e.Templar},
		Keywords: value.DictOf("environment", value.NewList(environment), "collections", e.Task.Collections),
		Module: func(name string, args *value.Dict, async, check bool) (*value.Dict, error) {
			defer func(async int, check bool) { e.Call.Async, e.Call.Check = async, check }(e.Call.Async, e.Call.Check)
			e.Call.Check = check
			if !async {
				e.Call.Async = 0
			}
			return v.runModuleForPlugin(ctx, name, args)
		},
	})
}

func (v *invoker) runModuleForPlugin(ctx context.Context, name string, args *value.Dict) (*value.Dict, error) {
	entry, err := v.resolve(name, v.e.Task.Collections)
	if err != nil {
		return nil, err
	}
	if entry.ModuleFile == "" {
		for _, param := range entry.Spec().ActionParams {
			args.Delete(param)
		}
		if entry.Action != nil && entry.Action.PrivateModule {
			entry = &catalog.Entry{Name: entry.Name}
		}
	}
	return v.runModule(ctx, entry, name, args, nil)
}

// moduleFile returns the file of a module that is not native, or "". Before 2.10, Ansible itself held them all.
func (v *invoker) moduleFile(entry *catalog.Entry, name string) string {
	short := names.Plugin(name).Within()
	if entry.ModuleFile != "" || entry.Module != nil || strings.Contains(short, ".") || entry.ForWindows() {
		return entry.ModuleFile
	}
	return v.e.Python.BuiltinModule(short)
}

func (v *invoker) preparePythonModule(request *module.Request, file string) error {
	e := v.e
	if request.Payload != nil {
		return fmt.Errorf("goplay's %s action can't hand a file to the module %s", e.Call.Name, file)
	}
	if err := e.Python.PrepareModule(request, file, e.Target.Variable); err != nil {
		return &action.AbortError{Cause: diag.Errorf(e.Task.Pos, "%w", err)}
	}
	return nil
}
