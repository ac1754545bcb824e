// Package sshlink reaches hosts over SSH: natively where it can honour the whole configuration, and otherwise through
// the system's ssh. Both take the same arguments.
package sshlink

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"goplay/internal/remote/transport"
	"goplay/internal/remote/transport/sshconfig"
)

// Target is one host, as a command line of ssh's.
type Target struct {
	Executable string
	// Args are ssh's flags, without the destination.
	Args []string
	Host string
	// Password answers the first prompt that holds PasswordPrompt, as sshpass would.
	Password, PasswordPrompt string
}

// Dialer opens links, and holds what they share: parsed files, unlocked keys and connections to bastions.
type Dialer struct {
	// Prompt asks the user, and fails if there is none. Note explains a choice, for -v.
	Prompt  func(ctx context.Context, prompt string, echo bool) (string, error)
	Note    func(string)
	Configs sshconfig.Reader

	// life ends on Close.
	life       context.Context
	end        context.CancelFunc
	asking     sync.Mutex
	knownHosts knownHosts
	keyring    keyring
	bastions   sync.Map // of *transport.Shared[*link], by arguments
	gates      sync.Map // of transport.Gate, by address
}

// NewDialer makes a dialer. Set its functions before use.
func NewDialer() *Dialer {
	d := &Dialer{}
	d.life, d.end = context.WithCancel(context.Background())
	return d
}

// handOver says why only the system's ssh can reach a host.
type handOver string

func (h handOver) Error() string { return string(h) }

// DialError is a failure to reach or to log in to a host, in the words that Ansible has for it.
type DialError struct {
	Message string
	// Final says that trying again would not help, and might lock an account.
	Final bool
	Cause error
}

func (e *DialError) Error() string { return e.Message }
func (e *DialError) Unwrap() error { return e.Cause }

// ErrPasswordToUnknownHost fails a task, where the other errors make a host unreachable.
var ErrPasswordToUnknownHost = errors.New("Using a SSH password instead of a key is not possible because Host Key checking " +
	"is enabled and sshpass does not support this.  Please add this host's fingerprint to your known_hosts file to manage this host.")

func failedToConnect(cause error) error {
	if _, worded := errors.AsType[*DialError](cause); worded || errors.Is(cause, ErrPasswordToUnknownHost) {
		return cause
	}
	return &DialError{Message: "Failed to connect to the host via ssh: " + cause.Error(), Cause: cause}
}

// Dial opens a link. ctx bounds the dial alone.
func (d *Dialer) Dial(ctx context.Context, target Target) (transport.Link, error) {
	config := d.Configs.Resolve(slices.Concat(target.Args, []string{"--", target.Host}))
	if err := checkNames(config); err != nil {
		return nil, failedToConnect(err)
	}
	var err error = handOver("the ssh_executable " + target.Executable)
	if target.Executable == "ssh" {
		var native *link
		if native, err = d.dialNative(ctx, &route{config: config, password: target.Password, passwordPrompt: target.PasswordPrompt}); err == nil {
			return native, nil
		}
	}
	reason, handedOver := errors.AsType[handOver](err)
	if !handedOver {
		return nil, failedToConnect(err)
	}
	d.Note(fmt.Sprintf("<%s> connecting with the system's ssh, because of %s", target.Host, reason))
	system, err := openSystem(ctx, target, config, string(reason))
	if err != nil {
		return nil, failedToConnect(err)
	}
	return system, nil
}

// checkNames refuses what could pass for an option or for shell syntax in a ProxyCommand, as newer OpenSSH does.
func checkNames(config *sshconfig.Config) error {
	const syntax = "'`\";&<>|(){}\n\r\t\x00"
	if strings.HasPrefix(config.Alias, "-") || strings.ContainsAny(config.Alias, syntax+`$\ `) {
		return fmt.Errorf("the host name %q contains invalid characters", config.Alias)
	}
	if strings.HasPrefix(config.User, "-") || strings.ContainsAny(config.User, syntax) || strings.Contains(config.User, " -") {
		return fmt.Errorf("the remote user name %q contains invalid characters", config.User)
	}
	return nil
}

// Close ends the connections to bastions.
func (d *Dialer) Close() {
	d.end()
	d.bastions.Range(func(_, shared any) bool {
		if bastion, opened := shared.(*transport.Shared[*link]).Peek(); opened {
			bastion.Close()
		}
		return true
	})
	d.keyring.close()
}
