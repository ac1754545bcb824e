// Package cluster reaches a Kubernetes API server as one machine would: with its files, variables and network.
package cluster

import (
	"bytes"
	"context"
	"io"
	"net"
	"strings"
	"time"

	"goplay/internal/py/pyhttp"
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
	// Output runs a program, and returns what it printed.
	Output(ctx context.Context, command Command) ([]byte, error)
	// Dial's timeout bounds the attempt at each of a name's addresses.
	Dial(ctx context.Context, network, address string, timeout time.Duration) (net.Conn, error)
}

// Command is a program, further NAME=value variables for it, and perhaps the folder to run it in.
type Command struct {
	Argv, Env []string
	Folder    string
}

// ForRequests gives the machine to the HTTP client, for as long as ctx lasts.
func ForRequests(ctx context.Context, m Machine) pyhttp.Machine { return requestMachine{m, ctx} }

type requestMachine struct {
	Machine
	ctx context.Context
}

func (m requestMachine) OpenFile(path string) (*pyhttp.File, error) {
	if m.Identity() == "" {
		return pyhttp.Local.OpenFile(path)
	}
	content, err := m.ReadFile(m.ctx, path)
	if err != nil {
		return nil, err
	}
	return &pyhttp.File{ReadCloser: io.NopCloser(bytes.NewReader(content)), Size: int64(len(content))}, nil
}

func (m requestMachine) ReadDir(path string) ([]string, error) {
	if m.Identity() == "" {
		return pyhttp.Local.ReadDir(path)
	}
	listing, err := m.Output(m.ctx, Command{Argv: []string{"ls", "--", path}})
	return strings.Split(string(listing), "\n"), err
}
