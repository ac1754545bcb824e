// Package files holds the modules that make, edit and inspect files.
package files

import "goplay/internal/sdk/module"

// Modules lists the family.
func Modules() []*module.Module {
	return []*module.Module{
		aclModule(),
		assembleModule(),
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

// ArchiveModules lists those that the agent's core leaves out.
func ArchiveModules() []*module.Module { return []*module.Module{archiveModule(), unarchiveModule()} }
