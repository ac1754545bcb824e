package module

import (
	"goplay/internal/py/pwd"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
)

// Environment gives a host's variables and users to pypath.
func Environment(h host.Host) pypath.Environment { return environment{h} }

type environment struct{ host.Host }

func (e environment) User(nameOrID string) (*pwd.User, error) {
	user, err := e.Host.User(nameOrID)
	return (*pwd.User)(user), err
}
