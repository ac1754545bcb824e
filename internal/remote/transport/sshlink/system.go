package sshlink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"goplay/internal/remote/transport"
	"goplay/internal/remote/transport/sshconfig"
)

// The exit codes of ssh and sshpass that are their own.
const (
	exitSSHFailed      = 255
	exitWrongPassword  = 5
	exitUnknownHostKey = 6
)

// system is a link through the system's ssh. With ControlPersist, its commands share a master connection.
type system struct {
	target Target
	args   []string
	// sockets is the folder of a master that goplay started, and must stop.
	sockets string
	// master is where the socket of a master would be.
	master  string
	silence time.Duration
	lost    atomic.Bool
}

// systemCanServe reports whether the programs that the route would need are installed.
func systemCanServe(r *route) bool {
	_, err := exec.LookPath("ssh")
	if err == nil && r.password != "" {
		_, err = exec.LookPath("sshpass")
	}
	return err == nil
}

func openSystem(ctx context.Context, target Target, config *sshconfig.Config, reason string) (*system, error) {
	if _, err := exec.LookPath(target.Executable); err != nil {
		return nil, fmt.Errorf("%s needs OpenSSH's client: %w", reason, err)
	}
	if _, err := exec.LookPath("sshpass"); err != nil && target.Password != "" {
		return nil, fmt.Errorf("%s needs OpenSSH's client, and a password then needs the sshpass program: %w", reason, err)
	}
	if transport.IsAhead(ctx) && hasTerminal() {
		return nil, transport.ErrUnattended // ssh might ask there
	}
	r := &route{config: config}
	s := &system{target: target, args: slices.Concat(target.Args, []string{"-e", "none"}), silence: r.silenceLimit()}
	if !config.Has("serveraliveinterval") {
		interval := max(1, int(s.silence.Seconds())/r.keepAlives())
		s.args = append(s.args, "-o", "ServerAliveInterval="+strconv.Itoa(interval), "-o", "ServerAliveCountMax="+strconv.Itoa(r.keepAlives()))
	}
	switch {
	case !config.Yes("controlpersist", false):
	case config.Has("controlpath"):
		s.master = config.Path(config.Text("controlpath", ""))
	default:
		var err error
		if s.sockets, err = os.MkdirTemp("/tmp", "goplay-ssh-"); err != nil { // TMPDIR may be too long for a socket's name
			return nil, err
		}
		s.master = filepath.Join(s.sockets, "master")
		s.args = append(s.args, "-o", "ControlPath="+s.master)
	}
	if err := s.logIn(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// logIn runs an empty command, so that a failure to connect is told from a command's own exit code.
func (s *system) logIn(ctx context.Context) error {
	var complaint transport.Tail
	process, err := s.start(transport.Command{Line: "exit 0", Detached: true, Stderr: &complaint})
	if err != nil {
		return err
	}
	defer process.Close()
	defer context.AfterFunc(ctx, process.Close)()
	process.CloseWrite()
	_, _ = io.Copy(io.Discard, process) // a login script's chatter
	code, _ := process.Wait()           // a child's Wait can't fail
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case code == exitWrongPassword && s.target.Password != "":
		return &DialError{Message: "Invalid/incorrect password: " + strings.TrimSpace(complaint.String()), Final: true}
	case code == exitUnknownHostKey && s.target.Password != "":
		return ErrPasswordToUnknownHost
	case code == exitSSHFailed:
		return errors.New(strings.TrimSpace(complaint.String()))
	}
	return nil
}

func (s *system) start(command transport.Command) (transport.Process, error) {
	terminal := "-T"
	if command.Terminal {
		terminal = "-tt"
	}
	argv := slices.Concat([]string{s.target.Executable}, s.args, []string{terminal, "--", s.target.Host, command.Line})
	var inherited []*os.File
	if s.target.Password != "" {
		password, err := pipeHolding(s.target.Password + "\n")
		if err != nil {
			return nil, err
		}
		defer password.Close()
		prefix := []string{"sshpass", "-d3"}
		if s.target.PasswordPrompt != "" {
			prefix = append(prefix, "-P", s.target.PasswordPrompt)
		}
		argv, inherited = append(prefix, argv...), []*os.File{password}
	}
	detached := command.Detached
	if detached && s.mayAsk() {
		argv, detached = transport.IgnoringInterrupt(argv...), false
	}
	program := exec.Command(argv[0], argv[1:]...)
	program.Stderr, program.ExtraFiles = command.Stderr, inherited
	return transport.StartChild(program, transport.ChildOptions{Detached: detached})
}

// mayAsk reports whether ssh might need the user's terminal, to log in.
func (s *system) mayAsk() bool {
	_, err := os.Stat(s.master)
	return err != nil && s.target.Password == "" && hasTerminal()
}

func pipeHolding(text string) (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	go func() {
		defer writer.Close()
		_, _ = writer.WriteString(text) // fails only if nobody wanted it
	}()
	return reader, nil
}

func (s *system) Start(ctx context.Context, command transport.Command) (transport.Process, error) {
	// A master's client can't be made to ignore Ctrl-C, so the questions of a new master are asked beforehand.
	if command.Detached && s.sockets != "" && s.mayAsk() {
		if err := s.logIn(ctx); err != nil {
			return nil, failedToConnect(err)
		}
	}
	process := &systemProcess{link: s}
	command.Stderr = io.MultiWriter(&process.complaint, command.Stderr)
	if command.Eager {
		// ssh reports a command that a signal killed as a failure of its own, unless a shell outlives the command.
		command.Line += "; exit"
	}
	var err error
	if process.Process, err = s.start(command); err != nil {
		return nil, err
	}
	return process, nil
}

func (s *system) Alive() bool              { return !s.lost.Load() }
func (s *system) Traits() transport.Traits { return transport.Traits{SilenceLimit: s.silence} }

func (s *system) Close() {
	s.lost.Store(true)
	if s.sockets == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	stop := exec.CommandContext(ctx, s.target.Executable, slices.Concat(s.args, []string{"-O", "exit", "--", s.target.Host})...)
	_ = stop.Run() // there may be no master, and ControlPersist ends one that stays
	_ = os.RemoveAll(s.sockets)
}

type systemProcess struct {
	transport.Process
	link      *system
	complaint transport.Tail
}

func (p *systemProcess) Wait() (int, error) {
	code, err := p.Process.Wait()
	if code == exitSSHFailed || code < 0 {
		reason := strings.TrimSpace(p.complaint.String())
		if reason == "" {
			reason = fmt.Sprintf("Connection to %s closed.", p.link.target.Host)
		}
		return 0, failedToConnect(errors.New(reason))
	}
	return code, err
}
