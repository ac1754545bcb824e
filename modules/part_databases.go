//go:build !nodatabases

package modules

import (
	"goplay/internal/sdk/module"
	"goplay/internal/sdk/overlay"
	"goplay/modules/databases"
)

func init() {
	linked[module.PartDatabases] = databases.Modules
	runPlanned = overlay.Execute
}
