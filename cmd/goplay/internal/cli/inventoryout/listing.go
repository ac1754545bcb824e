package inventoryout

import (
	"cmp"
	"slices"

	"goplay/internal/base/value"
	"goplay/inventory"
)

// listing is one walk down from all. It keeps the first error.
type listing struct {
	*View
	hosts      []*inventory.Host
	shown      map[*inventory.Host]bool // those that --limit leaves
	seenHosts  map[*inventory.Host]bool
	seenGroups map[string]bool
	err        error
}

func (v *View) newListing() *listing {
	l := &listing{View: v, shown: map[*inventory.Host]bool{}, seenHosts: map[*inventory.Host]bool{}, seenGroups: map[string]bool{}}
	l.hosts, l.err = v.Inventory.Select("all")
	for _, h := range l.hosts {
		l.shown[h] = true
	}
	return l
}

// enter returns a group on the first visit, and nil after that.
func (l *listing) enter(name string) *inventory.Group {
	if l.seenGroups[name] {
		return nil
	}
	l.seenGroups[name] = true
	g := l.group(name)
	g.Hosts = slices.DeleteFunc(g.Hosts, func(h *inventory.Host) bool { return !l.shown[h] })
	return g
}

// varsOnce gives a host's variables at its first mention, and none at the later ones.
func (l *listing) varsOnce(h *inventory.Host) *value.Dict {
	if l.seenHosts[h] {
		return value.NewDict(0)
	}
	l.seenHosts[h] = true
	vars, err := l.HostVars(h)
	l.err = cmp.Or(l.err, err)
	return vars
}

func (l *listing) hostsWithVars(g *inventory.Group) *value.Dict {
	hosts := value.NewDict(len(g.Hosts))
	for _, h := range g.Hosts {
		hosts.Put(h.Name, l.varsOnce(h))
	}
	return hosts
}

// describe leaves out the sections that are empty.
func (l *listing) describe(g *inventory.Group, children, hosts value.Value) *value.Dict {
	sections := value.NewDict(3)
	put := func(name string, content value.Value) {
		if value.Truthy(content) {
			sections.Put(name, content)
		}
	}
	put("children", children)
	put("hosts", hosts)
	if l.Export {
		vars, err := l.groupVars(g)
		l.err = cmp.Or(l.err, err)
		put("vars", vars)
	}
	return sections
}

// flat lists the groups side by side, each with the hosts that hostsOf gives.
func (l *listing) flat(name string, into *value.Dict, hostsOf func(*inventory.Group) value.Value) {
	g := l.enter(name)
	if g == nil {
		return
	}
	for _, child := range g.Children {
		l.flat(child, into, hostsOf)
	}
	if sections := l.describe(g, value.From(g.Children), hostsOf(g)); sections.Len() > 0 {
		into.Put(name, sections)
	}
}

// Script arranges the inventory as an inventory script prints it.
func (v *View) Script() (*value.Dict, error) {
	l, groups := v.newListing(), value.NewDict(0)
	l.flat("all", groups, func(g *inventory.Group) value.Value {
		names := value.NewList()
		for _, h := range g.Hosts {
			names.Items = append(names.Items, h.Name)
		}
		return names
	})
	hostvars := value.NewDict(len(l.hosts))
	for _, h := range l.hosts {
		if vars := l.varsOnce(h); vars.Len() > 0 {
			hostvars.Put(h.Name, vars)
		}
	}
	meta := value.DictOf("hostvars", hostvars)
	if v.Settings.Dialect.ListingNamesProfile {
		meta.Set("profile", "inventory_legacy")
	}
	return groups.Set("_meta", meta), l.err
}

// Tables arranges the inventory as a TOML source.
func (v *View) Tables() (*value.Dict, error) {
	l, groups := v.newListing(), value.NewDict(0)
	l.flat("all", groups, func(g *inventory.Group) value.Value { return l.hostsWithVars(g) })
	if all := groups.Dict("all"); all.Has("vars") {
		all.Delete("children") // every group is under it anyway
	} else {
		groups.Delete("all")
	}
	return groups, l.err
}

// Tree arranges the inventory as a YAML source.
func (v *View) Tree() (*value.Dict, error) {
	l := v.newListing()
	tree := l.nested([]string{"all"})
	return tree, l.err
}

func (l *listing) nested(names []string) *value.Dict {
	groups := value.NewDict(len(names))
	for _, name := range names {
		if g := l.enter(name); g == nil {
			groups.Put(name, value.NewDict(0))
		} else if sections := l.describe(g, l.nested(g.Children), l.hostsWithVars(g)); sections.Len() > 0 {
			groups.Put(name, sections)
		}
	}
	return groups
}
