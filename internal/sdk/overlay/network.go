package overlay

import (
	"context"
	"net"
	"net/netip"
	"time"
)

// LookupHost implements host.Network. Names resolve by the machine's own files, not by planned ones.
func (h *Host) LookupHost(ctx context.Context, name string) ([]netip.Addr, error) {
	return h.disk.LookupHost(ctx, name)
}

// Dial implements host.Network.
func (h *Host) Dial(ctx context.Context, network, address string, timeout time.Duration) (net.Conn, error) {
	return h.disk.Dial(ctx, network, address, timeout)
}
