package cluster

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"goplay/internal/py/pyhttp"
	"goplay/internal/py/pysocket"
	"goplay/internal/py/pyssl"
)

const (
	connectTimeout = 30 * time.Second
	// The server gives up on a request after a minute, so a longer silence is a dead connection.
	responseTimeout = 2 * time.Minute
)

// keptTransports keeps this process's connections open from one task to the next.
var keptTransports sync.Map

// keptKey holds what the server's name resolved to, so that a connection isn't used once the name leads elsewhere.
type keptKey struct {
	route
	addresses string
}

// transportFor returns the transport, and what to call when the task is over.
func transportFor(ctx context.Context, m Machine, r route) (transport *http.Transport, release func(), err error) {
	server, err := url.Parse(r.server)
	if err != nil {
		return nil, nil, err
	}
	key, canKeep := keyFor(ctx, m, r, server)
	if !canKeep {
		transport, err = newTransport(ForRequests(ctx, m), r, server)
		return transport, transport.CloseIdleConnections, err
	}
	kept, found := keptTransports.Load(key)
	if !found {
		if transport, err = newTransport(pyhttp.Local, r, server); err != nil {
			return nil, nil, err
		}
		kept, _ = keptTransports.LoadOrStore(key, transport)
	}
	transport, _ = kept.(*http.Transport)
	return transport, func() {}, nil
}

// keyFor says whether a connection may outlive its task. A host's would keep its agent from restarting, and nothing
// here would notice a change in the machine's CA roots, or in where a proxy takes the name.
func keyFor(ctx context.Context, m Machine, r route, server *url.URL) (key keptKey, canKeep bool) {
	usesMachineRoots := server.Scheme == "https" && r.ca == "" && !r.insecure
	if m.Identity() != "" || usesMachineRoots || r.proxy != "" {
		return key, false
	}
	addresses, err := pysocket.Resolver{}.Lookup(ctx, server.Hostname())
	slices.SortFunc(addresses, netip.Addr.Compare)
	return keptKey{r, fmt.Sprint(addresses)}, err == nil
}

func newTransport(m pyhttp.Machine, r route, server *url.URL) (*http.Transport, error) {
	secure := pyssl.Settings{Insecure: r.insecure, ServerName: r.serverName}
	if r.ca != "" {
		secure.Roots = []byte(r.ca)
	}
	if r.cert != "" {
		secure.Certificate, secure.Key = []byte(r.cert), []byte(r.key)
	}
	proxy, err := r.parseProxy()
	if err != nil {
		return nil, err
	}
	transport, err := pyhttp.Route{Machine: m, TLS: secure, Proxy: proxy, Timeout: connectTimeout}.Transport(server)
	if err != nil {
		return nil, err
	}
	transport.ResponseHeaderTimeout = responseTimeout
	return transport, nil
}

// parseProxy gives nil for a direct connection.
func (r route) parseProxy() (*pyhttp.Proxy, error) {
	if r.proxy == "" {
		return nil, nil
	}
	proxy, err := pyhttp.ParseProxy(r.proxy)
	if err != nil {
		return nil, err
	}
	if user, password, found := strings.Cut(r.proxyCredentials, ":"); found {
		proxy.User, proxy.Password = user, password
	}
	proxy.Header = http.Header{}
	if user, password, found := strings.Cut(r.proxyAuthorization, ":"); found {
		proxy.Header.Set("Authorization", pyhttp.BasicAuthorization(user, password))
	}
	if r.proxyAgent != "" {
		proxy.Header.Set("User-Agent", r.proxyAgent)
	}
	return proxy, nil
}

// bypassesProxy reports whether a list of hosts, domains and networks covers the server.
// Unlike Go's own rule, it makes no exception for loopback, which may be the proxy's.
func bypassesProxy(server, noProxy string) bool {
	target, err := url.Parse(server)
	if err != nil {
		return false
	}
	address, _ := netip.ParseAddr(target.Hostname())
	for item := range strings.SplitSeq(noProxy, ",") {
		if network, _ := netip.ParsePrefix(strings.TrimSpace(item)); network.Contains(address) {
			return true
		}
	}
	return pyhttp.IsExempt(target.Host, noProxy)
}
