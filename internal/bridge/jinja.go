package bridge

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
)

// Function is a filter or a test, whose input is args[0], or a lookup, whose terms are args.
type Function func(variables action.TaskVariables, args []value.Value, keywords *value.Dict) (value.Value, error)

type functionKey struct{ kind, name string }

// Function returns the "filter", "test" or "lookup" of that name, or nil. If goplay has one natively, only a project's
// own file can take its place.
func (b *Bridge) Function(kind, name string, native bool) (Function, error) {
	v := b.folders.current.Load()
	if native && len(b.folders.files(v, kind)) == 0 {
		return nil, nil
	}
	if known, ok := v.functions.Load(functionKey{kind, name}); ok {
		return known.(Function), nil
	}
	file, found, err := b.findFunction(v, kind, projectName(name), native)
	var function Function
	if found && err == nil {
		function, err = b.function(kind, name, file), b.admit(kind, name, file)
	}
	if err != nil {
		return nil, err
	}
	v.functions.Store(functionKey{kind, name}, function)
	return function, nil
}

func (b *Bridge) function(kind, name, file string) Function {
	if file != "" {
		name = projectName(name)
	}
	return func(variables action.TaskVariables, args []value.Value, keywords *value.Dict) (value.Value, error) {
		c := call{function: "jinja.apply", trust: kind == "lookup", args: []value.Value{kind, name, file, value.NewList(args...), keywords, variables}}
		if kind == "lookup" {
			b.prepare("jinja.prepare_lookup", name)
		}
		session := variables.Session()
		if session == nil {
			return b.inMain(c)
		}
		process, err := b.forkOf(session)
		if err != nil {
			return nil, err
		}
		return process.callLimited(c)
	}
}

// findFunction gives the project's file that has the function. One that is found without a file is Ansible's to load.
func (b *Bridge) findFunction(v *view, kind, name string, native bool) (file string, found bool, err error) {
	var broken error
	if kind == "lookup" {
		if file = b.folders.fileOf(v, kind, name); file != "" {
			return file, true, nil
		}
	} else if file, broken = b.fileWithFunction(v, kind, name); file != "" {
		return file, !native || b.options.Settings.Dialect.PluginOverrides(kind, name, file), nil
	}
	if native && diag.KindOf(broken) != diag.Unavailable { // Ansible too passes over a file that doesn't load
		return "", false, nil
	}
	if broken != nil || !b.folders.mayExist(v, name) {
		return "", false, broken
	}
	if b.options.Settings.NativeOnly {
		return "", true, nil
	}
	answer, err := b.inMain(call{function: "jinja.exists", args: []value.Value{kind, name}})
	return "", value.Truthy(answer), err
}

// fileWithFunction searches the project's files. Failing that, it gives the error of one that seems to have the name.
func (b *Bridge) fileWithFunction(v *view, kind, name string) (path string, broken error) {
	for _, file := range b.folders.files(v, kind) {
		if file.written && !slices.Contains(file.table, name) {
			continue
		}
		seems := file.written || mentions(file.text, name)
		if b.options.Settings.NativeOnly {
			if seems {
				return file.path, nil
			}
			continue
		}
		names, err := b.loadTable(v, kind, file)
		if slices.Contains(names, name) {
			b.prepare("jinja.prepare_function", kind, name, file.path)
			return file.path, nil
		}
		if err != nil && seems && broken == nil {
			broken = err
		}
	}
	return "", broken
}

// loadTable has Python run a file, once, and lists its filters or tests.
func (b *Bridge) loadTable(v *view, kind string, file pluginFile) ([]string, error) {
	load, _ := v.tables.LoadOrStore(file.path, sync.OnceValues(func() ([]string, error) {
		names, err := b.inMain(call{function: "jinja.names_in", args: []value.Value{kind, file.path}})
		if _, raised := errors.AsType[*PluginError](err); raised || diag.KindOf(err) == diag.Unavailable {
			b.options.Warn(fmt.Sprintf("Skipping %s plugin (%s), cannot load: %v", kind, file.path, err))
		}
		return value.Strings(names), err
	}))
	return load.(func() ([]string, error))()
}

// ProjectFunction tells, without running anything, which of the project's files has a filter, a test or a lookup.
// It also lists the files whose tables only Python could read.
func (b *Bridge) ProjectFunction(kind, name string) (path string, unread []string) {
	v := b.folders.current.Load()
	if kind == "lookup" {
		return b.folders.fileOf(v, kind, name), nil
	}
	name = projectName(name)
	for _, file := range b.folders.files(v, kind) {
		if slices.Contains(file.table, name) || !file.written && mentions(file.text, name) {
			return file.path, nil
		}
		if !file.written {
			unread = append(unread, file.path)
		}
	}
	return "", unread
}

var importsAnsible = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(from|import)\s+ansible`) })
