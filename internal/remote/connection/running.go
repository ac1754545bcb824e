package connection

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"goplay/internal/remote/protocol"
	"goplay/internal/remote/transport"
	"goplay/internal/sdk/module"
)

// runningAgent is an agent's process, which any number of tasks may be using.
type runningAgent struct {
	client  *protocol.Client
	console *console
	link    transport.Link
	machine *machine
	// generation is the machine's when the agent was started.
	generation  generation
	environment Environment
	parts       module.Parts

	mu       sync.Mutex
	users    int
	lastUsed time.Time
	// retired says that it takes no more tasks, and stops after its last.
	retired bool
}

// Alive reports whether the agent can take a task.
func (a *runningAgent) Alive() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.retired && (a.client.Err() != nil || !a.link.Alive()) {
		a.retired = true
		if a.users == 0 {
			a.console.process.Close()
		}
	}
	return !a.retired
}

// acquire must be followed by release, even if it fails. It fails with ErrNotSent if another agent should be used, which
// it can't be for a request that this one already has.
func (a *runningAgent) acquire(ctx context.Context, hasRequest bool) error {
	a.mu.Lock()
	retired, idle := a.retired, time.Since(a.lastUsed)
	a.users++
	if a.users > 1 {
		idle = 0
	}
	a.mu.Unlock()
	switch {
	case hasRequest:
		return nil
	case retired:
		return protocol.ErrNotSent
	}
	return a.confirm(ctx, idle)
}

func (a *runningAgent) release(retire bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.users--
	a.lastUsed = time.Now()
	a.retired = a.retired || retire
	if a.retired && a.users == 0 {
		a.stopInBackground()
	}
}

// retire stops the agent after the tasks that it has.
func (a *runningAgent) retire() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.retired && a.users == 0 {
		a.stopInBackground()
	}
	a.retired = true
}

func (a *runningAgent) retireIfIdle() (retired bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	retired = !a.retired && a.users == 0
	a.retired = a.retired || retired
	return retired
}

// exitPatience is how long an idle agent gets to exit, when something depends on its being gone.
const exitPatience = 3 * time.Second

// stop ends the agent, and waits for its exit for at most patience.
func (a *runningAgent) stop(patience time.Duration) {
	a.hangUpAfter(patience, func() {
		a.client.Dismiss()
		_, _ = a.console.process.Wait() // however it ends, it has
	})
}

func (a *runningAgent) stopInBackground() {
	if a.client.Cancelled() {
		a.machine.dismissing.Go(func() { a.dismiss(exitPatience) })
	} else {
		go a.stop(exitPatience)
	}
}

// dismiss is stop without the wait for its exit, which a package manager may put off.
func (a *runningAgent) dismiss(patience time.Duration) { a.hangUpAfter(patience, a.client.Dismiss) }

func (a *runningAgent) hangUpAfter(patience time.Duration, last func()) {
	defer a.console.process.Close()
	done := make(chan struct{})
	go func() {
		defer close(done)
		last()
	}()
	select {
	case <-done:
	case <-time.After(patience):
	}
}

// confirm checks an agent that has been idle, since a task that went to a dead one could not be sent again. It only
// does so where the round trip is nothing beside the pause; on a slower link, keepalives are soon enough.
func (a *runningAgent) confirm(ctx context.Context, idle time.Duration) error {
	if idle < max(time.Second, 1000*a.link.Traits().Latency) {
		return nil
	}
	defer a.machine.watchForSilence(func() {
		a.link.Close()
		a.console.process.Close()
	})()
	err := a.client.Ping(ctx)
	if err != nil && ctx.Err() == nil {
		return errors.Join(protocol.ErrNotSent, err)
	}
	return err
}

// explain tells a lost machine from a dead agent, once the session has ended under a request.
func (a *runningAgent) explain(err error, address string) error {
	switch {
	case errors.Is(err, protocol.ErrSilent):
		return unreachable(fmt.Errorf("Timeout, server %s not responding: %w", address, err))
	case errors.Is(err, protocol.ErrEnded):
		return a.console.failure()
	}
	return err
}
