// Package cluster reaches a Kubernetes API server as one machine would: with its files, variables and network.
package cluster

import (
	"context"
	"net"

	"goplay/internal/py/pypath"
)

// Machine is where a task runs. Nothing in this package touches the controller except through it.
type Machine interface {
	pypath.Environment
	// Identity tells machines apart, since one address may mean a different server on each. It is "" for this process.
	Identity() string
	Getenv(name string) string
	// ReadFile gives an error that wraps fs.ErrNotExist for a missing file.
	ReadFile(ctx context.Context, path string) ([]byte, error)
	// Output runs a program with further NAME=value variables, and returns what it printed.
	Output(ctx context.Context, argv, env []string) ([]byte, error)
	Dial(ctx context.Context, network, address string) (net.Conn, error)
}
