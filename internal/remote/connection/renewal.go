package connection

import (
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/remote/agent"
	"goplay/internal/remote/protocol"
)

// Ansible logs in afresh for each task, so that what one task changes applies to the next: variables, groups, limits,
// the umask, the working folder. An agent is such a login. It is replaced after any task that may have changed what it
// came from, and a run that changes nothing keeps its agents. `changed_when: false` is not believed: after such a task an
// agent goes on only if its login comes from the system's configuration alone, and it proves that to be untouched.

// Environment says what a login comes from. Each depends on more than the one before it.
type Environment int

// The environments.
const (
	// FromParent is that of the controller or of a container, which no task changes.
	FromParent Environment = iota
	// FromConfiguration is made anew from the system's configuration, as sudo makes it.
	FromConfiguration
	// FromShell is inherited from a shell that may have run start-up files. Those are programs, and may read anything.
	FromShell
	// FromLoginShell is made by a profile, which the playbook has asked for and so depends on.
	FromLoginShell

	environments
)

func (r *role) environment(d Destination) Environment {
	environment := FromParent
	switch {
	case r.become.active():
		environment = r.become.traits().Environment
	case d.UserShell:
		environment = FromShell
	}
	switch {
	case strings.Contains(r.shell, " "): // such as `bash -l`
		return FromLoginShell
	case r.shell != defaultShell:
		return max(environment, FromShell)
	}
	return environment
}

// environment refines the role's environment by what its agent has found.
func (l *launch) environment() Environment {
	if l.plainShell && l.machine.destination.UserShell && !l.become.active() && l.role.shell == defaultShell {
		return FromConfiguration
	}
	return l.role.environment(l.machine.destination)
}

// generation counts the tasks that may have changed a machine.
type generation struct {
	// changes has a count for each environment.
	changes [environments]int
	// denied counts those with `changed_when: false`.
	denied int
}

func (g generation) plus(other generation) generation {
	for environment, count := range other.changes {
		g.changes[environment] += count
	}
	g.denied += other.denied
	return g
}

// changeFrom is one change to the least environment and to all after it.
func changeFrom(least Environment) (g generation) {
	for environment := least; environment < environments; environment++ {
		g.changes[environment] = 1
	}
	return g
}

// changeLog holds each machine's generation. It is safe for concurrent use.
type changeLog struct {
	mu sync.Mutex
	// generations is by address, so that all of a machine's users share one. The controller's address is "".
	generations map[string]generation
}

func (l *changeLog) record(address string, change generation) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.generations[address] = l.generations[address].plus(change)
}

// current counts the controller's changes for every host, which it reaches by rsync or ssh.
func (l *changeLog) current(address string) generation {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.generations[address].plus(l.generations[""])
}

func (m *machine) generation() generation { return m.pool.changes.current(m.destination.Address) }

// isOlderThan reports whether a change since the agent's start may have reached its environment.
func (a *runningAgent) isOlderThan(g generation) bool {
	return a.generation.changes[a.environment] < g.changes[a.environment]
}

// clientAt returns the client for a task that began in that generation.
func (a *runningAgent) clientAt(g generation) *protocol.Client {
	if a.environment != FromParent && a.generation.denied < g.denied {
		return a.client.Doubting()
	}
	return a.client
}

// noteResult records what a module may have changed. The result is nil if it never came.
func (c *Connection) noteResult(result *value.Dict, dryRun bool) {
	confined := result.True(agent.ConfinedKey)
	if confined {
		result.Delete(agent.ConfinedKey)
	}
	if !dryRun && (result == nil || result.True("changed") || result.True("failed")) {
		c.noteChange(confined)
	}
}

func (c *Connection) noteChange(confined bool) {
	change := changeFrom(FromShell)
	switch {
	case confined:
	case c.deniesChange:
		change.denied = 1
	default:
		change = changeFrom(FromConfiguration)
	}
	c.pool.changes.record(c.destination.Address, change)
}
