// Package services holds the modules that start, stop, enable and list services.
package services

import "goplay/internal/sdk/module"

// Modules lists the family's modules.
func Modules() []*module.Module {
	return []*module.Module{serviceModule(), serviceFactsModule(), systemdModule(), sysvinitModule()}
}
