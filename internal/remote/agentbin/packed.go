//go:build agents

package agentbin

import (
	"embed"
	"io/fs"
)

//go:embed packed/*.?z
var packedFiles embed.FS

func packed() fs.FS { return packedFiles }
