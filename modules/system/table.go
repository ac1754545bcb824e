// Package system holds the modules that manage a host's accounts, kernel, file systems and settings.
package system

import "goplay/internal/sdk/module"

// Modules lists the family's modules.
func Modules() []*module.Module {
	return []*module.Module{
		alternativesModule(),
		authorizedKeyModule(),
		filesystemModule(),
		getentModule(),
		groupModule(),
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
		userModule(),
	}
}
