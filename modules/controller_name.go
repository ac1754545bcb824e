package modules

import (
	"context"

	"goplay/internal/sdk/host"
	"goplay/modules/internal/osinfo"
)

// QualifiedName gives this machine's full name, as the fact ansible_fqdn has it. Node is what the kernel calls it.
func QualifiedName(ctx context.Context, node string) string {
	return osinfo.QualifiedName(ctx, host.Local(host.Options{}), node)
}
