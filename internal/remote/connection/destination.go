package connection

import (
	"cmp"
	"context"
	"time"

	"goplay/internal/format/settings"
	"goplay/internal/remote/transport"
)

// Provider is a connection plugin. It works out how to reach a target, and dials nothing.
type Provider func(*Target) (Destination, error)

// Target is a host as one task sees it.
type Target struct {
	// Name is the inventory's.
	Name     string
	Keywords Keywords
	Variable Variables
	Settings *settings.Settings
}

func (t *Target) options() *options { return &options{variable: t.Variable} }

func (t *Target) settings() *settings.Reader { return t.Settings.For(t.Variable) }

func (t *Target) remoteUser() string { return cmp.Or(t.Keywords.RemoteUser, t.Settings.RemoteUser) }

func (t *Target) timeout() time.Duration { return time.Duration(t.Settings.Timeout) * time.Second }

// Destination is all that decides how a machine is reached. Tasks with equal destinations share a link.
type Destination struct {
	// Kind is the plugin's usual short name.
	Kind          string
	Address, User string
	// Timeout bounds a login, and the wait for a password prompt.
	Timeout time.Duration
	// Local says that the machine is the controller.
	Local bool
	// UserShell says that each command runs in the user's own shell, after its start-up files.
	UserShell bool
	Route     Route
}

// Route holds a provider's own options. It must be comparable.
type Route interface {
	// Open makes a link. An *action.UnreachableError says that the machine could not be reached.
	Open(ctx context.Context, to Destination, pool *Pool) (transport.Link, error)
}
