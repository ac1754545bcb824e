// Package net holds the modules that fetch from, or wait for, other machines.
package net

import "goplay/internal/sdk/module"

// Modules lists the family.
func Modules() []*module.Module {
	return []*module.Module{
		getURLModule(),
		gitModule(),
		subversionModule(),
		uriModule(),
		waitForModule(),
	}
}
