package task

import (
	"goplay/engine/internal/vars"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/templating"
)

// PluginVariables is a task's variables as a Python plugin reads them: as they were written.
type PluginVariables struct {
	Templar *templating.Templar
	// Alone is the session of a call that has no task to belong to, and must not share the main process either.
	Alone *action.Session
}

// Keys lists the variables.
func (p PluginVariables) Keys() []string { return p.Templar.VariableNames() }

// Item returns a variable. The plugin evaluates it, if it wants to.
func (p PluginVariables) Item(name string) (value.Value, bool, error) {
	raw, found := p.Templar.RawVariable(name)
	if name == "vars" {
		return p, true, nil
	}
	if !found || !p.Templar.Monitored() {
		return raw, found, nil
	}
	// A monitor can't follow what Python evaluates, so it hears now of all that may be.
	for _, lookup := range p.Templar.LookupsIn(raw) {
		if err := p.Templar.Reaches(templating.ReachEffect, lookup.Name); err != nil {
			return nil, true, err
		}
	}
	// The plugin may act on what it has just read, so it needs leave again.
	return raw, true, p.Templar.Reaches(templating.ReachFunction, "a Python plugin")
}

// Session implements action.TaskVariables.
func (p PluginVariables) Session() *action.Session {
	if scope, ok := p.Templar.OutermostScope().(*vars.Scope); ok && p.Alone == nil {
		return scope.Session
	}
	return p.Alone
}
