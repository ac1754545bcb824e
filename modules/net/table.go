// Package net holds the modules that check out from, or wait for, other machines.
package net

import "goplay/internal/sdk/module"

// Modules lists the family.
func Modules() []*module.Module {
	return []*module.Module{
		gitModule(),
		subversionModule(),
		waitForModule(),
	}
}
