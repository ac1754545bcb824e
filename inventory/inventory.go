// Package inventory loads hosts and groups from Ansible's inventory sources, and selects hosts by pattern.
package inventory

import (
	"slices"
	"sync"
	"sync/atomic"

	"goplay/internal/base/value"
	"goplay/internal/format/datafile"
	"goplay/internal/format/settings"
	"goplay/templating"
)

// Options say what to load. Settings and Loader are required.
type Options struct {
	Settings  *settings.Settings
	Loader    *datafile.Loader
	Templates *templating.Engine // for the constructed and generator sources
	Warn      func(string)       // hears each distinct warning once
	Verbose   func(level int, text string)
	Plugins   Plugins
	// ForListing says that no task will run, so that a vars plugin is asked now unless its stage is `task`.
	ForListing bool
	// ExtraVars and CachedFacts are called only when a constructed source needs them.
	ExtraVars   func() (*value.Dict, error)
	CachedFacts func(host string) *value.Dict
}

// Inventory is safe for concurrent use.
type Inventory struct {
	options    Options
	warned     sync.Map
	generation atomic.Uint64
	graphs     atomic.Uint64
	// distrusted holds the names that tasks made from a host's text.
	distrusted    sync.Map
	anyDistrusted atomic.Bool
	// askedPlugins says that a host's variables hold some that a vars plugin gave for one task.
	askedPlugins atomic.Bool

	mu      sync.RWMutex
	graph   *graph
	changes []func(*graph) (bool, error) // what tasks added, which outlasts a refresh
	derived derived
	peeking bool
}

// derived holds what is computed from the graph, until the graph changes.
type derived struct {
	groups      *value.Dict
	selected    map[string][]*Host
	limit       map[*Host]bool
	groupLayers map[string][]*value.Dict
}

// Load reads the sources that the settings name. As in Ansible, one that can't be parsed is only a warning unless
// the settings say otherwise.
func Load(options Options) (*Inventory, error) {
	inv := &Inventory{options: options}
	inv.graph = inv.newGraph()
	if err := inv.Refresh(); err != nil {
		return nil, err
	}
	return inv, nil
}

// Refresh reads the sources again.
func (inv *Inventory) Refresh() error {
	fresh := inv.newGraph()
	if err := (&reader{inv: inv, graph: fresh}).readAll(); err != nil {
		return err
	}
	if err := inv.runEarlyPlugins(fresh); err != nil {
		return err
	}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if inv.options.Settings.Dialect.RefreshForgetsAddedHosts {
		inv.changes = nil
	}
	for _, change := range inv.changes {
		if _, err := change(fresh); err != nil {
			return err
		}
	}
	inv.graph = fresh
	inv.invalidate()
	return nil
}

func (inv *Inventory) invalidate() {
	inv.derived = derived{}
	inv.generation.Add(1)
}

func (inv *Inventory) warn(message string) {
	if _, repeated := inv.warned.LoadOrStore(message, true); !repeated && inv.options.Warn != nil {
		inv.options.Warn(message)
	}
}

// Generation moves on every change.
func (inv *Inventory) Generation() uint64 { return inv.generation.Load() }

// Sources returns the paths and host lists that were asked for.
func (inv *Inventory) Sources() []string {
	sources := make([]string, 0, len(inv.options.Settings.Inventory))
	for _, source := range inv.options.Settings.Inventory {
		if source != "" {
			sources = append(sources, normalSource(source))
		}
	}
	return sources
}

// Parsed lists the files and the host lists that a plugin could read, including those inside folders.
func (inv *Inventory) Parsed() []string {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	return inv.graph.sources
}

// Host returns the host of that name, or nil. Each name of this machine gives the localhost, implicit if need be.
func (inv *Inventory) Host(name string) *Host {
	inv.mu.RLock()
	h := inv.graph.hosts[name]
	inv.mu.RUnlock()
	if h != nil || !isLocalName(name) {
		return h
	}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.graph.localhost(name)
}

// Hosts returns every host but an implicit localhost, in the order of their first mention. Don't change the slice.
func (inv *Inventory) Hosts() []*Host {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	return slices.Clip(inv.graph.hostOrder)
}

// Groups returns the `groups` variable.
func (inv *Inventory) Groups() *value.Dict {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if inv.derived.groups == nil {
		inv.derived.groups = value.NewDict(len(inv.graph.groupOrder))
		for _, g := range inv.graph.groupOrder {
			members := g.members()
			names := make([]value.Value, len(members))
			for i, h := range members {
				names[i] = h.nameValue
				if inv.isDistrusted(h.Name) {
					names[i] = value.Unsafe(h.Name)
				}
			}
			inv.derived.groups.Put(g.name, value.NewList(names...))
		}
	}
	return inv.derived.groups
}

// GroupNames returns the `group_names` variable: the host's groups and their ancestors but all, sorted.
func (inv *Inventory) GroupNames(h *Host) []string {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	return inv.current(h).groupNames()
}

// current finds the host that has taken h's place if the inventory was refreshed.
func (inv *Inventory) current(h *Host) *Host {
	if successor := inv.graph.hosts[h.Name]; successor != nil {
		return successor
	}
	return h
}

// Group describes a group by its direct members.
type Group struct {
	Name     string
	Children []string
	Hosts    []*Host
	Priority int
}

// Group returns the group of that name, or nil.
func (inv *Inventory) Group(name string) *Group {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	if g := inv.graph.groups[name]; g != nil {
		return &Group{Name: name, Children: groupNames(g.children), Hosts: slices.Clone(g.directHosts()), Priority: g.priority}
	}
	return nil
}

// AddHost is the add_host action: it adds the host if it is new, sets its variables and puts it in the groups.
func (inv *Inventory) AddHost(name string, groups []string, vars *value.Dict) (changed bool, err error) {
	return inv.change(func(g *graph) (bool, error) {
		before := g.edits
		h := g.hosts[name]
		if h == nil {
			var err error
			if h, err = g.addHost(name, 0); err != nil {
				return false, err
			}
			g.join(h, g.all)
		}
		old := h.vars
		if h.vars = g.combine(old, vars); !value.Equal(old.Copy(), h.vars.Copy()) {
			g.edits++
		}
		for _, name := range groups {
			target, err := g.addGroup(name)
			if err != nil {
				return false, err
			}
			g.join(h, target)
			g.adopt(target)
		}
		g.settle(h)
		return g.edits != before, nil
	})
}

// AddToGroup is the group_by action: it puts the host in the group, and the group under its parents.
func (inv *Inventory) AddToGroup(host, group string, parents []string) (changed bool, err error) {
	return inv.change(func(g *graph) (bool, error) {
		before := g.edits
		h := g.hosts[host]
		if h == nil && isLocalName(host) {
			h = g.localhost(host)
		} else if h == nil {
			return false, nil // a refresh removed it
		}
		target, err := g.addGroup(group)
		if err != nil {
			return false, err
		}
		for _, name := range parents {
			parent, err := g.addGroup(name)
			if err == nil {
				err = g.link(parent, target)
			}
			if err != nil {
				return false, err
			}
			g.adopt(parent)
		}
		g.join(h, target)
		g.adopt(target)
		g.settle(h)
		return g.edits != before, nil
	})
}

func (inv *Inventory) change(apply func(*graph) (bool, error)) (bool, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	changed, err := apply(inv.graph)
	if err == nil {
		inv.changes = append(inv.changes, apply)
	}
	inv.invalidate()
	return changed, err
}
