package host

import (
	"context"
	"net"
	"net/netip"
	"time"

	"goplay/internal/py/pysocket"
)

// Network reaches other machines from this one. Names resolve as the host's own programs would resolve them now.
type Network interface {
	// LookupHost gives a name's addresses, in the order in which to try them.
	LookupHost(ctx context.Context, name string) ([]netip.Addr, error)
	// Dial connects to a "tcp" or "unix" address. The timeout, unless it is zero, bounds the attempt at each of a
	// name's addresses.
	Dial(ctx context.Context, network, address string, timeout time.Duration) (net.Conn, error)
}

// LookupHost implements Network.
func (m *Machine) LookupHost(ctx context.Context, name string) ([]netip.Addr, error) {
	return m.resolver().Lookup(ctx, name)
}

// Dial implements Network.
func (m *Machine) Dial(ctx context.Context, network, address string, timeout time.Duration) (net.Conn, error) {
	return pysocket.Dialer{Resolver: m.resolver(), Timeout: timeout}.Dial(ctx, network, address)
}

func (m *Machine) resolver() pysocket.Resolver { return pysocket.Resolver{Env: m.environ()} }
