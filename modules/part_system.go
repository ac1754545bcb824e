//go:build !nosystem

package modules

import (
	"slices"

	"goplay/internal/sdk/module"
	"goplay/modules/files"
	"goplay/modules/firewall"
	"goplay/modules/helm"
	"goplay/modules/net"
	"goplay/modules/packages"
)

func init() {
	linked[module.PartSystem] = func() []*module.Module {
		return slices.Concat(files.ArchiveModules(), firewall.Modules(), helm.Modules(), net.Modules(), packages.Modules())
	}
}
