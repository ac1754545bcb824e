package inventory

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// maxHosts keeps a mistyped range from exhausting memory.
const maxHosts = 1_000_000

// Host is one machine.
type Host struct {
	Name string
	// Implicit marks the localhost that stands in when no source names one. It is in no group, not even all.
	Implicit bool

	nameValue value.Value // Name, boxed once for the lists of `groups`
	origin    *value.Dict // inventory_file and inventory_dir, shared by the hosts of a source
	vars      *value.Dict // may be shared, so it is replaced rather than changed
	groups    []*group    // direct ones only
	late      bool        // added by a task
	layers    atomic.Pointer[hostLayers]
}

type group struct {
	name              string
	vars              *value.Dict
	hosts             []*Host
	parents, children []*group
	priority          int
	depth             int  // the longest way up to all
	late              bool // added by a task
	hasLeavers        bool // hosts lists some that are no longer members
}

// graph holds the hosts and groups. It does no locking.
type graph struct {
	hosts          map[string]*Host
	hostOrder      []*Host
	groups         map[string]*group
	groupOrder     []*group
	all, ungrouped *group
	local          *Host
	origin         *value.Dict // for the hosts that are added next
	loaded         bool
	sources        []string // those that were parsed
	serial         uint64   // tells it from the graphs before it
	edits          int
	varsFiles      varsFiles

	mergeDicts bool
	namePolicy string
	warn       func(string)
}

func (inv *Inventory) newGraph() *graph {
	s := inv.options.Settings
	g := &graph{
		hosts: map[string]*Host{}, groups: map[string]*group{}, serial: inv.graphs.Add(1),
		mergeDicts: s.HashBehaviour == "merge", namePolicy: s.TransformGroupChars, warn: inv.warn,
	}
	g.varsFiles.loaded = map[varsKey][]*value.Dict{}
	g.all, g.ungrouped = g.exactGroup("all"), g.exactGroup("ungrouped")
	g.adopt(g.ungrouped)
	return g
}

func isLocalName(name string) bool {
	return name == "localhost" || name == "127.0.0.1" || name == "::1"
}

func (g *graph) localhost(name string) *Host {
	if g.local == nil {
		python := value.Trusted("{{ ansible_playbook_python }}", diag.Pos{})
		g.local = &Host{
			Name: name, nameValue: name, Implicit: true, late: true,
			vars: value.DictOf("ansible_python_interpreter", python, "ansible_connection", "local"),
		}
	}
	return g.local
}

// addHost returns the host of that name. The port counts only for a new one.
func (g *graph) addHost(name string, port int) (*Host, error) {
	if h := g.hosts[name]; h != nil {
		return h, nil
	}
	if name == "" {
		return nil, errors.New("Invalid empty host name provided")
	}
	if len(g.hostOrder) == maxHosts {
		return nil, fatalError{fmt.Errorf("an inventory can hold at most %d hosts", maxHosts)}
	}
	h := &Host{Name: name, nameValue: name, origin: g.origin, late: g.loaded}
	if port != 0 {
		h.vars = value.DictOf("ansible_port", port)
	}
	g.hosts[name], g.hostOrder = h, append(g.hostOrder, h)
	g.edits++
	if isLocalName(name) && g.local == nil {
		g.local = h
	} else if isLocalName(name) {
		g.warn(fmt.Sprintf("A duplicate localhost-like entry was found (%s). First found localhost was %s", name, g.local.Name))
	}
	return h, nil
}

// identifier replaces what can't be in a variable's name.
func identifier(name string) string {
	first := true
	return strings.Map(func(r rune) rune {
		if !isWordRune(r) || first && unicode.IsDigit(r) {
			r = '_'
		}
		first = false
		return r
	}, name)
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }

// addGroup returns the group of that name, after applying force_valid_group_names to it.
func (g *graph) addGroup(name string) (*group, error) {
	if existing := g.groups[name]; existing != nil {
		return existing, nil
	}
	if name == "" {
		return nil, errors.New("Invalid empty/false group name provided")
	}
	if safe := identifier(name); safe != name {
		switch g.namePolicy {
		case "always":
			g.warn("Invalid characters were found in group names and automatically replaced, use -vvvv to see details")
			name = safe
		case "silently":
			name = safe
		case "never":
			g.warn("Invalid characters were found in group names but not replaced, use -vvvv to see details")
		}
	}
	return g.exactGroup(name), nil
}

func (g *graph) exactGroup(name string) *group {
	if g.groups[name] == nil {
		created := &group{name: name, priority: 1, late: g.loaded}
		g.groups[name], g.groupOrder = created, append(g.groupOrder, created)
		g.edits++
	}
	return g.groups[name]
}

func (g *graph) join(h *Host, target *group) {
	if !slices.Contains(h.groups, target) {
		h.groups, target.hosts = append(h.groups, target), append(target.hosts, h)
		g.edits++
	}
}

