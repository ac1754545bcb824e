package moduledocs

import (
	"embed"
	"io/fs"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/format/yaml"
	"goplay/internal/format/yamlout"
	"goplay/internal/sdk/module"
)

// These stay apart from the modules' declarations, which the agent carries to every host.
//
//go:embed usage/*.yml
var usageFiles embed.FS

// usages holds an `example` and its `returns` under each module's short name.
var usages = sync.OnceValue(func() *value.Dict {
	all := &value.Dict{}
	paths, _ := fs.Glob(usageFiles, "usage/*.yml") // the pattern is valid
	for _, path := range paths {
		content, _ := usageFiles.ReadFile(path) // it has just been listed
		parsed, err := yaml.Parse(content, yaml.Options{File: path})
		if err != nil {
			panic(err) // the tests read them all
		}
		all.Update(parsed.(*value.Dict))
	}
	return all
})

// exampleOf returns a task that uses the module, or nil.
func exampleOf(spec *module.Spec) *value.Dict { return usages().Dict(spec.ShortName()).Dict("example") }

// exampleText is that task in a playbook's words, with the module's full name.
func exampleText(spec *module.Spec) string {
	task := &value.Dict{}
	for key, v := range exampleOf(spec).Named() {
		if key == spec.ShortName() {
			key = spec.Name
		}
		task.Put(key, v)
	}
	text, _ := yamlout.Dump(value.NewList(task), yamlout.Options{Width: -1}) // it was read from YAML
	return text
}

// returnsOf lists the keys of the module's result, besides those that every result has.
func returnsOf(spec *module.Spec) (all []entry) {
	for name, described := range usages().Dict(spec.ShortName()).Dict("returns").Named() {
		parts := value.Strings(described)
		all = append(all, entry{name: name, kind: parts[0], doc: parts[1]})
	}
	return all
}
