package inventory

import (
	"fmt"

	"goplay/internal/base/value"
)

// Revision is the same for as long as the hosts, the groups and their own variables are.
func (inv *Inventory) Revision() string {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	return inv.graph.revision()
}

func (g *graph) revision() string { return fmt.Sprint(g.serial, ".", g.edits) }

// Listing describes the inventory as an inventory script would, with each group's priority.
func (inv *Inventory) Listing() *value.Dict {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	return inv.graph.listing()
}

// Amend applies what a callback plugin has changed, until the sources are read again. Under "hosts" and "groups", each
// name may have variables to "set" and names to "unset". A group may also have a "priority", "hosts" and "children".
func (inv *Inventory) Amend(changes *value.Dict) error {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	defer inv.invalidate()
	g := inv.graph
	g.edits++
	for name := range changes.Dict("hosts").Named() {
		if err := g.amendHost(name, changes.Dict("hosts").Dict(name)); err != nil {
			return err
		}
	}
	for name := range changes.Dict("groups").Named() {
		if err := g.amendGroup(g.exactGroup(name), changes.Dict("groups").Dict(name)); err != nil {
			return err
		}
	}
	return nil
}

func amended(variables, changes *value.Dict) *value.Dict {
	variables = variables.Copy().Update(changes.Dict("set"))
	for _, name := range value.Strings(changes.Value("unset")) {
		variables.Delete(name)
	}
	return variables
}

func (g *graph) amendHost(name string, changes *value.Dict) (err error) {
	h := g.hosts[name]
	switch {
	case h != nil:
	case isLocalName(name):
		h = g.localhost(name)
	default:
		if h, err = g.addHost(name, 0); err != nil {
			return err
		}
		g.settle(h)
	}
	h.vars = amended(h.vars, changes)
	return nil
}

func (g *graph) amendGroup(target *group, changes *value.Dict) error {
	target.vars = amended(target.vars, changes)
	if priority, given := changes.Value("priority").(int); given {
		target.priority = priority
	}
	for _, name := range value.Strings(changes.Value("children")) {
		if err := g.link(target, g.exactGroup(name)); err != nil {
			return err
		}
	}
	for _, name := range value.Strings(changes.Value("hosts")) {
		if h := g.hosts[name]; h != nil {
			g.join(h, target)
			g.settle(h)
		}
	}
	g.adopt(target)
	return nil
}
