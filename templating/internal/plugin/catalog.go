package plugin

import (
	"maps"
	"slices"

	"goplay/internal/base/names"
)

// Catalog finds the built-ins of one kind by name. The zero Catalog is empty.
type Catalog[T any] struct{ short, qualified map[string]*T }

// Add registers entry under its short name, which also serves for ansible.builtin and ansible.legacy, and under its
// name in each of the collections that it comes from.
func (c *Catalog[T]) Add(name string, entry *T, collections ...string) {
	if c.short == nil {
		c.short, c.qualified = map[string]*T{}, map[string]*T{}
	}
	c.short[name] = entry
	for _, collection := range collections {
		c.qualified[string(names.In(collection, name))] = entry
	}
}

// Find returns the entry of a short or qualified name, or nil.
func (c *Catalog[T]) Find(name string) *T {
	if entry := c.short[names.Plugin(name).Within()]; entry != nil {
		return entry
	}
	return c.qualified[name]
}

// Names lists the short names in order.
func (c *Catalog[T]) Names() []string { return slices.Sorted(maps.Keys(c.short)) }
