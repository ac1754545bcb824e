package task

import (
	"context"
	"fmt"
	"strings"

	"goplay/engine/internal/catalog"
	"goplay/internal/base/diag"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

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
	if entry.ModuleFile != "" || entry.Module != nil || strings.Contains(short, ".") {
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
