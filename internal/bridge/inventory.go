package bridge

import (
	"regexp"
	"slices"
	"sync"

	"goplay/internal/base/value"
)

// ReadSource runs an inventory plugin, and returns its hosts as an inventory script would, or nil if it declines.
func (b *Bridge) ReadSource(plugin, source string, soFar func() *value.Dict) (*value.Dict, error) {
	if err := b.admit("inventory plugin", plugin, ""); err != nil {
		return nil, &Unavailable{err}
	}
	if _, err := b.runLimited(call{function: "inventory.find", args: []value.Value{"inventory", plugin}}); err != nil {
		return nil, &Unavailable{err}
	}
	listing, err := b.runLimited(call{function: "inventory.read_source", trust: true, args: []value.Value{plugin, source, soFar()}})
	hosts, _ := listing.(*value.Dict)
	return hosts, err
}

// Unavailable says that a plugin could not even be loaded, so that nothing is known of what it would have given.
type Unavailable struct{ Cause error }

func (e *Unavailable) Error() string { return e.Cause.Error() }
func (e *Unavailable) Unwrap() error { return e.Cause }

// Fatal tells the inventory not to go on without the source.
func (e *Unavailable) Fatal() {}

// waitsToBeEnabled matches the text of a plugin that runs only if a setting names it.
var waitsToBeEnabled = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s+(REQUIRES|CALLBACK_NEEDS)_(ENABLED|WHITELIST)\s*=\s*True`)
})

// VarsPlugins names the vars plugins in the order in which they run: the project's own, then those that are enabled.
func (b *Bridge) VarsPlugins() []string {
	v, enabled := b.folders.current.Load(), b.options.Settings.VarsPlugins
	if names := v.varsPlugins.Load(); names != nil {
		return *names
	}
	var names []string
	for _, file := range b.folders.files(v, "vars") {
		if !slices.Contains(enabled, file.name) && !slices.Contains(names, file.name) && !waitsToBeEnabled().MatchString(file.text) {
			names = append(names, file.name)
		}
	}
	names = append(names, enabled...)
	v.varsPlugins.Store(&names)
	return names
}

// Vars runs a vars plugin for one host or group.
func (b *Bridge) Vars(plugin, dir, name string, isHost bool) ([]*value.Dict, error) {
	if err := b.admit("vars plugin", plugin, ""); err != nil {
		return nil, err
	}
	variables, err := b.runBrief(call{function: "inventory.variables_of", args: []value.Value{plugin, dir, name, isHost}})
	if layer, ok := variables.(*value.Dict); ok {
		return []*value.Dict{layer}, nil
	}
	return nil, err
}
