// Package lookups holds the built-in lookups.
package lookups

import "goplay/templating/internal/plugin"

// Find returns the built-in of a short or qualified name, or nil.
func Find(string) *plugin.Lookup { return nil }

// Names lists the short names.
func Names() []string { return nil }
