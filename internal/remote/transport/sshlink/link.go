package sshlink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/sys/unix"

	"goplay/internal/remote/transport"
	"goplay/internal/remote/transport/sshconfig"
)

// link is a native connection.
type link struct {
	dialer *Dialer
	route  *route
	client *ssh.Client
	conn   *watchedConn
	traits transport.Traits
	// forwardsAgent and environment apply to each command.
	forwardsAgent bool
	environment   []string
	// usedPassword says that the login sent the route's password.
	usedPassword bool
	// life ends, with the reason, when the connection does.
	life context.Context
	end  context.CancelCauseFunc
}

func (d *Dialer) newLink(client *ssh.Client, conn *watchedConn, r *route, latency time.Duration, login *login) *link {
	l := &link{dialer: d, route: r, client: client, conn: conn, environment: environmentFor(r.config), usedPassword: login.passwordSent}
	l.traits = transport.Traits{Latency: latency, SilenceLimit: r.silenceLimit()}
	l.traits.Fast, l.traits.Far = distance(conn.Conn, latency)
	l.life, l.end = context.WithCancelCause(context.Background())
	if socket := forwardedAgent(r.config); socket != "" && !login.changedKey && !r.isBastion() {
		l.forwardsAgent = agent.ForwardToRemote(client, socket) == nil
	}
	go func() {
		_ = client.Wait() // every end is a loss, and the library's words for it are "EOF"
		l.Close()
	}()
	if limit := l.traits.SilenceLimit; limit > 0 {
		go l.keepAlive(limit)
	}
	return l
}

func forwardedAgent(config *sshconfig.Config) string {
	switch config.Word("forwardagent", "no") {
	case "no":
		return ""
	case "yes":
		return agentSocket(config)
	}
	return os.ExpandEnv(config.Path(config.Text("forwardagent", "")))
}

func environmentFor(config *sshconfig.Config) (sent []string) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		wanted := false
		for _, pattern := range config.List("sendenv") {
			if pattern, withdrawn := strings.CutPrefix(pattern, "-"); sshconfig.MatchList(name, []string{pattern}) {
				wanted = !withdrawn
			}
		}
		if wanted {
			sent = append(sent, entry)
		}
	}
	return append(sent, config.List("setenv")...)
}

// keepAlive counts ticks and not time, so that a controller that was suspended does not blame its hosts.
func (l *link) keepAlive(limit time.Duration) {
	probes := l.route.keepAlives()
	ticker := time.NewTicker(limit / time.Duration(probes))
	defer ticker.Stop()
	var probing atomic.Bool
	for missed := 0; missed <= probes; {
		select {
		case <-l.life.Done():
			return
		case <-ticker.C:
		}
		missed++
		if l.conn.heard.Swap(false) {
			missed = 0
		} else if !probing.Swap(true) {
			go func() {
				defer probing.Store(false)
				l.probe()
			}()
		}
	}
	l.end(fmt.Errorf("Timeout, server %s not responding (the limit is %s).", l.route.config.HostName, limit))
	l.Close()
}

// probe makes a round trip to sshd. Any answer will do, and a lost link ends the wait.
func (l *link) probe() { _, _, _ = l.client.SendRequest("keepalive@openssh.com", true, nil) }

func (l *link) Alive() bool              { return l.life.Err() == nil && !l.conn.ended.Load() }
func (l *link) Traits() transport.Traits { return l.traits }

func (l *link) Close() {
	l.end(fmt.Errorf("Connection to %s closed by remote host.", l.route.config.HostName))
	l.conn.Close()
}

// lost closes the link, and gives the error for whatever depended on it.
func (l *link) lost() error {
	l.Close()
	return failedToConnect(context.Cause(l.life))
}

// errClosedEarly is for a command that has not run, and may be started again.
var errClosedEarly = failedToConnect(errors.New("exec request failed"))

const maxStarts = 5

// closesEarly reports whether the server is Dropbear, which closes a session that has no command yet when another
// session's command ends.
func (l *link) closesEarly() bool {
	return strings.Contains(string(l.client.ServerVersion()), "dropbear")
}

