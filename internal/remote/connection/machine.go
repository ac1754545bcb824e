package connection

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"syscall"
	"time"

	"goplay/internal/remote/transport"
	"goplay/internal/remote/transport/sshlink"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

const defaultShell = "/bin/sh"

// role is all that decides how an agent is started on a machine. Tasks with equal roles share one.
type role struct {
	become           Become
	shell, remoteTmp string
	// folder is where a local agent runs.
	folder string
}

// slotKey is a role, and the least that its agent holds. The one that is cached on the host may hold more.
type slotKey struct {
	role
	parts module.Parts
}

// machine is one destination's link, and the agents on it.
type machine struct {
	pool        *Pool
	destination Destination
	link        transport.Shared[transport.Link]
	agents      sync.Map // of *agentSlot, by slotKey
	fetching    sync.Once
	// terminals holds the become methods that have turned out to need a terminal.
	terminals sync.Map
	// dismissing counts the agents that must be reached before the link is closed.
	dismissing sync.WaitGroup
	life       context.Context
	end        context.CancelFunc

	// The pool's lock guards these.
	users    int
	lastUsed time.Time
}

func (m *machine) slot(r role, needed module.Parts) *agentSlot {
	key := slotKey{r, m.pool.toStart(needed)}
	slot, ok := m.agents.Load(key)
	if !ok {
		slot, _ = m.agents.LoadOrStore(key, &agentSlot{slotKey: key})
	}
	return slot.(*agentSlot)
}

func (m *machine) needsTerminal(b Become) bool {
	_, known := m.terminals.Load(b.Method)
	return known || b.traits().NeedsTerminal
}

func (m *machine) connect(ctx context.Context) (transport.Link, error) {
	return m.link.Get(ctx, m.life, m.dial)
}

func (m *machine) dial(ctx context.Context) (transport.Link, error) {
	return m.destination.Route.Open(ctx, m.destination, m.pool)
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

// stopOtherUsers stops the idle agents that run as ordinary users other than the role's. Ansible leaves no process behind
// between tasks, and usermod and userdel refuse an account that has one.
func (m *machine) stopOtherUsers(keep role) {
	m.agents.Range(func(key, slot any) bool {
		r := key.(slotKey).role
		if r.become.unprivileged() && r.become.User != keep.become.User {
			if agent, running := slot.(*agentSlot).Peek(); running && agent.retireIfIdle() {
				agent.stop(exitPatience)
			}
		}
		return true
	})
}

// dismissalTime is how long an idle agent gets to hear that it is dismissed. It would also exit when its connection ends.
const dismissalTime = 200 * time.Millisecond

func (m *machine) close() {
	m.end()
	m.agents.Range(func(_, slot any) bool {
		agent, running := slot.(*agentSlot).Settle()
		switch {
		case !running:
		case agent.client.Cancelled(): // it would finish its task, unless it hears of this
			m.dismissing.Go(func() { agent.dismiss(exitPatience) })
		case agent.link.Traits().Latency == 0: // over SSH, waiting would add a round trip to every run
			m.dismissing.Go(func() { agent.stop(dismissalTime) })
		}
		return true
	})
	m.dismissing.Wait()
	if link, open := m.link.Settle(); open {
		link.Close()
	}
}
