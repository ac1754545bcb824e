// Package requests holds the modules that make HTTP requests.
package requests

import "goplay/internal/sdk/module"

// Modules lists this family.
func Modules() []*module.Module { return []*module.Module{getURLModule(), uriModule()} }
