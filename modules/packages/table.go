// Package packages holds the modules that manage software packages, their repositories and their signing keys.
// They drive each package manager's own commands, where Ansible uses Python bindings that a host may lack.
package packages

import "goplay/internal/sdk/module"

// Modules lists this family.
func Modules() []*module.Module {
	return []*module.Module{
		aptModule(),
		aptKeyModule(),
		aptRepositoryModule(),
		deb822RepositoryModule(),
		debconfModule(),
		dnfModule(),
		dnf5Module(),
		dpkgSelectionsModule(),
		packageFactsModule(),
		pacmanModule(),
		pipModule(),
		rpmKeyModule(),
		yumModule(),
		yumRepositoryModule(),
		zypperModule(),
		zypperRepositoryModule(),
	}
}
