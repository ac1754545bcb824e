package bridge

import (
	"regexp"
	"slices"
	"sync"

	"goplay/internal/base/value"
)

// waitsToBeEnabled matches the text of a plugin that runs only if a setting names it. It is a guess, for want of Ansible.
var waitsToBeEnabled = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s+((REQUIRES|CALLBACK_NEEDS)_(ENABLED|WHITELIST)\s*=\s*True|CALLBACK_TYPE\s*=\s*['"]stdout)`)
})

// candidates names the project's plugins of a kind that may run without being enabled.
func (b *Bridge) candidates(v *view, kind string) (names []string) {
	for _, file := range b.folders.files(v, kind) {
		canAsk := mayHaveAnsible() && !b.options.Settings.NativeOnly
		if !slices.Contains(names, file.name) && (canAsk || !waitsToBeEnabled().MatchString(file.text)) {
			names = append(names, file.name)
		}
	}
	return names
}

// VarsPlugins names the vars plugins in the order in which they run: the project's own, then those that are enabled.
func (b *Bridge) VarsPlugins() []string {
	v, enabled := b.folders.current.Load(), b.options.Settings.VarsPlugins
	if names := v.varsPlugins.Load(); names != nil {
		return *names
	}
	own := slices.DeleteFunc(b.candidates(v, "vars"), func(name string) bool { return slices.Contains(enabled, name) })
	names := append(own, enabled...)
	v.varsPlugins.Store(&names)
	return names
}

// VarsStage returns a vars plugin's option `stage`, "" if it has none, or "never" if it waits to be enabled.
func (b *Bridge) VarsStage(plugin string) (string, error) {
	if stage, known := b.stages.Load(plugin); known {
		return stage.(string), nil
	}
	if err := b.require("vars plugin", plugin, ""); err != nil {
		return "", err
	}
	enabled := slices.Contains(b.options.Settings.VarsPlugins, plugin)
	stage, err := b.inMain(call{function: "inventory.stage_of", args: []value.Value{plugin, enabled}, exclusive: true})
	if err != nil {
		return "", err
	}
	b.stages.Store(plugin, value.Str(stage))
	return value.Str(stage), nil
}

// Vars runs a vars plugin for a host, or for some groups. listing describes the inventory, as of that revision.
func (b *Bridge) Vars(plugin, dir string, owners []string, areHosts bool, revision string, listing func() *value.Dict) (*value.Dict, error) {
	answer := func(question string, _ []value.Value) (value.Value, error) {
		if question != "inventory" {
			return nil, errOtherQuestion
		}
		return listing(), nil
	}
	args := []value.Value{plugin, dir, value.ListOf(owners), areHosts, revision}
	variables, err := b.inMain(call{function: "inventory.variables_of", args: args, answer: answer, exclusive: true})
	layer, _ := variables.(*value.Dict)
	return layer, err
}
