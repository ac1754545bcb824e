//go:build !agents

package agentbin

import (
	"embed"
	"io/fs"
)

// packed is empty unless `make` has built the agents first.
func packed() fs.FS { return embed.FS{} }
