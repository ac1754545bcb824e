package pysocket

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"runtime"
	"slices"
	"strings"
)

// Resolver turns names into addresses, and remembers nothing from one lookup to the next.
type Resolver struct {
	// Env is the environment of the lookup, for LOCALDOMAIN, RES_OPTIONS and their kin. Nil means the process's own.
	Env []string
}

// Lookup is getaddrinfo: it gives at least one address, in the order in which to try them. A name that doesn't
// resolve gives a *net.DNSError.
func (r Resolver) Lookup(ctx context.Context, name string) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(name); err == nil {
		return []netip.Addr{address.Unmap()}, nil
	}
	// getent would take a leading dash for an option.
	if name == "" || name[0] == '-' || strings.ContainsRune(name, 0) {
		return nil, notFound(name)
	}
	if runtime.GOOS == "darwin" {
		return lookupInGo(ctx, name) // there, even a static program calls the system's resolver
	}

	listed := hostsFileAddresses(name)
	if len(listed) == 1 || len(listed) > 1 && allLoopback(listed) {
		// Nothing is left for the C library to decide, so the commonest lookups start no process.
		slices.SortStableFunc(listed, func(a, b netip.Addr) int { return b.BitLen() - a.BitLen() })
		return listed, nil
	}
	addresses, err := r.lookupInLibc(ctx, name)
	if errors.Is(err, errNoGetent) {
		return goResolver.lookup(ctx, name)
	} else if err != nil {
		return nil, err
	}
	// getent leaves out a family in which the machine has no address. Python doesn't.
	return appendNew(addresses, listed...), nil
}

func allLoopback(addresses []netip.Addr) bool {
	return !slices.ContainsFunc(addresses, func(address netip.Addr) bool { return !address.IsLoopback() })
}

func appendNew(addresses []netip.Addr, more ...netip.Addr) []netip.Addr {
	for _, address := range more {
		if !slices.Contains(addresses, address.Unmap()) {
			addresses = append(addresses, address.Unmap())
		}
	}
	return addresses
}

func notFound(name string) error {
	return &net.DNSError{Name: name, Err: "Name or service not known", IsNotFound: true}
}

func temporaryFailure(name string) error {
	return &net.DNSError{Name: name, Err: "Temporary failure in name resolution", IsTemporary: true}
}
