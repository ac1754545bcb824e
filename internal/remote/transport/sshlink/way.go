package sshlink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/py/pysocket"
	"goplay/internal/py/shlex"
	"goplay/internal/remote/transport"
	"goplay/internal/remote/transport/sshconfig"
)

// way leads to a host's SSH port: directly, through a bastion, or through a command.
type way struct {
	open func() (net.Conn, error)
	// gate names the sshd that too many dials at once would crowd.
	gate string
}

func (d *Dialer) wayTo(ctx context.Context, r *route) (way, error) {
	if jumps := r.config.Text("proxyjump", "none"); jumps != "none" {
		args, err := jumpArguments(r.config, r.config.Expand(jumps))
		if err != nil {
			return way{}, err
		}
		return d.wayThrough(ctx, r, args)
	}
	template := r.config.Text("proxycommand", "none")
	if template == "none" {
		return way{func() (net.Conn, error) { return dialTCP(ctx, r) }, r.address()}, nil
	}
	command := r.config.Expand(template)
	if args, ok := forwardingArguments(command, r); ok {
		through, err := d.wayThrough(ctx, r, args)
		if _, handedOver := errors.AsType[handOver](err); !handedOver {
			return through, err
		}
	}
	if r.password != "" && runsSSH(command) && systemCanServe(r) {
		return way{}, handOver("a ProxyCommand that may ask for the password")
	}
	if transport.IsAhead(ctx) && hasTerminal() {
		return way{}, transport.ErrUnattended // the command might ask there
	}
	// The command may well log in at one bastion for every host.
	return way{func() (net.Conn, error) { return startProxy(command) }, template}, nil
}

func runsSSH(command string) bool {
	return slices.ContainsFunc(strings.Fields(command), func(word string) bool { return path.Base(strings.Trim(word, `"'`)) == "ssh" })
}

func hasTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	if err == nil {
		terminal.Close()
	}
	return err == nil
}

func dialTCP(ctx context.Context, r *route) (conn net.Conn, err error) {
	dialer := pysocket.Dialer{Timeout: r.timeout(), Source: r.config.Text("bindaddress", "")}
	network := cmp.Or(map[string]string{"inet": "tcp4", "inet6": "tcp6"}[r.config.Word("addressfamily", "any")], "tcp")
	for attempts := r.config.Number("connectionattempts", 1); ; attempts-- {
		if conn, err = dialer.Dial(ctx, network, r.address()); err == nil {
			return conn, nil
		}
		if attempts <= 1 || clock.Sleep(ctx, time.Second) != nil {
			return nil, explainDial(err, r.config)
		}
	}
}

// explainDial uses OpenSSH's words, which people search for and playbooks match on.
func explainDial(err error, config *sshconfig.Config) error {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		reason := "Temporary failure in name resolution"
		if lookup.IsNotFound {
			reason = "Name or service not known"
		}
		return fmt.Errorf("ssh: Could not resolve hostname %s: %s", config.HostName, reason)
	}
	prefix := fmt.Sprintf("ssh: connect to host %s port %s: ", config.HostName, config.Port)
	errno, known := errors.AsType[syscall.Errno](err)
	if os.IsTimeout(err) {
		errno, known = syscall.ETIMEDOUT, true
	}
	if !known {
		return fmt.Errorf("%s%w", prefix, err)
	}
	reason := errno.Error()
	return failedToConnect(&wordedError{prefix + strings.ToUpper(reason[:1]) + reason[1:], errno})
}

type wordedError struct {
	message string
	cause   error
}

func (e *wordedError) Error() string { return e.message }
func (e *wordedError) Unwrap() error { return e.cause }

// jumpArguments gives ssh's arguments for the last bastion of a chain. As in OpenSSH, only -F is passed on.
func jumpArguments(config *sshconfig.Config, jumps string) (args []string, err error) {
	if config.File != "" {
		args = []string{"-F", config.File}
	}
	if comma := strings.LastIndexByte(jumps, ','); comma >= 0 {
		args, jumps = append(args, "-J", jumps[:comma]), jumps[comma+1:]
	}
	last, err := url.Parse("ssh://" + strings.TrimPrefix(jumps, "ssh://"))
	if err != nil {
		return nil, handOver("the jump host " + jumps)
	}
	if last.User != nil {
		args = append(args, "-l", last.User.Username())
	}
	if last.Port() != "" {
		args = append(args, "-p", last.Port())
	}
	return append(args, "--", last.Hostname()), nil
}

// forwardingArguments recognises `ssh -W %h:%p BASTION`, the older spelling of ProxyJump, so that it too shares one
// connection.
func forwardingArguments(command string, r *route) (args []string, ok bool) {
	words, err := shlex.Split(command)
	at := slices.Index(words, "-W")
	if err != nil || at < 1 || at+1 == len(words) || words[0] != "ssh" || strings.ContainsAny(command, "$`;&|<>*?#") {
		return nil, false
	}
	if strings.NewReplacer("[", "", "]", "").Replace(words[at+1]) != r.config.HostName+":"+r.config.Port {
		return nil, false
	}
	args = slices.Delete(words, at, at+2)[1:]
	for i, word := range args {
		if rest, ok := strings.CutPrefix(word, "~/"); ok { // as the shell would
			args[i] = os.Getenv("HOME") + "/" + rest
		}
	}
	return args, true
}

func (d *Dialer) wayThrough(ctx context.Context, r *route, args []string) (way, error) {
	key := strings.Join(args, "\x00")
	config := d.Configs.Resolve(args)
	if slices.Contains(r.behind, key) || len(r.behind) > 16 {
		return way{}, fmt.Errorf("jumphost loop via %s", config.Alias)
	}
	// sshpass answers whichever host asks first.
	bastion, err := d.bastionFor(ctx, key, &route{
		config: config, password: r.password, passwordPrompt: r.passwordPrompt, behind: append(slices.Clone(r.behind), key),
	})
	if err != nil {
		return way{}, err
	}
	return way{gate: key + r.address(), open: func() (net.Conn, error) {
		limited, cancel := context.WithTimeout(ctx, r.timeout())
		defer cancel()
		conn, err := bastion.client.DialContext(limited, "tcp", r.address())
		if err != nil && !bastion.Alive() {
			return nil, errDropped
		} else if err != nil {
			return nil, fmt.Errorf("%s could not reach %s: %w", config.Alias, r.address(), err)
		}
		bastion.conn.hurried.Store(true) // an sshd that only forwards never turns Nagle's algorithm off
		return interruptible(conn), nil
	}}, nil
}

// commandConn is a ProxyCommand's standard streams.
type commandConn struct {
	streamConn
	process transport.Process
	stderr  transport.Tail
}

func startProxy(command string) (net.Conn, error) {
	conn := &commandConn{}
	argv := []string{cmp.Or(os.Getenv("SHELL"), "/bin/sh"), "-c", "exec " + command}
	mayAsk := hasTerminal()
	if mayAsk {
		argv = transport.IgnoringInterrupt(argv...)
	}
	program := exec.Command(argv[0], argv[1:]...)
	program.Stderr = &conn.stderr
	process, err := transport.StartChild(program, transport.ChildOptions{Detached: !mayAsk})
	if err != nil {
		return nil, fmt.Errorf("could not start the ProxyCommand: %w", err)
	}
	conn.process, conn.streamConn = process, streamConn{Reader: process, Writer: process, close: process.Close}
	return conn, nil
}

// complaint is what the command said before it ended. Call it after Close.
func (c *commandConn) complaint() string {
	_, _ = c.process.Wait() // only to have all that it wrote
	return strings.TrimSpace(c.stderr.String())
}
