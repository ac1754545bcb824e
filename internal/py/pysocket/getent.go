package pysocket

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os/exec"
	"strings"
	"time"
)

var errNoGetent = errors.New("the machine has no getent that works")

// getentSlots bounds the processes that dialling thousands of hosts at once starts.
var getentSlots = make(chan struct{}, 128)

// lookupInLibc has getent call the machine's own getaddrinfo, with its NSS modules, search domains and gai.conf.
func (r Resolver) lookupInLibc(ctx context.Context, name string) ([]netip.Addr, error) {
	addresses, err := r.getent(ctx, "ahosts", name)
	if err != nil || len(addresses) > 0 {
		return addresses, err
	}
	if !nameServersAnswer(ctx, name) {
		return nil, temporaryFailure(name)
	}
	// Unlike ahosts, this finds IPv6 addresses on a machine whose only one is ::1.
	addresses, err = r.getent(ctx, "hosts", name)
	if err == nil && len(addresses) == 0 {
		return nil, notFound(name)
	}
	return addresses, err
}

// getent gives no addresses and no error for a name that it doesn't find.
func (r Resolver) getent(ctx context.Context, database, name string) (addresses []netip.Addr, err error) {
	const keyNotFound = 2
	select {
	case getentSlots <- struct{}{}:
		defer func() { <-getentSlots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	command := exec.CommandContext(ctx, getentPath(), database, name)
	command.Env = r.Env
	output, err := command.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil && command.ProcessState.ExitCode() != keyNotFound {
		return nil, errNoGetent
	}
	for line := range strings.Lines(string(output)) {
		first, _, _ := strings.Cut(line, " ")
		if address, err := netip.ParseAddr(first); err == nil {
			addresses = appendNew(addresses, address)
		}
	}
	return addresses, nil
}

// getentPath prefers the system's own program to one that PATH puts before it.
func getentPath() string {
	for _, path := range []string{"/usr/bin/getent", "/bin/getent"} {
		if _, err := exec.LookPath(path); err == nil {
			return path
		}
	}
	return "getent"
}

// nameServersAnswer tells a name that doesn't exist from name servers that can't be reached, which getent doesn't.
// Those that answered getent have the answer cached, so a second is enough.
func nameServersAnswer(ctx context.Context, name string) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_, err := goResolver.lookup(ctx, name)
	failure, failed := errors.AsType[*net.DNSError](err)
	return err == nil || failed && failure.IsNotFound
}
