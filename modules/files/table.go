// Package files holds the modules that make, edit and inspect files.
package files

import "goplay/internal/sdk/module"

// Modules lists those of the family that the agent's core holds.
func Modules() []*module.Module {
	return []*module.Module{
		blockinfileModule(),
		copyModule(),
		fileModule(),
		findModule(),
		iniFileModule(),
		lineinfileModule(),
		replaceModule(),
		slurpModule(),
		statModule(),
		synchronizeModule(),
		tempfileModule(),
	}
}
