package pyhttp

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"goplay/internal/py/pyssl"
)

// Route says how connections to a server are made.
type Route struct {
	Machine Machine
	TLS     pyssl.Settings
	// Proxy is nil for a direct connection.
	Proxy *Proxy
	// UnixSocket is connected to in place of the server.
	UnixSocket string
	// Timeout bounds each wait for the server, not a whole transfer.
	Timeout time.Duration
}

// Transport is for an API that gets many requests. Unlike Open it keeps its connections, and follows no redirect.
func (r Route) Transport(server *url.URL) (*http.Transport, error) {
	config, err := r.TLS.Load(rootStore{r.Machine})
	if err != nil {
		return nil, err
	}
	serverName := cmp.Or(r.TLS.ServerName, server.Hostname())
	transport := &http.Transport{
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			return r.Machine.Dial(ctx, network, address, r.Timeout)
		},
		TLSClientConfig: config(serverName), TLSHandshakeTimeout: r.Timeout,
		IdleConnTimeout: 30 * time.Second, MaxIdleConnsPerHost: 16,
	}
	if r.Proxy == nil {
		return transport, nil
	}
	proxy := &url.URL{Scheme: cmp.Or(r.Proxy.Scheme, "http"), Host: r.Proxy.Authority}
	if r.Proxy.User != "" {
		proxy.User = url.UserPassword(r.Proxy.User, r.Proxy.Password)
	}
	transport.Proxy = http.ProxyURL(proxy)
	transport.ProxyConnectHeader = r.Proxy.Header
	// With a proxy, this makes only the connection to the proxy itself, which has a name of its own.
	transport.DialTLSContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := transport.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return tls.Client(conn, config(proxy.Hostname())), nil
	}
	return transport, nil
}

// connect gives a connection on which to send one request. It is closed when ctx ends.
func (r Route) connect(ctx context.Context, a *address, config pyssl.Config) (net.Conn, error) {
	server, err := endpoint(a.authority, a.scheme)
	if err != nil {
		return nil, err
	}
	firstHop := server
	if r.Proxy != nil {
		if firstHop, err = endpoint(r.Proxy.Authority, r.Proxy.Scheme); err != nil {
			return nil, err
		}
	}
	conn, err := r.dial(ctx, firstHop)
	if err != nil {
		return nil, unreachable(err)
	}
	// The peer is who reads the request.
	peer, scheme := server, a.scheme
	if r.isTunnel(a) {
		err = r.openTunnel(conn, server)
	} else if r.Proxy != nil {
		peer, scheme = firstHop, r.Proxy.Scheme
	}
	if err == nil && scheme == "https" {
		name, _ := splitAuthority(peer)
		secure := tls.Client(conn, config(name))
		conn, err = secure, secure.HandshakeContext(ctx)
	}
	if err != nil {
		_ = conn.Close()
		return nil, unreachable(err)
	}
	return conn, nil
}

// isTunnel reports whether the proxy only carries bytes. Otherwise a proxy reads the request, and makes its own.
func (r Route) isTunnel(a *address) bool { return r.Proxy != nil && a.scheme == "https" }

func (r Route) dial(ctx context.Context, address string) (net.Conn, error) {
	network := "tcp"
	if r.UnixSocket != "" {
		network, address = "unix", r.UnixSocket
	}
	conn, err := r.Machine.Dial(ctx, network, address, r.Timeout)
	if err != nil {
		return nil, err
	}
	return &timedConn{Conn: conn, timeout: r.Timeout, disarm: context.AfterFunc(ctx, func() { _ = conn.Close() })}, nil
}

func (r Route) openTunnel(conn net.Conn, server string) error {
	header := http.Header{"Host": {server}}
	if authorization := r.Proxy.authorization(); authorization != "" {
		header.Set("Proxy-Authorization", authorization)
	}
	head, err := requestHead(http.MethodConnect, server, header)
	if err != nil {
		return err
	}
	if _, err := conn.Write(head); err != nil {
		return err
	}
	// In TLS the client speaks first, so the buffer takes nothing that belongs to the tunnel.
	answer, err := readResponse(bufio.NewReader(conn), http.MethodHead)
	if err == nil && answer.Status != http.StatusOK {
		return fmt.Errorf("Tunnel connection failed: %d %s", answer.Status, answer.Reason)
	}
	return err
}

// timedConn fails once nothing has moved in either direction for its timeout.
type timedConn struct {
	net.Conn
	timeout time.Duration
	disarm  func() bool
}

func (c *timedConn) Read(buffer []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout))
	return c.Conn.Read(buffer)
}

func (c *timedConn) Write(buffer []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout))
	return c.Conn.Write(buffer)
}

func (c *timedConn) Close() error {
	c.disarm()
	return c.Conn.Close()
}
