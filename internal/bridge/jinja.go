package bridge

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
)

// Function is a filter or a test, whose input is args[0], or a lookup, whose terms are args.
type Function func(variables action.Variables, args []value.Value, keywords *value.Dict) (value.Value, error)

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
	run := b.runBrief
	if kind == "lookup" {
		run = b.runLimited
	}
	if file != "" {
		name = projectName(name)
	}
	return func(variables action.Variables, args []value.Value, keywords *value.Dict) (value.Value, error) {
		return run(call{
			function: "jinja.apply", trust: kind == "lookup",
			args: []value.Value{kind, name, file, value.NewList(args...), keywords, variables},
		})
	}
}

// findFunction gives the project's file that has the function. One that is found without a file is Ansible's to load.
func (b *Bridge) findFunction(v *view, kind, name string, native bool) (file string, found bool, err error) {
	var broken error
	if kind == "lookup" {
		if file = b.folders.fileOf(v, kind, name); file != "" {
			return file, true, nil
		}
	} else {
		for _, candidate := range candidates(b.folders.files(v, kind), name, native) {
			if b.options.Settings.NativeOnly {
				return candidate.path, defines(candidate.text, name), nil
			}
			found, err := b.exists(kind, name, candidate.path)
			if _, raised := errors.AsType[*PluginError](err); raised {
				b.options.Warn(fmt.Sprintf("Skipping %s plugin (%s), cannot load: %v", kind, candidate.path, err))
				if broken == nil && defines(candidate.text, name) {
					broken = err
				}
			} else if found || err != nil {
				return candidate.path, found, err
			}
		}
	}
	if native || broken != nil || !b.folders.mayExist(v, name) {
		return "", false, broken
	}
	if b.options.Settings.NativeOnly {
		return "", true, nil
	}
	found, err = b.exists(kind, name, "")
	return "", found, err
}

func (b *Bridge) exists(kind, name, file string) (bool, error) {
	found, err := b.runBrief(call{function: "jinja.exists", args: []value.Value{kind, name, file}})
	return value.Truthy(found), err
}

// candidates lists the files that may have a filter or a test, the likely ones first. A name can be computed, so for
// an unknown one every file counts.
func candidates(files []pluginFile, name string, native bool) []pluginFile {
	var likely, others []pluginFile
	for _, file := range files {
		if defines(file.text, name) {
			likely = append(likely, file)
		} else if !native && !strings.Contains(name, ".") {
			others = append(others, file)
		}
	}
	return slices.Concat(likely, others)
}

// defines reports whether text uses name as the key of a dict: {'name': …}, d['name'] = … or dict(name=…).
func defines(text, name string) bool {
	return strings.Contains(text, name) &&
		regexp.MustCompile(fmt.Sprintf(`['"]%[1]s['"]\s*(:|\]\s*=[^=])|dict\(([^()]*,)?\s*%[1]s\s*=`, regexp.QuoteMeta(name))).MatchString(text)
}
