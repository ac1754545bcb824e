package connection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"goplay/internal/remote/agent"
	"goplay/internal/remote/agentbin"
	"goplay/internal/remote/protocol"
	"goplay/internal/remote/transport"
	"goplay/internal/sdk/module"
)

// maxUploads is more than there are folders to try, and stops a host that keeps asking.
const maxUploads = 8

// launch is one attempt to start an agent.
type launch struct {
	*console
	machine *machine
	role    role
	// needed is what the agent must hold, and parts what it says that it holds.
	needed, parts module.Parts
	// generation is the machine's before the login begins.
	generation generation
	// plainShell is the agent's word that the user's shell ran no start-up code.
	plainShell bool
	// repairing passes over the cache, whose copy would not run.
	repairing bool
	// installed says that the host lacked the agent.
	installed bool
	link      transport.Traits
	// first is the request that went ahead of the greeting, until it is known to have been thrown away.
	first *protocol.Call
}

// startAgent returns a running agent. waiting may supply a request to send along, saving a round trip.
func (m *machine) startAgent(ctx context.Context, key slotKey, waiting func(generation) *protocol.Call) (*runningAgent, error) {
	r := key.role
	for repairing, redialled := false, false; ; {
		link, err := m.connect(ctx)
		if err != nil {
			return nil, err
		}
		l := &launch{
			console: newConsole(r.become, m.needsTerminal(r.become)), machine: m, role: r, needed: key.parts, generation: m.generation(),
			repairing: repairing, link: link.Traits(),
		}
		m.pool.note(3, fmt.Sprintf("<%s> EXEC %s", cmp.Or(m.destination.Address, "127.0.0.1"), l.commandLine()))
		leave, err := m.pool.launching.Enter(ctx)
		if err != nil {
			return nil, err
		}
		client, err := l.run(ctx, link, waiting)
		leave()
		exit, exited := errors.AsType[*exitError](err)
		switch {
		case err == nil:
			if l.installed && !l.link.Fast {
				m.fetching.Do(func() { go m.fetchAhead(r, l.parts) })
			}
			return &runningAgent{
				client: client, console: l.console, link: link, machine: m,
				generation: l.generation, environment: l.environment(), parts: l.parts, lastUsed: time.Now(),
			}, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case errors.Is(err, transport.ErrNotStarted) && !redialled:
			redialled = true
		case transport.IsAhead(ctx) && !link.Alive() && l.first == nil && !redialled:
			// A task that has come to wait for this launch must not be blamed for a link that an earlier one lost.
			redialled = true
		case errors.Is(err, errNeedsTerminal):
			m.terminals.Store(r.become.Method, true)
		case exited && exit.started && !repairing:
			repairing = true
		case exited && r.become.traits().Plugin != "":
			return nil, m.startsNoAgent(&r.become)
		case exited && !exit.started && !r.become.active() && !m.destination.Local:
			return nil, unreachable(fmt.Errorf("%s could not run a shell on %s (exit code %d): %s",
				m.destination.Kind, m.destination.Address, exit.code, strings.TrimSpace(exit.stdout+exit.stderr)))
		default:
			return nil, err
		}
	}
}

// doubtsInput says that a become plugin's program may not pass its input on. That must show before a request is sent.
func (l *launch) doubtsInput() bool { return l.become.traits().Plugin != "" }

// commandLine holds no secret: a password is only ever typed at its prompt.
func (l *launch) commandLine() string {
	script := l.startScript()
	if l.become.traits().Environment == FromLoginShell {
		script = withoutDollars(script)
	}
	line := l.become.wrap(l.role.running(script), l.token)
	if l.terminal { // sudo copies this terminal's settings to the one that it makes
		return l.role.running(rawMode + "; " + line)
	}
	return line
}

