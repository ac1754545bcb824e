package vars

import (
	"slices"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/value"
)

// roleLayers are the dicts that roles contribute, lowest first.
type roleLayers struct {
	defaults, vars, params []*value.Dict
	// roles is set for the layers that the whole play sees.
	roles []*playbook.Role
}

// stack puts layers on top of list. One that is already there moves up, which keeps the list short.
func stack(list []*value.Dict, layers ...*value.Dict) []*value.Dict {
	for _, layer := range layers {
		if layer.Len() > 0 {
			list = append(slices.DeleteFunc(list, func(old *value.Dict) bool { return old == layer }), layer)
		}
	}
	return list
}

// ownLayers are what a role's own tasks see.
func ownLayers(role *playbook.Role) *roleLayers {
	layers := &roleLayers{}
	ancestors, dependencies := role.Ancestors(), role.AllDependencies()
	for _, r := range slices.Concat(dependencies, ancestors) {
		layers.defaults = stack(layers.defaults, r.Defaults)
	}
	for _, r := range ancestors {
		layers.vars = stack(layers.vars, r.EntryVars, r.Vars)
		layers.params = stack(layers.params, r.Params)
	}
	for _, r := range dependencies {
		layers.vars = stack(layers.vars, r.Vars)
	}
	layers.defaults = stack(layers.defaults, role.Defaults)
	layers.vars = stack(layers.vars, role.Vars, role.EntryVars)
	layers.params = stack(layers.params, role.Params)
	return layers
}

// publishing returns the layers with what roles show to the whole play added.
func (l *roleLayers) publishing(roles []*playbook.Role, entryVars bool) *roleLayers {
	layers := &roleLayers{defaults: slices.Clone(l.defaults), vars: slices.Clone(l.vars), roles: slices.Clip(l.roles)}
	for _, role := range roles {
		if !role.Included || !slices.ContainsFunc(layers.roles, func(r *playbook.Role) bool { return r.Key == role.Key }) {
			layers.roles = append(layers.roles, role)
		}
		if !role.Public {
			continue
		}
		for _, r := range append(role.AllDependencies(), role) {
			layers.defaults = stack(layers.defaults, r.Defaults)
			layers.vars = stack(layers.vars, r.Vars)
			if entryVars {
				layers.vars = stack(layers.vars, r.EntryVars)
			}
		}
	}
	return layers
}
