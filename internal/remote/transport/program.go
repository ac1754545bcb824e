package transport

import (
	"context"
	"os/exec"
	"slices"
	"time"
)

// Program is a link through a program of this machine that runs the rest of its arguments somewhere: `docker exec`,
// `kubectl exec` or `chroot`. With no Prefix it leads to this machine.
type Program struct {
	// Prefix comes before `/bin/sh -c LINE`. TerminalPrefix replaces it for a command that needs a terminal.
	Prefix, TerminalPrefix []string
	// Env is added to the program's own environment.
	Env     []string
	Timeout time.Duration
	// Remote says that the program usually crosses a network.
	Remote bool
}

// Start implements Link.
func (p *Program) Start(_ context.Context, command Command) (Process, error) {
	prefix := p.Prefix
	if command.Terminal && p.TerminalPrefix != nil {
		prefix = p.TerminalPrefix
	}
	argv := slices.Concat(prefix, []string{"/bin/sh", "-c", command.Line})
	program := exec.Command(argv[0], argv[1:]...)
	program.Dir, program.Stderr = command.Dir, command.Stderr
	program.Env = append(program.Environ(), p.Env...)
	return StartChild(program, ChildOptions{Terminal: command.Terminal, Detached: command.Detached})
}

// Alive implements Link. Each command makes its own way.
func (p *Program) Alive() bool { return true }

// Traits implements Link.
func (p *Program) Traits() Traits { return Traits{SilenceLimit: p.Timeout, Fast: !p.Remote} }

// Close implements Link.
func (p *Program) Close() {}
