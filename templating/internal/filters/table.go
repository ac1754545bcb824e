// Package filters holds the built-in filters.
package filters

import "goplay/templating/internal/plugin"

// Find returns the built-in of a short or qualified name, or nil.
func Find(string) *plugin.Filter { return nil }

// Names lists the short names.
func Names() []string { return nil }
