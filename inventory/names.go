package inventory

import "goplay/internal/base/value"

// Distrust notes that the name of a host or a group was made from a host's text, so that it is never evaluated.
// Call it before adding what bears the name. A name that the inventory has already stays the user's own.
func (inv *Inventory) Distrust(name string) {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	if inv.graph.hosts[name] == nil && inv.graph.groups[name] == nil {
		inv.distrusted.Store(name, true)
		inv.anyDistrusted.Store(true)
	}
}

// NameValue returns the name of a host or a group as a template sees it.
func (inv *Inventory) NameValue(name string) value.Value {
	if inv.isDistrusted(name) {
		return value.Unsafe(name)
	}
	return name
}

// NameList is NameValue for several names.
func (inv *Inventory) NameList(names []string) *value.List {
	items := make([]value.Value, len(names))
	for i, name := range names {
		items[i] = inv.NameValue(name)
	}
	return value.NewList(items...)
}

func (inv *Inventory) isDistrusted(name string) bool {
	if !inv.anyDistrusted.Load() {
		return false
	}
	_, found := inv.distrusted.Load(name)
	return found
}
