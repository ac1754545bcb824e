package pysocket

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"strings"
	"sync"
	"time"

	"goplay/internal/base/clock"
)

// goCacheLife is how long package net goes on using the files that it has read, and a margin.
const goCacheLife = 5*time.Second + 100*time.Millisecond

// freshResolver is Go's resolver, for a machine without getent. Nothing empties that resolver's cache, so after a
// change to its files a lookup waits until the cache has expired.
type freshResolver struct {
	mutex   sync.Mutex
	files   string    // their content at the last lookup
	expires time.Time // when all that Go has read of them is forgotten
}

var goResolver freshResolver

func (r *freshResolver) lookup(ctx context.Context, name string) ([]netip.Addr, error) {
	if err := r.awaitFreshFiles(ctx); err != nil {
		return nil, err
	}
	return lookupInGo(ctx, name)
}

func (r *freshResolver) awaitFreshFiles(ctx context.Context) error {
	for {
		wait := r.staleFor()
		if wait <= 0 {
			return nil
		}
		if err := clock.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// staleFor says how long Go's view of the files may still be out of date. If it isn't, a lookup is taken to follow.
func (r *freshResolver) staleFor() time.Duration {
	var files strings.Builder
	for _, path := range []string{hostsFile, nsswitchFile, resolvFile} {
		content, _ := os.ReadFile(path) // a missing file is as good as an empty one
		files.Write(content)
		files.WriteByte(0)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	left := time.Until(r.expires)
	if files.String() != r.files && left > 0 {
		return left
	}
	r.files = files.String()
	r.expires = time.Now().Add(goCacheLife)
	return 0
}

func lookupInGo(ctx context.Context, name string) ([]netip.Addr, error) {
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", name)
	failure, failed := errors.AsType[*net.DNSError](err)
	switch {
	case err == nil:
		return appendNew(nil, addresses...), nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case failed && failure.IsNotFound:
		return nil, notFound(name)
	}
	return nil, temporaryFailure(name)
}
