package sshlink

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"goplay/internal/base/clock"
	"goplay/internal/remote/transport"
	"goplay/internal/remote/transport/sshconfig"
)

const (
	defaultTimeout = 10 * time.Second
	// crowd is how many logins may be under way at one sshd. By default it starts dropping them at ten.
	crowd = 8
	// dropRetries is how often a dial is repeated that sshd dropped unanswered, as it does past MaxStartups.
	dropRetries = 6
	// loginPatience multiplies the timeout once the host has proved itself, as PAM and reverse DNS can be slow.
	loginPatience = 3
)

// route is the way to one host.
type route struct {
	config                   *sshconfig.Config
	password, passwordPrompt string
	// behind lists the bastions that wait for this dial, to catch a loop.
	behind []string
}

func (r *route) address() string { return net.JoinHostPort(r.config.HostName, r.config.Port) }

func (r *route) isBastion() bool { return len(r.behind) > 0 }

// asksForPassword reads a prompt as sshpass does.
func (r *route) asksForPassword(prompt string) bool {
	return strings.Contains(prompt, cmp.Or(r.passwordPrompt, "assword"))
}

func (r *route) timeout() time.Duration {
	if seconds := r.config.Number("connecttimeout", 0); seconds > 0 {
		return time.Duration(seconds) * time.Second
	}
	return defaultTimeout
}

// silenceLimit is how long a host may leave keepalives unanswered. Zero is for ever.
func (r *route) silenceLimit() time.Duration {
	if !r.config.Has("serveraliveinterval") {
		return transport.DefaultSilenceLimit
	}
	return time.Duration(r.config.Number("serveraliveinterval", 0)*r.config.Number("serveralivecountmax", 3)) * time.Second
}

// keepAlives is how many keepalives fit the silence limit. They are few by default, because one that is sent into an
// outage makes TCP back off, which delays the request behind it.
func (r *route) keepAlives() int {
	usual := 10
	if r.config.Has("serveraliveinterval") {
		usual = 3
	}
	return max(1, r.config.Number("serveralivecountmax", usual))
}

// errDropped says that the server hung up before it said anything in the protocol.
var errDropped = errors.New("kex_exchange_identification: Connection closed by remote host")

func (d *Dialer) dialNative(ctx context.Context, r *route) (*link, error) {
	if r.config.Unsupported != "" {
		return nil, handOver(r.config.Unsupported)
	}
	if socket := forwardedAgent(r.config); socket != "" && !r.isBastion() && hasRestrictedKeys(socket) {
		return nil, handOver("forwarding an ssh-agent whose keys are limited to some hosts")
	}
	login := d.newLogin(r)
	pause, gaveUp := 50*time.Millisecond, time.Now().Add(r.timeout())
	for drops := 0; ; {
		l, err := d.dialOnce(ctx, r, login)
		switch {
		case errors.Is(err, errMoreKeys):
			continue
		case !errors.Is(err, errDropped) || drops == dropRetries || time.Now().After(gaveUp):
			return l, err
		}
		if err := clock.Sleep(ctx, pause+rand.N(pause)); err != nil {
			return nil, err
		}
		drops, pause = drops+1, 2*pause
	}
}

func (d *Dialer) dialOnce(ctx context.Context, r *route, login *login) (*link, error) {
	way, err := d.wayTo(ctx, r)
	if err != nil {
		return nil, err
	}
	gate, _ := d.gates.LoadOrStore(way.gate, make(transport.Gate, crowd))
	leave, err := gate.(transport.Gate).Enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	began := time.Now()
	raw, err := way.open()
	if err != nil {
		return nil, err
	}
	latency := time.Since(began)
	if tcp, ok := raw.(*net.TCPConn); ok {
		// Go's own keepalives give up after two and a half minutes. OpenSSH's are the system's, which wait two hours.
		_ = tcp.SetKeepAliveConfig(net.KeepAliveConfig{Enable: true, Idle: 2 * time.Hour}) // the silence limit stands in
	}
	conn := watchConn(raw, r.timeout())
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	login.begin(ctx, conn)
	client, err := handshake(conn, r, login)
	if err != nil {
		conn.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, explainHandshake(err, conn, r, login)
	}
	conn.stopClock()
	return d.newLink(client, conn, r, latency, login), nil
}

func handshake(conn *watchedConn, r *route, login *login) (*ssh.Client, error) {
	config := &ssh.ClientConfig{
		Config: transportAlgorithms(r.config), User: r.config.User, HostKeyAlgorithms: login.hostKeyAlgorithms(),
		HostKeyCallback: login.checkHostKey, AuthCallback: login.nextMethod,
	}
	// The library reads the host's first line a byte at a time.
	buffered := streamConn{Reader: bufio.NewReaderSize(conn, 32<<10), Writer: conn, close: func() { conn.Close() }}
	server, channels, requests, err := ssh.NewClientConn(buffered, r.address(), config)
	if err != nil {
		return nil, err
	}
	return ssh.NewClient(server, channels, requests), nil
}

func explainHandshake(err error, conn *watchedConn, r *route, login *login) error {
	if mismatch, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		return handOver("the host's choice of " + mismatch.What)
	}
	switch {
	case login.failure != nil:
		return login.failure
	case conn.timedOut.Load() && !login.hostVerified:
		return fmt.Errorf("Connection timed out during banner exchange with %s port %s", r.config.HostName, r.config.Port)
	case conn.timedOut.Load():
		return fmt.Errorf("Connection to %s port %s timed out while logging in", r.config.HostName, r.config.Port)
	case login.hostVerified:
		return login.explainDisconnect(err)
	}
	if proxy, ok := conn.Conn.(*commandConn); ok && proxy.complaint() != "" {
		return fmt.Errorf("%s\nConnection closed by the ProxyCommand", proxy.complaint())
	}
	if conn.ended.Load() && !conn.greeted.Load() {
		return errDropped
	} else if conn.ended.Load() {
		return fmt.Errorf("Connection closed by %s port %s", r.config.HostName, r.config.Port)
	}
	return errors.New(strings.TrimPrefix(err.Error(), "ssh: "))
}
