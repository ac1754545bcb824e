package connection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"goplay/internal/py/shlex"
	"goplay/internal/remote/transport"
	"goplay/internal/sdk/host"
)

// Raw runs a command line in the login shell, or in executable, without the agent. Over SSH it has a terminal, as in
// Ansible, so its lines end in "\r\n" and its errors arrive as output.
func (c *Connection) Raw(ctx context.Context, commandLine, executable string) (code int, stdout, stderr string, err error) {
	ssh, overSSH := c.destination.Route.(sshRoute)
	terminal := overSSH && ssh.terminal
	m, leave, err := c.enter()
	if err != nil {
		return 0, "", "", err
	}
	defer leave()
	defer c.noteChange(false)
	for redialled := false; ; {
		run := &rawRun{console: newConsole(c.role.become, terminal || m.needsTerminal(c.role.become))}
		code, err = run.run(ctx, m, c.role, commandLine, executable)
		stdout, stderr = run.output.String(), strings.ReplaceAll(run.errors.String(), sudoPrompt(run.token), "")
		switch {
		case errors.Is(err, transport.ErrNotStarted) && !redialled:
			redialled = true
			continue
		case errors.Is(err, errNeedsTerminal):
			m.terminals.Store(c.role.become.Method, true)
			continue
		case err != nil || !overSSH:
			return code, stdout, stderr, reported(err)
		}
		if run.terminal && stderr == "" {
			stderr = ssh.closingWords(c.destination.Address)
		}
		if code == 255 || code < 0 { // which ssh does not tell from a failure of its own
			return 0, "", "", unreachable(fmt.Errorf("Failed to connect to the host via ssh: %s", strings.TrimSpace(stderr)))
		}
		return code, stdout, stderr, nil
	}
}

// closingWords is what ssh says after a command on a terminal, which playbooks have come to expect in raw's stderr.
func (r sshRoute) closingWords(address string) string {
	args := strings.ToLower(r.args + " " + r.commonArgs + " " + r.extraArgs)
	switch {
	case strings.Contains(args, "loglevel=quiet") || strings.Contains(args, "loglevel=error"):
		return ""
	case strings.Contains(args, "controlpersist"):
		return "Shared connection to " + address + " closed.\r\n"
	}
	return "Connection to " + address + " closed.\r\n"
}

type rawRun struct {
	*console
	output, errors limitedText
}

func (r *rawRun) run(ctx context.Context, m *machine, as role, line, executable string) (int, error) {
	if r.become.active() {
		line = r.become.wrap(cmp.Or(executable, as.shell)+" -c "+shlex.Quote(r.announce(saysStarted)+"; "+line), r.token)
	} else if executable != "" {
		line = executable + " -c " + shlex.Quote(line)
	}
	link, err := m.connect(ctx)
	if err != nil {
		return 0, err
	}
	r.errors.overflow = func() { r.hangUp(host.ErrOutputLimit) }
	r.output.overflow, r.alsoStderr = r.errors.overflow, &r.errors
	answered := m.watchForSilence(link.Close)
	err = r.start(ctx, link, transport.Command{Line: line, Dir: existingFolder(as.folder)})
	answered()
	if err != nil {
		return 0, startFailure(err)
	}
	defer r.process.Close()
	defer context.AfterFunc(ctx, func() { r.hangUp(ctx.Err()) })()
	if r.become.active() {
		err = r.awaitStart(m.destination.Timeout)
		_, _ = io.WriteString(&r.output, r.stdout.String()) // a tail is far below the limit
		if exit, exited := errors.AsType[*exitError](err); exited {
			return exit.code, nil
		} else if err != nil {
			return 0, err
		}
	}
	r.process.CloseWrite()
	_, _ = io.Copy(&r.output, r.input) // Wait or the verdict tells why it ended early
	code, err := r.process.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.verdict != nil {
		return 0, r.verdict
	}
	if err != nil {
		return 0, unreachable(err)
	}
	return code, nil
}
