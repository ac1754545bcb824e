package playbook

import (
	"slices"

	"goplay/internal/base/value"
)

// Role is one use of a role: the same folder with other parameters, or under another parent, is another Role.
type Role struct {
	ID, Name, Collection, Path string
	// Parent is the role that depends on this one, or that includes it.
	Parent       *Role
	Dependencies []*Role
	// Included says that include_role or import_role brought it.
	Included bool
	// Public says that the whole play sees its variables.
	Public bool
	// Defaults and Vars come from the role's folders, Params and EntryVars from the entry that names it.
	Defaults, Vars, Params, EntryVars *value.Dict
	// Key is the same for uses that run only once in a play, unless AllowDuplicates is set.
	Key             string
	AllowDuplicates bool
}

// QualifiedName is the role's name, with its collection if it has one.
func (r *Role) QualifiedName() string {
	if r.Collection != "" {
		return r.Collection + "." + r.Name
	}
	return r.Name
}

// Ancestors returns the roles that led to r, outermost first.
func (r *Role) Ancestors() []*Role {
	var chain []*Role
	for parent := r.Parent; parent != nil; parent = parent.Parent {
		chain = append(chain, parent)
	}
	slices.Reverse(chain)
	return chain
}

// AllDependencies returns the roles that r depends on at any depth, in the order that they run.
func (r *Role) AllDependencies() []*Role {
	var all []*Role
	for _, dependency := range r.Dependencies {
		all = append(append(all, dependency.AllDependencies()...), dependency)
	}
	return all
}
