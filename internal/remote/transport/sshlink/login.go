package sshlink

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"goplay/internal/remote/transport"
)

const (
	methodKey         = "publickey"
	methodInteractive = "keyboard-interactive"
	methodPassword    = "password"
	methodKerberos    = "gssapi-with-mic"
)

// errMoreKeys says that the server hung up at MaxAuthTries, and that a new connection can offer the rest.
var errMoreKeys = errors.New("too many authentication failures")

var errWrongPassword = &DialError{Message: "Invalid/incorrect password: Permission denied, please try again.", Final: true}

// login is the state of logging in to one host. What has been tried is remembered from one connection to the next.
type login struct {
	dialer *Dialer
	route  *route

	// untried is filled when the server first asks for a key.
	untried    []*identity
	keysListed bool
	// notes say why a key could not be used; needsSystem says why the system's ssh might do better.
	notes       []string
	needsSystem string
	attempts    map[string]int
	// passwordSent stops the stored password from being tried twice, which would bring a lockout nearer.
	passwordSent bool

	// The rest belongs to the current connection.
	ctx                      context.Context
	conn                     *watchedConn
	known                    []hostEntry
	hostVerified, changedKey bool
	keysOffered              int
	failure                  error
}

func (d *Dialer) newLogin(r *route) *login {
	return &login{dialer: d, route: r, attempts: map[string]int{}}
}

func (l *login) begin(ctx context.Context, conn *watchedConn) {
	l.ctx, l.conn, l.hostVerified, l.changedKey, l.keysOffered, l.failure = ctx, conn, false, false, 0, nil
}

// ask puts a question to the user, on the terminal or else through SSH_ASKPASS.
func (l *login) ask(prompt string, echo bool) (string, error) {
	if l.route.config.Yes("batchmode", false) {
		return "", errors.New("BatchMode is on")
	}
	if transport.IsAhead(l.ctx) {
		return "", transport.ErrUnattended
	}
	l.conn.stopClock()
	defer l.conn.startClock(loginPatience * l.route.timeout())
	l.dialer.asking.Lock()
	defer l.dialer.asking.Unlock()
	helper, need := os.Getenv("SSH_ASKPASS"), os.Getenv("SSH_ASKPASS_REQUIRE")
	hasDisplay := os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
	if helper != "" && need != "never" && (need == "force" || hasDisplay && (need == "prefer" || !hasTerminal())) {
		answer, err := exec.CommandContext(l.ctx, helper, prompt).Output()
		return strings.TrimRight(string(answer), "\r\n"), err
	}
	return l.dialer.Prompt(l.ctx, prompt, echo)
}

func (l *login) nextMethod(server *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
	config := l.route.config
	order := config.Text("preferredauthentications", methodKerberos+",publickey,keyboard-interactive,password")
	for method := range strings.SplitSeq(order, ",") {
		if l.failure != nil {
			return nil, l.failure
		}
		if !slices.Contains(server.AllowedMethods, method) {
			continue
		}
		switch {
		case method == methodKerberos && config.Yes("gssapiauthentication", false):
			l.needsSystem = "GSSAPI"
		case method == methodKey && config.Yes("pubkeyauthentication", true):
			if signer := l.nextKey(); signer != nil {
				return ssh.PublicKeys(signer), nil
			}
		case method == methodInteractive && l.mayTry(method, "kbdinteractiveauthentication"):
			return ssh.KeyboardInteractive(l.answer), nil
		case method == methodPassword && l.mayTry(method, "passwordauthentication"):
			if password, err := l.password(fmt.Sprintf("%s@%s's password: ", config.User, config.HostName), false); err == nil {
				return ssh.Password(password), nil
			}
		}
	}
	if l.failure == nil {
		l.failure = l.denied(server.AllowedMethods)
	}
	return nil, l.failure
}

// mayTry counts an attempt at a method that takes a password.
func (l *login) mayTry(method, option string) bool {
	config := l.route.config
	l.attempts[method]++
	if l.changedKey && config.Yes(option, true) {
		l.note("Passwords are not sent to a host whose key has changed.")
	}
	return config.Yes(option, true) && !l.changedKey && (!l.passwordSent || l.route.isBastion()) &&
		l.attempts[method] <= config.Number("numberofpasswordprompts", 3)
}

// usesStoredPassword is false for what is left to the user: a bastion's own password, or its second factor.
func (l *login) usesStoredPassword(prompt string) bool {
	if l.route.isBastion() && (l.passwordSent || !l.route.asksForPassword(prompt)) {
		return false
	}
	return l.route.password != ""
}

func (l *login) password(prompt string, echo bool) (string, error) {
	if !l.usesStoredPassword(prompt) {
		answer, err := l.ask(prompt, echo)
		if errors.Is(err, transport.ErrUnattended) {
			l.failure = err
		}
		return answer, err
	}
	if l.passwordSent {
		return "", errors.New("the password has been tried")
	}
	l.passwordSent = true
	return l.route.password, nil
}

func (l *login) answer(_, _ string, questions []string, echoes []bool) (answers []string, err error) {
	for i, question := range questions {
		if l.route.password != "" && !l.route.isBastion() && !l.route.asksForPassword(question) {
			l.failure = fmt.Errorf("the host asks %q; if that is for the password, set ansible_sshpass_prompt", question)
			return nil, l.failure
		}
		answer, err := l.password(fmt.Sprintf("(%s@%s) %s", l.route.config.User, l.route.config.HostName, printable(question)), echoes[i])
		if err != nil {
			l.attempts[methodInteractive] = l.route.config.Number("numberofpasswordprompts", 3)
			return nil, err
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

// printable keeps a host's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' || r >= 0x7f && r < 0xa0 {
			return -1
		}
		return r
	}, text)
}

func (l *login) note(text string) {
	if !slices.Contains(l.notes, text) {
		l.notes = append(l.notes, text)
	}
}

func (l *login) denied(methods []string) error {
	if l.passwordSent {
		return errWrongPassword
	}
	if l.needsSystem != "" && systemCanServe(l.route) {
		return handOver(l.needsSystem)
	}
	denial := fmt.Sprintf("%s@%s: Permission denied (%s).", l.route.config.User, l.route.config.HostName, strings.Join(methods, ","))
	return errors.New(strings.Join(append(slices.Clone(l.notes), denial), "\n"))
}

func (l *login) explainDisconnect(err error) error {
	if l.passwordSent {
		return l.denied(nil)
	}
	if l.keysOffered > 0 && (len(l.untried) > 0 || l.route.password != "") {
		return errMoreKeys
	}
	reason := strings.TrimPrefix(err.Error(), "ssh: handshake failed: ")
	return fmt.Errorf("Connection closed by %s port %s: %s", l.route.config.HostName, l.route.config.Port, reason)
}

func (l *login) nextKey() ssh.Signer {
	if !l.keysListed {
		l.untried, l.keysListed = l.identities(), true
	}
	for len(l.untried) > 0 && l.failure == nil {
		next := l.untried[0]
		l.untried = l.untried[1:]
		if signer := l.signerFor(next); signer != nil {
			l.keysOffered++
			return signer
		}
	}
	return nil
}
