// Package commands holds the modules that run programs, now or on a schedule.
package commands

import "goplay/internal/sdk/module"

// Modules lists those of the family that the agent's core holds.
func Modules() []*module.Module {
	return []*module.Module{
		commandModule(),
		cronModule(),
		pingModule(),
		scriptModule(),
		shellModule(),
	}
}

// ExtraModules lists the others.
func ExtraModules() []*module.Module { return []*module.Module{expectModule(), makeModule()} }
