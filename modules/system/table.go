// Package system holds the modules that manage a host's accounts, kernel, file systems and settings.
package system

import "goplay/internal/sdk/module"

// AccountModules lists those of the family that the agent's core holds.
func AccountModules() []*module.Module {
	return []*module.Module{authorizedKeyModule(), getentModule(), groupModule(), userModule()}
}

// Modules lists the others.
func Modules() []*module.Module {
	return []*module.Module{
		alternativesModule(),
		filesystemModule(),
		hostnameModule(),
		knownHostsModule(),
		localeGenModule(),
		modprobeModule(),
		mountModule(),
		pamLimitsModule(),
		sebooleanModule(),
		selinuxModule(),
		sysctlModule(),
		timezoneModule(),
	}
}
