//go:build !noweb

package modules

import (
	"goplay/internal/sdk/module"
	"goplay/modules/requests"
)

func init() {
	linked[module.PartWeb] = requests.Modules
}
