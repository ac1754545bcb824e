// Package pysocket resolves names and opens connections as Python's socket module does in a process that has just
// started. Go's own resolver keeps /etc/hosts, resolv.conf and nsswitch.conf for seconds, and in a static program it
// can't load the NSS modules that know mDNS, LDAP or libvirt names.
package pysocket

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// Dialer opens connections. The zero value is ready to use.
type Dialer struct {
	Resolver
	// Timeout bounds the attempt at each address. The name servers have their own, in resolv.conf.
	Timeout time.Duration
	// Source is the name or address to connect from.
	Source string
}

// Dial connects to a Unix socket, or to the first of a name's addresses that answers. Its error is that of the last.
func (d Dialer) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: d.Timeout}
	if network == "unix" {
		return dialer.DialContext(ctx, network, address)
	}
	name, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	candidates, err := d.lookupFor(ctx, network, name)
	if err != nil {
		return nil, err
	}
	var conn net.Conn
	for _, candidate := range candidates {
		if dialer.LocalAddr, err = d.sourceFor(ctx, candidate); err != nil {
			continue
		}
		conn, err = dialer.DialContext(ctx, network, net.JoinHostPort(candidate.String(), port))
		if err == nil || ctx.Err() != nil {
			break
		}
	}
	return conn, err
}

// lookupFor gives the name's addresses that suit a network such as tcp or tcp6. There is at least one.
func (d Dialer) lookupFor(ctx context.Context, network, name string) ([]netip.Addr, error) {
	addresses, err := d.Lookup(ctx, name)
	if err != nil {
		return nil, err
	}
	addresses = slices.DeleteFunc(addresses, func(address netip.Addr) bool {
		return strings.HasSuffix(network, "4") && !address.Is4() || strings.HasSuffix(network, "6") && !address.Is6()
	})
	if len(addresses) == 0 {
		return nil, notFound(name)
	}
	return addresses, nil
}

// sourceFor gives the address of Source in the target's family, or nil if there is no Source.
func (d Dialer) sourceFor(ctx context.Context, target netip.Addr) (net.Addr, error) {
	if d.Source == "" {
		return nil, nil
	}
	network := "tcp6"
	if target.Is4() {
		network = "tcp4"
	}
	addresses, err := d.lookupFor(ctx, network, d.Source)
	if err != nil {
		return nil, err
	}
	return net.TCPAddrFromAddrPort(netip.AddrPortFrom(addresses[0], 0)), nil
}
