// Package transport starts a command on a machine and gives its standard streams. That is all that goplay needs of SSH,
// a container runtime or this machine.
package transport

import (
	"context"
	"errors"
	"io"
	"time"
)

// ErrNotStarted accompanies the failure of a Start that certainly ran nothing, because the link had died unnoticed.
var ErrNotStarted = errors.New("the command was not started")

// DefaultSilenceLimit outlasts a restart of the network, or a long pause of a virtual machine.
const DefaultSilenceLimit = 10 * time.Minute

// Link is an open way to one machine, as one user. It is safe for concurrent use.
type Link interface {
	// Start runs a command. ctx bounds the start alone.
	Start(ctx context.Context, command Command) (Process, error)
	// Alive is false once the link is known to be lost.
	Alive() bool
	Traits() Traits
	Close()
}

// Traits are what its users adapt to in a link.
type Traits struct {
	// Latency is about one round trip, or zero if that is unknown or nothing.
	Latency time.Duration
	// SilenceLimit is how long the machine may say nothing before it counts as lost. Zero is for ever.
	SilenceLimit time.Duration
	// Fast says that bytes cross it sooner than the machine could unpack them.
	Fast bool
	// Far says that the machine is a network away, so that it shares no files with this one and round trips count.
	Far bool
}

// Command is a line for the user's login shell, or for /bin/sh where there is no login.
type Command struct {
	Line string
	// Terminal gives it a pseudo-terminal, on which standard error arrives as standard output.
	Terminal bool
	// Eager spares the round trip that confirms the start. A command that was refused then only stays silent.
	Eager bool
	// Detached says that the command decides for itself when to end. Ctrl-C reaches neither it nor the program that
	// carries its streams, and Close only hangs up.
	Detached bool
	// Dir is the folder in which a local command starts.
	Dir    string
	Stderr io.Writer
}

// Process is a running command. Reading gives its standard output, and writing feeds its standard input.
type Process interface {
	io.ReadWriter
	// CloseWrite ends the input. It has no effect on a terminal.
	CloseWrite()
	// Wait returns the exit code, or minus the signal, once Command.Stderr has had everything. It may be called many
	// times. An error means that the machine was not reached or was lost, and that the command's fate is unknown.
	Wait() (code int, err error)
	// Close hangs up on the command, and ends any Read or Write.
	Close()
}