func (l *launch) run(ctx context.Context, link transport.Link, waiting func(generation) *protocol.Call) (*protocol.Client, error) {
	answered := l.machine.watchForSilence(link.Close)
	err := l.start(ctx, link, transport.Command{Line: l.commandLine(), Eager: true, Detached: true, Dir: existingFolder(l.role.folder)})
	answered()
	if err != nil {
		return nil, startFailure(err)
	}
	if link.Traits().Latency > 0 && !l.terminal && l.become.traits().LeavesInputAlone {
		if l.first = waiting(l.generation); l.first != nil {
			_, _ = l.process.Write(l.first.Early()) // if it is gone, its output ends
		}
	}
	var delay time.Duration
	if l.first != nil {
		delay = exitPatience // the request can only be cancelled once the agent has answered
	}
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(delay, func() { l.hangUp(ctx.Err()) }) })
	defer stop()
	err = l.awaitStart(l.machine.destination.Timeout)
	if err == nil && l.doubtsInput() {
		_, _ = io.WriteString(l.process, "\n") // if it is gone, its output ends
	}
	if err == nil {
		err = l.awaitGreeting()
	}
	if err != nil {
		l.process.Close()
		// Without an exit code, the agent may have run the request and its greeting been lost.
		if _, exited := errors.AsType[*exitError](err); l.first != nil && !exited && isUnreachable(err) {
			l.first.MarkLost(err)
		}
		return nil, err
	}
	return protocol.NewClient(l.input, l.process, l.link.SilenceLimit, l.first), nil
}

func (l *launch) awaitGreeting() error {
	words, ok := l.next()
	if description, missing := strings.CutPrefix(words, saysMissing); missing {
		l.first, l.installed = nil, true
		var err error
		if words, ok, err = l.install(strings.Fields(description)); err != nil {
			return err
		}
	}
	words, l.plainShell = strings.CutSuffix(words, agent.PlainShell)
	number, greeted := strings.CutPrefix(words, agent.Greeting)
	parts, _ := strconv.ParseUint(number, 10, 8) // without a number it holds none
	l.parts = module.Parts(parts)
	switch {
	case !ok:
		return l.failure()
	case words == saysNowhere:
		return fmt.Errorf("goplay's agent could not be stored on the host: none of $HOME, /var/tmp, /tmp and /dev/shm is writable, "+
			"executable and has room. Set ansible_remote_tmp to a folder that is. %s", strings.TrimSpace(l.stderr.String()))
	case !greeted || !l.parts.Hold(l.needed):
		return fmt.Errorf("the agent says %q, where this goplay expects %q: it comes from another build", words, agent.Greeting)
	}
	return nil
}

// install sends the agent to a host that lacks it, and returns the marker that follows.
func (l *launch) install(host []string) (words string, ok bool, err error) {
	if len(host) < 2 {
		return "", false, fmt.Errorf("the host's `uname` did not say what it is: %s", l.stderr.String())
	}
	program, err := agentbin.For(host[0], host[1], l.needed)
	if err != nil {
		return "", false, l.machine.hasNoAgent(host[0]+" "+host[1], err)
	}
	load, decompressor := l.formOf(program, host[2:])
	content, err := load()
	if err != nil {
		return "", false, err
	}
	script, err := l.installScript(program, len(content), decompressor)
	if err != nil {
		return "", false, err
	}
	if words, ok = l.upload(script, content); words != saysNowhere {
		return words, ok, nil
	}
	if content, err = program.Gzipped(); err != nil {
		return "", false, err
	}
	words, ok = l.upload(l.memoryScript(len(content)), content)
	return words, ok, nil
}

// formOf chooses the smallest form that one of the host's programs can undo, unless that would take longer than sending.
func (l *launch) formOf(program *agentbin.Program, hostPrograms []string) (load func() ([]byte, error), decompressor string) {
	has := func(name string) bool {
		return slices.ContainsFunc(hostPrograms, func(file string) bool { return path.Base(file) == name })
	}
	switch {
	case l.link.Fast:
	case program.XZ != nil && has("xz"):
		return program.XZ, "xz"
	case has("gzip"):
		return program.Gzipped, "gzip"
	}
	return program.Plain, ""
}

// upload has the host's shell run script, and sends content each time that it asks. A failed write shows as the end of
// the output.
func (l *launch) upload(script string, content []byte) (words string, ok bool) {
	// In a multibyte locale, `read` may take newlines for the rest of a character in the request that went ahead.
	_, _ = io.WriteString(l.process, "\n\n\n\n\n\n"+l.token+" "+script+"\n")
	for range maxUploads {
		if words, ok = l.next(); words != saysSend {
			break
		}
		_, _ = l.process.Write(content)
	}
	return words, ok
}
