//go:build !nodatabases

package modules

import (
	"goplay/internal/sdk/module"
	"goplay/modules/databases"
)

func init() {
	linked[module.PartDatabases] = databases.Modules
}
