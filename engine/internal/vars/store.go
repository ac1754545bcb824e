// Package vars holds a run's variables as layers, and looks names up in Ansible's order of precedence.
package vars

import (
	"cmp"
	"sync"
	"sync/atomic"

	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/inventory"
	"goplay/templating"
)

// Store holds what outlives a play: extra variables, and what each host has gained. It is safe for concurrent use.
type Store struct {
	Settings  *settings.Settings
	Inventory *inventory.Inventory
	Templates *templating.Engine
	Extra     *value.Dict
	Cache     FactCache
	// PlaybookPython gives ansible_playbook_python.
	PlaybookPython func() string
	// ProjectConnections, if set, names the project's own connection plugins, whose options no fact may set.
	ProjectConnections func() []string

	mu    sync.RWMutex
	hosts map[string]*atomic.Pointer[hostState]
	// playbookDirs are the folders whose group_vars and host_vars count. The last is `playbook_dir`.
	playbookDirs []string
	hostvars     *hostVars
	// replacedExtra takes the place of Extra once a callback plugin has changed that.
	replacedExtra atomic.Pointer[value.Dict]
	// heldGroups is `groups` while HoldGroups lasts.
	heldGroups atomic.Pointer[value.Dict]
}

// hostState is an immutable snapshot of what a host has gained during the run.
type hostState struct {
	facts    *value.Dict // as gathered, with their ansible_ prefixes
	injected *value.Dict // those that may be top-level variables
	// namespaced is `ansible_facts`.
	namespaced    func() value.Value
	included, set pile
}

// pile is a dict that is cheap to extend without changing: a few dicts of falling size, the latest last.
type pile []*value.Dict

func (p pile) with(latest *value.Dict) pile {
	n := len(p)
	for ; n > 0 && p[n-1].Len() <= 2*latest.Len(); n-- {
		latest = p[n-1].Copy().Update(latest)
	}
	return append(p[:n:n], latest)
}

func (p pile) get(name string) (value.Value, bool) {
	for i := len(p) - 1; i >= 0; i-- {
		if v, ok := p[i].Get(name); ok {
			return v, true
		}
	}
	return nil, false
}

// EnterPlaybookDir sets the folder of the play that is about to run.
func (s *Store) EnterPlaybookDir(dir string) {
	if s.Settings.PlaybookVarsRoot == "all" && len(s.playbookDirs) > 0 && s.playbookDirs[0] != dir {
		s.playbookDirs = []string{s.playbookDirs[0], dir}
	} else {
		s.playbookDirs = []string{dir}
	}
	s.hostvars = &hostVars{store: s}
}

// HoldGroups keeps `groups` as it is until release is called, however the inventory changes.
func (s *Store) HoldGroups() (release func()) {
	s.heldGroups.Store(s.Inventory.Groups())
	return func() { s.heldGroups.Store(nil) }
}

func (s *Store) groups() *value.Dict {
	if held := s.heldGroups.Load(); held != nil {
		return held
	}
	return s.Inventory.Groups()
}

// HostVars returns `hostvars`.
func (s *Store) HostVars() value.Mapping { return s.hostvars }

func (s *Store) slot(host string) *atomic.Pointer[hostState] {
	s.mu.RLock()
	slot := s.hosts[host]
	s.mu.RUnlock()
	if slot != nil {
		return slot
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hosts == nil {
		s.hosts = map[string]*atomic.Pointer[hostState]{}
	}
	if s.hosts[host] == nil {
		state := &hostState{}
		s.setFacts(state, s.Cache.Read(host))
		s.hosts[host] = &atomic.Pointer[hostState]{}
		s.hosts[host].Store(state)
	}
	return s.hosts[host]
}

func (s *Store) change(host string, apply func(*hostState)) {
	slot := s.slot(host)
	for {
		old := slot.Load()
		state := *old
		apply(&state)
		if slot.CompareAndSwap(old, &state) {
			return
		}
	}
}

// ExtraVars returns the extra variables.
func (s *Store) ExtraVars() *value.Dict { return cmp.Or(s.replacedExtra.Load(), s.Extra) }

// SetExtraVars replaces them.
func (s *Store) SetExtraVars(variables *value.Dict) { s.replacedExtra.Store(variables) }

func (s *Store) setFacts(h *hostState, facts *value.Dict) {
	h.facts, h.injected, h.namespaced = facts, s.injectable(facts), nil
	if facts != nil {
		h.namespaced = sync.OnceValue(func() value.Value { return namespace(facts) })
	}
}

// Facts returns a host's facts.
func (s *Store) Facts(host string) *value.Dict { return s.slot(host).Load().facts }

// AddFacts stores facts, in the cache too.
func (s *Store) AddFacts(host string, facts *value.Dict) error {
	s.change(host, func(h *hostState) { s.setFacts(h, s.combine(h.facts, facts)) })
	return s.Cache.Write(host, s.Facts(host))
}

// ClearFacts forgets a host's facts, in the cache too.
func (s *Store) ClearFacts(host string) error {
	s.change(host, func(h *hostState) { s.setFacts(h, nil) })
	return s.Cache.Remove(host)
}

// Set stores what set_fact or register gave.
func (s *Store) Set(host string, variables *value.Dict) {
	s.change(host, func(h *hostState) { h.set = h.set.with(variables) })
}

// Include stores what include_vars gave.
func (s *Store) Include(host string, variables *value.Dict) {
	s.change(host, func(h *hostState) {
		if s.merges() {
			earlier := &value.Dict{}
			for name := range variables.Named() {
				if v, ok := h.included.get(name); ok {
					earlier.Put(name, v)
				}
			}
			variables = value.Merged(earlier, variables)
		}
		h.included = h.included.with(variables)
	})
}

func (s *Store) merges() bool { return s.Settings.HashBehaviour == "merge" }

func (s *Store) combine(base, over *value.Dict) *value.Dict {
	if s.merges() {
		return value.Merged(base, over)
	}
	return base.Copy().Update(over)
}
