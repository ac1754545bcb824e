package connection

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/py/pysocket"
	"goplay/internal/remote/protocol"
	"goplay/internal/remote/transport"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

// maxRestarts bounds how often a request is offered to a new agent, after others have declined it unrun.
const maxRestarts = 5

// Connection leads to one machine, as one user.
type Connection struct {
	pool         *Pool
	name         string
	destination  Destination
	role         role
	deniesChange bool
}

var _ action.Connection = (*Connection)(nil)

// inProcess is true where this process is all that an agent would be.
func (c *Connection) inProcess() bool {
	return c.destination.Local && !c.role.become.active() && c.role.shell == defaultShell && c.pool.process.isLikeNew(c.role.folder)
}

// Warm dials and starts the agent in the background, once. A failure counts for nothing.
func (c *Connection) Warm() {
	if c.inProcess() {
		return
	}
	m, err := c.pool.acquire(c.destination, false)
	if err != nil {
		return
	}
	defer c.pool.release(m)
	m.slot(c.role, module.PartCore).warming.Do(func() {
		go func() {
			leave, err := c.pool.warming.Enter(m.life)
			if err != nil {
				return
			}
			defer leave()
			ahead := transport.Ahead(m.life)
			if c.role.become.unprivileged() { // its agent would be in the way of a task that changes the account
				_, _ = m.connect(ahead)
			} else {
				_, _ = m.agentFor(ahead, c.role, module.PartCore, nil)
			}
		}()
	})
}

// enter returns the machine, ready for this connection's user.
func (c *Connection) enter() (m *machine, leave func(), err error) {
	if m, err = c.pool.acquire(c.destination, true); err != nil {
		return nil, nil, err
	}
	m.stopOtherUsers(c.role)
	return m, func() { c.pool.release(m) }, nil
}

// withAgent gives use an agent with the needed parts, and another if that one certainly did nothing. After success, the caller calls done.
func (c *Connection) withAgent(
	ctx context.Context, needed module.Parts, call *protocol.Call, use func(*protocol.Client) error,
) (done func(), err error) {
	m, leave, err := c.enter()
	if err != nil {
		return nil, err
	}
	began := m.generation() // an agent that is started after this is not doubted, however busy the host
	for range maxRestarts {
		var agent *runningAgent
		if agent, err = m.agentFor(ctx, c.role, needed, call); err != nil {
			break
		}
		if err = agent.acquire(ctx, call != nil && call.Sent()); err == nil {
			err = use(agent.clientAt(began))
		}
		if err == nil {
			return func() { agent.release(false); leave() }, nil
		}
		if errors.Is(err, protocol.ErrSilent) {
			agent.link.Close()
		}
		if declined(err) {
			agent.release(true)
			continue
		}
		err = agent.explain(err, cmp.Or(c.destination.Address, c.name))
		agent.release(agent.client.Err() != nil)
		break
	}
	leave()
	return nil, err
}

// Call runs a host module. A module that fails gives a result with `failed`, and no error.
func (c *Connection) Call(ctx context.Context, request *module.Request) (*value.Dict, error) {
	result, err := c.call(ctx, request)
	c.noteResult(result, request.DryRun())
	return result, err
}

func (c *Connection) call(ctx context.Context, request *module.Request) (result *value.Dict, err error) {
	if c.inProcess() && request.Async == 0 && !c.pool.options.Uninterruptible(request) {
		return c.callInProcess(ctx, *request)
	}
	call, err := protocol.NewCall(request)
	if err != nil {
		return nil, err
	}
	defer call.Abandon()
	done, err := c.withAgent(ctx, c.pool.options.Needs(request), call, func(client *protocol.Client) (err error) {
		result, err = client.Call(ctx, call)
		return err
	})
	if err != nil {
		return callFailure(err)
	}
	done()
	return result, nil
}

// declined reports whether a request certainly did not run, and another agent may take it.
func declined(err error) bool {
	return errors.Is(err, protocol.ErrStale) || errors.Is(err, protocol.ErrNotSent)
}

// callFailure gives Ansible's result for a module that did not start or died, and its error for anything else.
func callFailure(err error) (*value.Dict, error) {
	exit, exited := errors.AsType[*exitError](err)
	if !exited {
		return nil, reported(err)
	}
	code, stderr := exit.code, exit.stderr
	if code < 0 {
		code = 128 - code
	}
	if exit.started {
		stderr += "goplay's agent ended before the task had a result\n"
	}
	return value.DictOf("failed", true, "module_stdout", exit.stdout, "module_stderr", stderr,
		"msg", "MODULE FAILURE\nSee stdout/stderr for the exact error", "rc", code), nil
}

func (c *Connection) callInProcess(ctx context.Context, request module.Request) (*value.Dict, error) {
	_, leave, err := c.enter()
	if err != nil {
		return nil, err
	}
	defer leave()
	if request.Args, err = protocol.Normalize(request.Args); err != nil {
		return nil, err
	}
	return protocol.Normalize(c.pool.options.RunLocal(ctx, &request))
}

// Download streams one of the machine's files.
func (c *Connection) Download(ctx context.Context, path string, to io.Writer) error {
	if c.inProcess() {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(to, file)
		return err
	}
	done, err := c.withAgent(ctx, module.PartCore, nil, func(client *protocol.Client) error { return client.Download(ctx, path, to) })
	if err == nil {
		done()
	}
	return err
}

// Dial opens a connection from the machine.
func (c *Connection) Dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	if c.inProcess() {
		return pysocket.Dialer{}.Dial(ctx, network, address)
	}
	done, err := c.withAgent(ctx, module.PartCore, nil, func(client *protocol.Client) (err error) {
		conn, err = client.Dial(ctx, network, address)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &heldConn{conn, sync.OnceFunc(done)}, nil
}

// heldConn keeps its agent running until it is closed.
type heldConn struct {
	net.Conn
	done func()
}

func (h *heldConn) Close() error {
	defer h.done()
	return h.Conn.Close()
}

// Reset drops the connection, once the tasks that are using it have ended. The next use dials again.
func (c *Connection) Reset() { c.pool.reset(c.destination) }

// Endpoint says where the connection leads.
func (c *Connection) Endpoint() action.Endpoint {
	d := &c.destination
	end := action.Endpoint{Kind: d.Kind, Address: cmp.Or(d.Address, c.name), User: d.User}
	if become := &c.role.become; become.active() {
		end.BecomeMethod, end.BecomeAccount = become.Method.Name(), become.User
	}
	if ssh, overSSH := d.Route.(sshRoute); overSSH {
		ssh.describe(&end)
	}
	return end
}