func (l *link) Start(ctx context.Context, command transport.Command) (transport.Process, error) {
	type outcome struct {
		process *session
		err     error
	}
	started := make(chan outcome)
	go func() {
		process, err := l.start(ctx, command)
		for try := 1; try < maxStarts && errors.Is(err, errClosedEarly); try++ {
			process, err = l.start(ctx, command)
		}
		select {
		case started <- outcome{process, err}:
		case <-ctx.Done():
			if err == nil {
				process.Close()
			}
		}
	}()
	select {
	case o := <-started:
		if o.err != nil {
			return nil, o.err
		}
		return o.process, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *link) start(ctx context.Context, command transport.Command) (*session, error) {
	channel, requests, err := l.client.OpenChannel("session", nil)
	owner := l
	if _, refused := errors.AsType[*ssh.OpenChannelError](err); refused { // past MaxSessions, OpenSSH too dials again
		if owner, err = l.dialer.dialNative(ctx, l.route); err != nil {
			return nil, failedToConnect(err)
		}
		if channel, requests, err = owner.client.OpenChannel("session", nil); err != nil {
			owner.Close()
			return nil, failedToConnect(fmt.Errorf("the host refused a session: %w", err))
		}
	} else if err != nil {
		return nil, &DialError{Message: l.lost().Error(), Cause: transport.ErrNotStarted}
	}
	owner.conn.hurried.Store(false)
	s := &session{streamConn: interruptible(channel), channel: channel, link: owner, terminal: command.Terminal, ended: make(chan struct{})}
	if owner.traits.Fast {
		s.Writer = &pacedWriter{to: channel, catchUp: owner.probe}
	}
	s.markEnded = sync.OnceFunc(func() {
		if close(s.ended); owner != l {
			time.AfterFunc(time.Second, owner.Close) // after its last output has been read
		}
	})
	go s.collect(requests, command.Stderr)
	if err = ctx.Err(); err == nil {
		err = s.exec(command)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// session is a command on a native connection.
type session struct {
	streamConn
	channel  ssh.Channel
	link     *link
	terminal bool
	// code is nil until the host has said how the command ended.
	code      atomic.Pointer[int]
	ended     chan struct{}
	markEnded func()
}

func (s *session) exec(command transport.Command) error {
	// A failure of these shows in the last request's. The host is free to ignore them.
	if s.link.forwardsAgent {
		_, _ = s.channel.SendRequest("auth-agent-req@openssh.com", false, nil)
	}
	if command.Terminal {
		_, _ = s.channel.SendRequest("pty-req", false, ssh.Marshal(struct {
			Term                         string
			Columns, Rows, Width, Height uint32
			Modes                        string
		}{Term: os.Getenv("TERM"), Modes: "\x00"}))
	}
	for _, entry := range s.link.environment {
		name, text, _ := strings.Cut(entry, "=")
		_, _ = s.channel.SendRequest("env", false, ssh.Marshal(struct{ Name, Value string }{name, text}))
	}
	confirm := !command.Eager || s.link.closesEarly()
	accepted, err := s.channel.SendRequest("exec", confirm, ssh.Marshal(struct{ Line string }{command.Line}))
	if !accepted && s.link.closesEarly() && s.link.Alive() {
		return errClosedEarly
	}
	if err != nil {
		return s.link.lost()
	}
	if !accepted && confirm {
		return failedToConnect(errors.New("exec request failed"))
	}
	return nil
}

func (s *session) collect(requests <-chan *ssh.Request, stderr io.Writer) {
	var copying sync.WaitGroup
	copying.Go(func() {
		if _, err := io.Copy(stderr, s.channel.Stderr()); err != nil {
			s.Close()
		}
	})
	for request := range requests {
		var status struct{ Code uint32 }
		var signal struct {
			Name string
			Rest []byte `ssh:"rest"`
		}
		if request.Type == "exit-status" && ssh.Unmarshal(request.Payload, &status) == nil {
			s.code.Store(new(int(status.Code)))
		} else if request.Type == "exit-signal" && ssh.Unmarshal(request.Payload, &signal) == nil {
			s.code.Store(new(-max(1, int(unix.SignalNum("SIG"+signal.Name)))))
		}
		_ = request.Reply(false, nil) // only keepalives want one
	}
	copying.Wait()
	s.markEnded()
}

func (s *session) CloseWrite() {
	if !s.terminal {
		_ = s.channel.CloseWrite() // fails only if it is over already
	}
}

func (s *session) Wait() (int, error) {
	<-s.ended
	if code := s.code.Load(); code != nil {
		return *code, nil
	}
	if !s.link.Alive() {
		return 0, s.link.lost()
	}
	return 0, failedToConnect(fmt.Errorf("the session on %s was closed before its command ended", s.link.route.config.HostName))
}

func (s *session) Close() {
	s.close()
	s.markEnded()
}
