package connection

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"syscall"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/remote/transport"
	"goplay/internal/remote/transport/sshlink"
	"goplay/internal/sdk/action"
)

// role is all that decides how an agent is started on a machine. Tasks with equal roles share one.
type role struct {
	become           become
	shell, remoteTmp string
	// folder is where a local agent runs.
	folder string
}

// machine is one destination's link, and the agents on it.
type machine struct {
	pool        *Pool
	destination destination
	link        transport.Shared[transport.Link]
	agents      sync.Map // of *agentSlot, by role
	// terminals holds the become methods that have turned out to need a terminal.
	terminals sync.Map
	life      context.Context
	end       context.CancelFunc

	// The pool's lock guards these.
	users    int
	lastUsed time.Time
}

func (m *machine) slot(r role) *agentSlot {
	slot, ok := m.agents.Load(r)
	if !ok {
		slot, _ = m.agents.LoadOrStore(r, &agentSlot{})
	}
	return slot.(*agentSlot)
}

func (m *machine) needsTerminal(b become) bool {
	_, known := m.terminals.Load(b.method)
	return known || b.promptsOnTerminal()
}

func (m *machine) connect(ctx context.Context) (transport.Link, error) {
	return m.link.Get(ctx, m.life, func(ctx context.Context) (transport.Link, error) {
		if m.destination.kind == kindSSH {
			return m.dialSSH(ctx)
		}
		return m.destination.programLink()
	})
}

func (m *machine) dialSSH(ctx context.Context) (transport.Link, error) {
	d := &m.destination
	args, err := d.sshArguments()
	if err != nil {
		return nil, err
	}
	target := sshlink.Target{Executable: d.ssh.executable, Args: args, Host: d.address, Password: d.ssh.password, PasswordPrompt: d.ssh.passwordPrompt}
	m.pool.note(3, fmt.Sprintf("<%s> ESTABLISH SSH CONNECTION FOR USER: %s", d.address, d.user))
	for attempt := 0; ; attempt++ {
		link, err := m.pool.dialer().Dial(ctx, target)
		if err == nil {
			return link, nil
		}
		failure, ok := errors.AsType[*sshlink.DialError](err)
		if !ok || failure.Final || attempt >= d.ssh.retries || transport.IsAhead(ctx) {
			if transport.IsAhead(ctx) && d.ssh.retries > 0 { // so that a task that waits on it makes its own tries
				err = errors.Join(err, transport.ErrUnattended)
			}
			return nil, startFailure(err)
		}
		if clock.Sleep(ctx, time.Duration(min(1<<min(attempt, 5)-1, 30))*time.Second) != nil {
			return nil, ctx.Err()
		}
	}
}

func unreachable(cause error) error { return &action.UnreachableError{Cause: cause} }

func isUnreachable(err error) bool {
	_, is := errors.AsType[*action.UnreachableError](err)
	return is
}

// reported gives an error the form that Ansible has for a connection's: a message alone.
func reported(err error) error {
	if err == nil || isUnreachable(err) {
		return err
	}
	return &action.AbortError{Cause: err}
}

// startFailure sorts the error of a dial or a start into unreachable and failed.
func startFailure(err error) error {
	if errors.Is(err, syscall.EMFILE) {
		return unreachable(fmt.Errorf("%w; raise the limit of open files (ulimit -n) or lower forks", err))
	}
	if _, is := errors.AsType[*sshlink.DialError](err); is {
		return unreachable(err)
	}
	return err
}

// vacate stops the idle agents that run as ordinary users other than the role's. Ansible leaves no process behind
// between tasks, and usermod and userdel refuse an account that has one.
func (m *machine) vacate(keep role) {
	m.agents.Range(func(key, slot any) bool {
		if r := key.(role); r.become.borrowed() && r.become.user != keep.become.user {
			if agent, running := slot.(*agentSlot).Peek(); running && agent.retireIfIdle() {
				agent.stop(exitPatience)
			}
		}
		return true
	})
}

// farewell is how long an agent gets to hear that it is dismissed. It would also exit when its connection ends.
const farewell = 200 * time.Millisecond

func (m *machine) close() {
	m.end()
	var stopping sync.WaitGroup
	m.agents.Range(func(_, slot any) bool {
		// Over SSH, waiting would add a round trip to every run, and is only worth it to get a cancellation across.
		if agent, running := slot.(*agentSlot).Settle(); running && (agent.link.Traits().Latency == 0 || agent.client.Cancelled()) {
			stopping.Go(func() { agent.stop(farewell) })
		}
		return true
	})
	stopping.Wait()
	if link, open := m.link.Settle(); open {
		link.Close()
	}
}
