// Package connection turns a host's variables into a way to run modules on it, and keeps those ways open for a run.
package connection

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"

	"goplay/internal/action"
	"goplay/internal/event"
	"goplay/internal/module"
	"goplay/internal/settings"
	"goplay/internal/value"
)

// Options is what a pool needs from the run.
type Options struct {
	Settings *settings.Settings
	// RunLocal runs a module in this process.
	RunLocal func(context.Context, *module.Request) *value.Dict
	Prompt   action.Prompter
	// Emit must be safe to call from any goroutine.
	Emit func(event.Event)
}

// Keywords are a task's connection keywords. A zero field is unset.
type Keywords struct {
	Connection, RemoteUser                           string
	Port                                             int
	Become                                           *bool
	BecomeMethod, BecomeUser, BecomeExe, BecomeFlags string
	// PlaybookDir is the folder in which the local connection runs.
	PlaybookDir string
}

// Variables evaluates one of the target host's variables.
type Variables = func(name string) (v value.Value, found bool, err error)

// Pool holds a run's connections, keyed by their resolved settings. It is safe for concurrent use.
type Pool struct{ options Options }

// NewPool makes an empty pool.
func NewPool(options Options) *Pool { return &Pool{options: options} }

// For resolves how a task reaches a host: variables win over keywords, and those over settings. It dials nothing.
func (p *Pool) For(inventoryName string, keywords Keywords, variable Variables) (*Connection, error) {
	kind := keywords.Connection
	if v, found, err := variable("ansible_connection"); err != nil {
		return nil, err
	} else if found {
		kind = value.Str(v)
	}
	if kind == "" {
		kind = p.options.Settings.Transport
	}
	if kind != "local" {
		return nil, fmt.Errorf("the connection plugin '%s' was not found", kind)
	}
	return &Connection{pool: p, address: inventoryName}, nil
}

// Close ends every connection.
func (p *Pool) Close() {}

// Connection leads to one machine, as one user.
type Connection struct {
	pool    *Pool
	address string
}

var _ action.Connection = (*Connection)(nil)

// Warm dials and starts the agent in the background. A failure counts for nothing.
func (c *Connection) Warm() {}

// Call runs a host module. A module that fails gives a result with `failed`, and no error.
func (c *Connection) Call(ctx context.Context, request *module.Request) (*value.Dict, error) {
	return c.pool.options.RunLocal(ctx, request), nil
}

// Raw runs a command line in the login shell, or in executable, without the agent.
func (c *Connection) Raw(context.Context, string, string) (code int, stdout, stderr string, err error) {
	return 0, "", "", fmt.Errorf("raw is not supported on %s", c.address)
}

// Download streams one of the machine's files.
func (c *Connection) Download(_ context.Context, path string, to io.Writer) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

// Dial opens a connection from the machine.
func (c *Connection) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, network, address)
}

// Reset drops the connection. The next use dials again.
func (c *Connection) Reset() {}

// Endpoint says where the connection leads.
func (c *Connection) Endpoint() action.Endpoint {
	return action.Endpoint{Kind: "local", Address: c.address}
}
