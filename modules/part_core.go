//go:build !nocore

package modules

import (
	"slices"

	"goplay/internal/sdk/module"
	"goplay/modules/commands"
	"goplay/modules/facts"
	"goplay/modules/files"
	"goplay/modules/jobs"
	"goplay/modules/services"
	"goplay/modules/system"
)

func init() {
	linked[module.PartCore] = func() []*module.Module {
		return slices.Concat(commands.Modules(), facts.Modules(), files.Modules(), jobs.Modules(), services.Modules(), system.AccountModules())
	}
}
