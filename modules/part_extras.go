//go:build !noextras

package modules

import (
	"slices"

	"goplay/internal/bridge/onhost"
	"goplay/internal/sdk/module"
	"goplay/internal/sdk/overlay"
	"goplay/modules/commands"
	"goplay/modules/files"
	"goplay/modules/firewall"
	"goplay/modules/helm"
	"goplay/modules/net"
	"goplay/modules/packages"
	"goplay/modules/requests"
	"goplay/modules/system"
)

func init() {
	linked[module.PartExtras] = func() []*module.Module {
		return slices.Concat(
			commands.ExtraModules(),
			files.ExtraModules(),
			firewall.Modules(),
			helm.Modules(),
			net.Modules(),
			packages.Modules(),
			requests.Modules(),
			system.Modules(),
		)
	}
	runPlanned = overlay.Execute
	python = &pythonRunner{module: onhost.Module, run: onhost.Run, uninterruptible: onhost.Uninterruptible}
}
