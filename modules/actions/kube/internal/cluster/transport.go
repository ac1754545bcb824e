package cluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	connectTimeout = 30 * time.Second
	// The server gives up on a request after a minute, so a longer silence is a dead connection.
	responseTimeout = 2 * time.Minute
)

// localTransports keeps this process's connections open from one task to the next, by route.
var localTransports sync.Map

// transportFor returns the transport, and what to call when the task is over. A host's connections end with the task,
// because they would keep its agent from restarting.
func transportFor(m Machine, r route) (transport *http.Transport, release func(), err error) {
	if m.Identity() != "" {
		transport, err = newTransport(m.Dial, r)
		return transport, transport.CloseIdleConnections, err
	}
	kept, found := localTransports.Load(r)
	if !found {
		if transport, err = newTransport(new(net.Dialer).DialContext, r); err != nil {
			return nil, nil, err
		}
		kept, _ = localTransports.LoadOrStore(r, transport)
	}
	transport, _ = kept.(*http.Transport)
	return transport, func() {}, nil
}

func newTransport(dial func(ctx context.Context, network, address string) (net.Conn, error), r route) (*http.Transport, error) {
	secure := &tls.Config{ServerName: r.serverName, InsecureSkipVerify: r.insecure}
	if r.ca != "" && !r.insecure {
		secure.RootCAs = x509.NewCertPool()
		if !secure.RootCAs.AppendCertsFromPEM([]byte(r.ca)) {
			return nil, errors.New("the cluster's certificate authority holds no PEM certificate")
		}
	}
	if r.cert != "" {
		pair, err := tls.X509KeyPair([]byte(r.cert), []byte(r.cert+"\n"+r.key)) // one file may hold both
		if err != nil {
			return nil, fmt.Errorf("the client certificate: %w", err)
		}
		secure.Certificates = []tls.Certificate{pair}
	}
	transport := &http.Transport{
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(ctx, connectTimeout)
			defer cancel()
			return dial(ctx, network, address)
		},
		TLSClientConfig: secure, TLSHandshakeTimeout: connectTimeout, ResponseHeaderTimeout: responseTimeout,
		IdleConnTimeout: 30 * time.Second, MaxIdleConnsPerHost: 16,
	}
	return transport, useProxy(transport, r)
}

func useProxy(transport *http.Transport, r route) error {
	if r.proxy == "" {
		return nil
	}
	proxy, err := url.Parse(r.proxy)
	if err != nil || proxy.Host == "" {
		return errors.New("the proxy is not a URL such as http://proxy:3128") // it may hold a password
	}
	if user, password, found := strings.Cut(r.proxyCredentials, ":"); found {
		proxy.User = url.UserPassword(user, password)
	}
	transport.Proxy, transport.ProxyConnectHeader = http.ProxyURL(proxy), http.Header{}
	if r.proxyAuthorization != "" {
		transport.ProxyConnectHeader.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(r.proxyAuthorization)))
	}
	if r.proxyAgent != "" {
		transport.ProxyConnectHeader.Set("User-Agent", r.proxyAgent)
	}
	return nil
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
		item = strings.TrimPrefix(strings.TrimSpace(item), ".")
		network, _ := netip.ParsePrefix(item)
		if item == "*" || item == target.Host || network.Contains(address) || item != "" && strings.HasSuffix("."+target.Hostname(), "."+item) {
			return true
		}
	}
	return false
}
