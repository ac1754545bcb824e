// Package connection turns a host's variables into a way to run modules on it, and keeps those ways open for a run.
package connection

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/internal/remote/transport"
	"goplay/internal/remote/transport/sshlink"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

// Options is what a pool needs from the run.
type Options struct {
	Settings *settings.Settings
	// RunLocal runs a module in this process.
	RunLocal func(context.Context, *module.Request) *value.Dict
	// Uninterruptible reports whether a request must run to its end, which it can't in a process that Ctrl-C ends.
	Uninterruptible func(*module.Request) bool
	// Needs gives the parts of the agent that serve a request.
	Needs func(*module.Request) module.Parts
	// BecomePlugin, if set, is offered each become method that the providers lack.
	BecomePlugin func(name string, t *Target) (Become, bool)
	Providers    Providers
	Prompt       action.Prompter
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
	// DeniesChange says that the task has `changed_when: false`, so that it probably changes nothing.
	DeniesChange bool
}

const (
	// These bound the dials ahead of need and the agents being started, so that none starves past its timeout where
	// hosts share a processor or a line. A task's own dial never waits, or dead hosts would hold up the living.
	warmAtOnce, launchAtOnce = 64, 32
	// spareFiles are left for playbooks, templates and local modules; filesEach is the most that a machine takes.
	spareFiles, filesEach = 48, 4
)

// Pool holds a run's connections, keyed by their resolved settings. It is safe for concurrent use.
type Pool struct {
	options            Options
	dialer             func() *sshlink.Dialer
	warming, launching transport.Gate
	capacity           int
	closing            sync.WaitGroup
	process            ownProcess
	changes            changeLog
	agentless          agentless
	// expected holds the module.Parts that the current play is likely to need.
	expected atomic.Uint32

	mu       sync.Mutex
	machines map[Destination]*machine
	// retiring holds the machines that were reset while in use.
	retiring map[*machine]bool
	closed   bool
}

// NewPool makes an empty pool.
func NewPool(options Options) *Pool {
	p := &Pool{options: options, machines: map[Destination]*machine{}, retiring: map[*machine]bool{}}
	p.warming, p.launching = make(transport.Gate, warmAtOnce), make(transport.Gate, launchAtOnce)
	p.process = describeOwnProcess()
	p.changes.generations = map[string]generation{}
	p.dialer = sync.OnceValue(p.newDialer)
	files := syscall.Rlimit{Cur: 1024}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) // on failure the usual limit stands
	p.capacity = max(1, (int(min(files.Cur, 1<<24))-spareFiles)/filesEach)
	return p
}

func (p *Pool) newDialer() *sshlink.Dialer {
	dialer := sshlink.NewDialer()
	dialer.Note = func(text string) { p.note(1, text) }
	if dialer.Prompt = p.options.Prompt; dialer.Prompt == nil {
		dialer.Prompt = func(context.Context, string, bool) (string, error) { return "", action.ErrNoTerminal }
	}
	return dialer
}

func (p *Pool) note(verbosity int, text string) {
	if p.options.Emit != nil && p.options.Settings.Verbosity >= verbosity {
		p.options.Emit(&event.Message{Text: text, Verbosity: verbosity})
	}
}

// For resolves how a task reaches a host: variables win over keywords, and those over settings. It dials nothing.
func (p *Pool) For(inventoryName string, keywords Keywords, variable Variables) (*Connection, error) {
	target := &Target{Name: inventoryName, Keywords: keywords, Variable: variable, Settings: p.options.Settings}
	destination, err := p.resolveDestination(target)
	if err != nil {
		return nil, reported(err)
	}
	if err := cmp.Or(p.checkShell(target), p.agentless.check(agentlessKey{destination: destination})); err != nil {
		return nil, reported(err)
	}
	as, err := p.resolveRole(target, destination)
	if err = cmp.Or(err, p.agentless.check(agentlessKey{destination, as.become.Method})); err != nil {
		return nil, reported(err)
	}
	return &Connection{pool: p, name: inventoryName, destination: destination, role: as, deniesChange: keywords.DeniesChange}, nil
}

func (p *Pool) resolveDestination(t *Target) (Destination, error) {
	o := t.options()
	provider, err := p.options.Providers.Connection(cmp.Or(o.text(t.Keywords.Connection, "ansible_connection"), t.Settings.Transport))
	if o.err != nil || err != nil {
		return Destination{}, cmp.Or(o.err, err)
	}
	return provider(t)
}

func (p *Pool) resolveRole(t *Target, d Destination) (role, error) {
	become, err := resolveBecome(t, d.User, &p.options)
	o := t.options()
	r := role{
		become:    become,
		shell:     cmp.Or(o.text(t.Settings.Executable, "ansible_shell_executable"), defaultShell),
		remoteTmp: o.text(t.Settings.RemoteTmp, "ansible_remote_tmp"),
	}
	if d.Local {
		r.folder = t.Keywords.PlaybookDir
	}
	return r, cmp.Or(err, o.err)
}

var (
	errClosed = errors.New("the run's connections have been closed")
	errFull   = errors.New("as many connections are open as there are files for")
)

// acquire returns the destination's machine, for release. With no room for another, it closes an idle one if it may.
func (p *Pool) acquire(d Destination, mayEvict bool) (*machine, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.machines[d]
	switch full := len(p.machines) >= p.capacity; {
	case p.closed:
		return nil, errClosed
	case m == nil && full && !mayEvict:
		return nil, errFull
	case m == nil:
		if full {
			p.evict()
		}
		m = &machine{pool: p, destination: d, lastUsed: time.Now()}
		m.life, m.end = context.WithCancel(context.Background())
		p.machines[d] = m
	}
	m.users++
	return m, nil
}

// evict closes the machine that was used last, since tasks go round the hosts and it is the one needed latest.
func (p *Pool) evict() {
	var latest *machine
	for _, m := range p.machines {
		if m.users == 0 && (latest == nil || m.lastUsed.After(latest.lastUsed)) {
			latest = m
		}
	}
	if latest != nil {
		p.retire(latest)
	}
}

// retire takes a machine out of the pool. It closes after its last user. The caller holds the lock.
func (p *Pool) retire(m *machine) {
	if p.machines[m.destination] == m {
		delete(p.machines, m.destination)
	}
	if m.users > 0 {
		p.retiring[m] = true
		return
	}
	delete(p.retiring, m)
	p.closing.Go(m.close)
}

func (p *Pool) release(m *machine) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m.users--
	m.lastUsed = time.Now()
	if p.retiring[m] {
		p.retire(m)
	}
}

func (p *Pool) reset(d Destination) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if m := p.machines[d]; m != nil {
		p.retire(m)
	}
}

// Close ends every connection, and cancels whatever is running on it.
func (p *Pool) Close() {
	p.mu.Lock()
	for _, m := range slices.AppendSeq(slices.Collect(maps.Values(p.machines)), maps.Keys(p.retiring)) {
		p.closing.Go(m.close)
	}
	p.machines, p.retiring, p.closed = nil, nil, true
	p.mu.Unlock()
	p.closing.Wait()
	p.dialer().Close()
}
