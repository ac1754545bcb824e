// Package connection turns a host's variables into a way to run modules on it, and keeps those ways open for a run.
package connection

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"sync"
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
	// isOwnFolder remembers which folders are the one that this process runs in.
	isOwnFolder sync.Map

	mu       sync.Mutex
	machines map[destination]*machine
	// retiring holds the machines that were reset while in use.
	retiring map[*machine]bool
	closed   bool
}

// NewPool makes an empty pool.
func NewPool(options Options) *Pool {
	p := &Pool{options: options, machines: map[destination]*machine{}, retiring: map[*machine]bool{}}
	p.warming, p.launching = make(transport.Gate, warmAtOnce), make(transport.Gate, launchAtOnce)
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
	s, o := p.options.Settings, &options{variable: variable}
	c := &Connection{pool: p, name: inventoryName, variable: variable, destination: resolveDestination(inventoryName, keywords, o, s)}
	c.role = role{
		become:    resolveBecome(keywords, c.destination.user, o, s),
		shell:     cmp.Or(o.text(s.Executable, "ansible_shell_executable"), "/bin/sh"),
		remoteTmp: o.text(s.RemoteTmp, "ansible_remote_tmp"),
	}
	if c.destination.kind == kindLocal && !p.runsIn(keywords.PlaybookDir) {
		c.role.folder = keywords.PlaybookDir
	}
	if o.err != nil {
		return nil, reported(o.err)
	}
	return c, nil
}

func (p *Pool) runsIn(folder string) bool {
	same, known := p.isOwnFolder.Load(folder)
	if !known {
		own, ownErr := os.Stat(".")
		other, err := os.Stat(folder)
		same = err != nil || ownErr == nil && os.SameFile(own, other)
		p.isOwnFolder.Store(folder, same)
	}
	return same.(bool)
}

var (
	errClosed = errors.New("the run's connections have been closed")
	errFull   = errors.New("as many connections are open as there are files for")
)

// acquire returns the destination's machine, for release. With no room for another, it closes an idle one if it may.
func (p *Pool) acquire(d destination, mayEvict bool) (*machine, error) {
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
		m = &machine{pool: p, destination: d}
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
	if m.lastUsed = time.Now(); p.retiring[m] {
		p.retire(m)
	}
}

func (p *Pool) reset(d destination) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if m := p.machines[d]; m != nil {
		p.retire(m)
	}
}

// Close ends every connection, and whatever is running on it.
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
