// Package facts holds the setup module and its collectors.
package facts

import "goplay/internal/sdk/module"

// Modules lists the family's modules.
func Modules() []*module.Module { return []*module.Module{setupModule()} }
