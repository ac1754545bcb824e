// Package actions is the table of actions that run on the controller. The agent never links it.
package actions

import (
	"slices"
	"sync"

	"goplay/internal/sdk/action"
	"goplay/modules/actions/commands"
	"goplay/modules/actions/connections"
	"goplay/modules/actions/files"
	"goplay/modules/actions/flow"
	"goplay/modules/actions/helm"
	"goplay/modules/actions/kube"
	"goplay/modules/actions/system"
)

var all = sync.OnceValue(func() []*action.Action {
	return slices.Concat(
		commands.Actions(),
		connections.Actions(),
		files.Actions(),
		flow.Actions(),
		helm.Actions(),
		kube.Actions(),
		system.Actions(),
	)
})

var byName = sync.OnceValue(func() map[string]*action.Action {
	index := map[string]*action.Action{}
	for _, a := range all() {
		for _, name := range a.Names() {
			index[name] = a
		}
	}
	return index
})

// All lists every action.
func All() []*action.Action { return all() }

// Find returns the action with a short or a qualified name, or nil.
func Find(name string) *action.Action { return byName()[name] }
