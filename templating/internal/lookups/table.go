// Package lookups holds the built-in lookups.
package lookups

import (
	"sync"

	"goplay/internal/base/value"
	"goplay/templating/internal/plugin"
)

type (
	// Value and Context are in every lookup's signature.
	Value   = value.Value
	Context = plugin.Context

	lookup = func(c Context, terms []Value, options *value.Dict) ([]Value, error)
)

// Find returns the built-in of a short or qualified name, or nil.
func Find(name string) *plugin.Lookup { return catalog().Find(name) }

// Names lists the short names.
func Names() []string { return catalog().Names() }

var catalog = sync.OnceValue(func() *plugin.Catalog[plugin.Lookup] {
	all := &plugin.Catalog[plugin.Lookup]{}
	for name, run := range map[string]lookup{
		"config": config, "csvfile": csvFiles, "dict": dict, "env": eachTerm(environment),
		"file": eachTerm(file), "fileglob": eachTerm(fileGlob), "indexed_items": indexedItems, "ini": eachTerm(ini),
		"inventory_hostnames": inventoryHostnames, "items": items, "lines": eachTerm(lines), "list": list, "nested": nested,
		"password": eachTerm(password), "pipe": eachTerm(pipe), "random_choice": randomChoice, "sequence": sequences,
		"subelements": subelements, "template": eachTerm(template), "together": together, "unvault": eachTerm(unvault),
		"url": eachTerm(fetch), "varnames": eachName(variableNames), "vars": eachName(variable),
	} {
		all.Add(name, &plugin.Lookup{Run: run})
	}
	all.Add("first_found", &plugin.Lookup{Run: firstFound, TakesUndefined: true})
	all.Add("flattened", &plugin.Lookup{Run: flattened}, "community.general")
	return all
})
