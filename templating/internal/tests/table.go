// Package tests holds the built-in tests.
package tests

import "goplay/templating/internal/plugin"

// Find returns the built-in of a short or qualified name, or nil.
func Find(string) *plugin.Test { return nil }

// Names lists the short names.
func Names() []string { return nil }
