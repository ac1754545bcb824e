package vars

import (
	"slices"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/inventory"
)

// Level is a rank in Ansible's order of precedence, lowest first.
type Level uint8

// The levels. Inventory holds those of groups and hosts in their own order.
const (
	PlayRoleDefaults Level = iota
	RoleDefaults
	Inventory
	Facts
	PlayVars
	VarsFiles
	PlayRoleVars
	RoleVars
	TaskVars
	IncludedVars
	SetFacts
	RoleParams
	IncludeParams
	ExtraVars
	levelCount
)

func (l Level) String() string {
	return [levelCount]string{
		"role defaults", "role defaults", "inventory", "facts", "play vars", "vars_files", "role vars", "role vars",
		"block or task vars", "include_vars", "set_fact or register", "role parameters", "include parameters", "extra vars",
	}[l]
}

// Scope is the variables of one task on one host. It copies none of them.
type Scope struct {
	store *Store
	play  *Play             // nil outside a play, as in hostvars
	step  *playbook.Context // nil outside a play
	host  *inventory.Host   // nil while loading
	state *hostState

	inventory, files []*value.Dict
	roles            *roleLayers // of the step's role
	public           *roleLayers // of the roles that the whole play sees
	// local holds what lasts for one task: a loop's item, and the result so far. It outranks everything.
	local pile
	// implied supplies connection variables that nobody set.
	implied func(name string) (value.Value, bool)
	// TaskFile is the file of the running task, which ends the search path.
	TaskFile string
	// Session is set while a task runs.
	Session *action.Session
}

// HostScope returns a host's variables outside any play. The host may be nil.
func (s *Store) HostScope(host *inventory.Host) (*Scope, error) {
	scope := &Scope{store: s, host: host, state: &noState, roles: &noRoles, public: &noRoles}
	if host == nil {
		return scope, nil
	}
	scope.state = s.slot(host.Name).Load()
	var err error
	scope.inventory, err = s.Inventory.Layers(host, s.playbookDirs)
	return scope, err
}

var (
	noState hostState
	noRoles roleLayers
)

// With returns the scope with variables laid over it.
func (s *Scope) With(variables *value.Dict) *Scope {
	inner := *s
	inner.local = s.local.with(variables)
	return &inner
}

// WithFacts returns the scope as it will be once facts are stored.
func (s *Scope) WithFacts(facts *value.Dict) *Scope {
	inner, state := *s, *s.state
	s.store.setFacts(&state, s.store.combine(state.facts, facts))
	inner.state = &state
	return &inner
}

// Implying returns the scope with a last resort for names that it lacks.
func (s *Scope) Implying(implied func(name string) (value.Value, bool)) *Scope {
	inner := *s
	inner.implied = implied
	return &inner
}

// InPlay is false for a host's own variables, as `hostvars` has them.
func (s *Scope) InPlay() bool { return s.play != nil }

// Layers returns the dicts of one level, lowest first.
func (s *Scope) Layers(level Level) []*value.Dict {
	switch level {
	case PlayRoleDefaults:
		return s.public.defaults
	case RoleDefaults:
		return s.roles.defaults
	case Inventory:
		return s.inventory
	case Facts:
		if s.store.Settings.InjectFactsAsVars && s.state.injected != nil {
			return []*value.Dict{s.state.injected}
		}
	case VarsFiles:
		return s.files
	case PlayRoleVars:
		return s.public.vars
	case RoleVars:
		return s.roles.vars
	case IncludedVars:
		return s.state.included
	case SetFacts:
		return s.state.set
	case RoleParams:
		return s.roles.params
	case ExtraVars:
		return []*value.Dict{s.store.ExtraVars()}
	case PlayVars, TaskVars, IncludeParams:
		return s.playLayers(level)
	}
	return nil
}

// LevelOf gives the highest level that defines a name. A magic variable has none.
func (s *Scope) LevelOf(name string) (level Level, defined bool) {
	for level := levelCount; level > 0; {
		level--
		if _, has := pile(s.Layers(level)).get(name); has {
			return level, true
		}
	}
	return 0, false
}

func (s *Scope) playLayers(level Level) []*value.Dict {
	switch {
	case s.play == nil:
		return nil
	case level == PlayVars:
		return *s.play.vars.Load()
	case level == TaskVars:
		return s.step.Vars
	}
	return s.step.Params
}

// Lookup returns a variable as it was written.
func (s *Scope) Lookup(name string) (value.Value, bool) {
	if v, ok := s.Session.Assigned().Get(name); ok {
		return v, true
	}
	if v, ok := s.local.get(name); ok {
		return v, true
	}
	if v, ok := s.magic(name); ok {
		return v, true
	}
	for level := levelCount; level > 0; {
		level--
		if v, ok := pile(s.Layers(level)).get(name); ok {
			if _, isDict := v.(*value.Dict); isDict && s.store.merges() {
				return s.mergedBelow(name, level), true
			}
			return v, true
		}
	}
	return s.fallback(name)
}

// DefinedAt returns where the variable that Lookup finds was written, as far as that is known.
func (s *Scope) DefinedAt(name string) diag.Pos {
	for level := levelCount; level > 0; {
		level--
		for _, layer := range slices.Backward(s.Layers(level)) {
			if layer.Has(name) {
				return layer.KeyPos(name)
			}
		}
	}
	return diag.Pos{}
}

// mergedBelow merges the dicts that a name has at and below a level, as hash_behaviour=merge asks.
func (s *Scope) mergedBelow(name string, upTo Level) *value.Dict {
	var merged *value.Dict
	for level := range upTo + 1 {
		layers := s.Layers(level)
		for i, layer := range layers {
			if level == SetFacts || level == IncludedVars { // a later value has replaced an earlier one
				if _, replaced := pile(layers[i+1:]).get(name); replaced {
					continue
				}
			}
			if v, ok := layer.Get(name); ok {
				if dict, isDict := v.(*value.Dict); isDict {
					merged = value.Merged(merged, dict)
				} else {
					merged = nil
				}
			}
		}
	}
	return merged
}

// DefinedNames lists the variables that the user, the hosts and earlier tasks have set.
func (s *Scope) DefinedNames() []string { return s.defined().Names() }

// defined has DefinedNames as its keys.
func (s *Scope) defined() *value.Dict {
	names := &value.Dict{}
	for level := range levelCount {
		for _, layer := range s.Layers(level) {
			for name := range layer.Named() {
				names.Put(name, nil)
			}
		}
	}
	return names
}

// Names lists every variable.
func (s *Scope) Names() []string {
	names := s.defined()
	for _, name := range magicNames {
		if _, defined := s.Lookup(name); defined {
			names.Put(name, nil)
		}
	}
	for _, layer := range s.local {
		for name := range layer.Named() {
			names.Put(name, nil)
		}
	}
	return names.Names()
}
