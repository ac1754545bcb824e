// Package firewall holds the modules that manage packet filters.
package firewall

import "goplay/internal/sdk/module"

// Modules lists the family's modules.
func Modules() []*module.Module {
	return []*module.Module{firewalldModule(), iptablesModule(), ufwModule()}
}