func (g *graph) link(parent, child *group) error {
	switch {
	case parent == child:
		return errors.New("can't add group to itself")
	case slices.Contains(child.parents, parent):
		return nil
	case child == g.all, len(child.children) > 0 && slices.Contains(reach(parent.parents, up), child):
		return fmt.Errorf("Adding group '%s' as child to '%s' creates a recursive dependency loop.",
			child.name, parent.name)
	}
	g.attach(parent, child)
	return nil
}

func (g *graph) attach(parent, child *group) {
	parent.children, child.parents = append(parent.children, child), append(child.parents, parent)
	child.deepen(parent.depth + 1)
	g.edits++
}

func (g *group) deepen(depth int) {
	if depth > g.depth {
		g.depth = depth
		for _, child := range g.children {
			child.deepen(depth + 1)
		}
	}
}

// adopt puts a group that has no parent under all.
func (g *graph) adopt(orphan *group) {
	if orphan != g.all && len(orphan.parents) == 0 {
		g.attach(g.all, orphan)
	}
}

// settle keeps a host in ungrouped exactly while it has no group of its own.
func (g *graph) settle(h *Host) {
	if !slices.ContainsFunc(h.groups, func(of *group) bool { return of != g.all && of != g.ungrouped }) {
		if !h.Implicit {
			g.join(h, g.ungrouped)
		}
	} else if i := slices.Index(h.groups, g.ungrouped); i >= 0 {
		h.groups, g.ungrouped.hasLeavers = slices.Delete(h.groups, i, i+1), true
	}
}

// finish completes the graph once every source is in.
func (g *graph) finish() {
	for _, each := range g.groupOrder {
		g.adopt(each)
		if g.hosts[each.name] != nil {
			g.warn("Found both group and host with same name: " + each.name)
		}
	}
	for _, h := range g.hostOrder {
		g.settle(h)
	}
}

// combine lays over on base by hash_behaviour, and changes neither.
func (g *graph) combine(base, over *value.Dict) *value.Dict {
	switch {
	case over.Len() == 0:
		return base
	case base.Len() == 0:
		return over
	case g.mergeDicts:
		return value.Merged(base, over)
	}
	return base.Copy().Update(over)
}

func (g *graph) setGroupVars(target *group, vars *value.Dict) error {
	const priorityName = "ansible_group_priority"
	if given, ok := vars.Get(priorityName); ok {
		priority, err := strconv.ParseFloat(value.Str(given), 64)
		if err != nil {
			return diag.Errorf(vars.KeyPos(priorityName), "%s must be a whole number, not %s", priorityName, value.Repr(given))
		}
		target.priority, vars = int(priority), vars.Copy()
		vars.Delete(priorityName)
	}
	target.vars = g.combine(target.vars, vars)
	return nil
}

func up(g *group) []*group   { return g.parents }
func down(g *group) []*group { return g.children }

// reach returns the starting groups and all that next leads to, breadth first.
func reach(start []*group, next func(*group) []*group) []*group {
	found := slices.Clone(start)
	seen := map[*group]bool{}
	for _, g := range start {
		seen[g] = true
	}
	for i := 0; i < len(found); i++ {
		for _, g := range next(found[i]) {
			if !seen[g] {
				seen[g], found = true, append(found, g)
			}
		}
	}
	return found
}

func (g *group) directHosts() []*Host {
	if !g.hasLeavers {
		return g.hosts
	}
	return slices.DeleteFunc(slices.Clone(g.hosts), func(h *Host) bool { return !slices.Contains(h.groups, g) })
}

// members returns the hosts of g and its descendants. The order is the one in which Ansible runs them.
func (g *group) members() []*Host {
	if len(g.children) == 0 {
		return slices.Clip(g.directHosts())
	}
	var hosts []*Host
	for _, each := range reach([]*group{g}, down) {
		hosts = append(hosts, each.directHosts()...)
	}
	if g.name == "all" {
		hosts = slices.DeleteFunc(hosts, func(h *Host) bool { return h.Implicit })
	}
	return distinct(hosts)
}

// distinct drops repeats in place.
func distinct(hosts []*Host) []*Host {
	seen := make(map[*Host]struct{}, len(hosts))
	return slices.DeleteFunc(hosts, func(h *Host) bool {
		before := len(seen)
		seen[h] = struct{}{}
		return len(seen) == before
	})
}

func groupNames(groups []*group) []string {
	names := make([]string, len(groups))
	for i, g := range groups {
		names[i] = g.name
	}
	return names
}

// ancestry returns the host's groups and their ancestors, apart from all.
func (h *Host) ancestry() []*group {
	return slices.DeleteFunc(reach(h.groups, up), func(g *group) bool { return g.name == "all" })
}

func (h *Host) groupNames() []string {
	names := groupNames(h.ancestry())
	slices.Sort(names)
	return names
}
