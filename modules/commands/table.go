// Package commands holds the modules that run programs, now or on a schedule.
package commands

import "goplay/internal/sdk/module"

// Modules lists this family.
func Modules() []*module.Module {
	return []*module.Module{
		commandModule(),
		cronModule(),
		expectModule(),
		makeModule(),
		pingModule(),
		scriptModule(),
		shellModule(),
	}
}
