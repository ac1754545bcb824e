// Package databases holds the modules that manage PostgreSQL and MySQL servers.
package databases

import (
	"slices"

	"goplay/internal/sdk/module"
	"goplay/modules/databases/mysql"
	"goplay/modules/databases/postgresql"
)

// Modules lists this family.
func Modules() []*module.Module { return slices.Concat(mysql.Modules(), postgresql.Modules()) }
