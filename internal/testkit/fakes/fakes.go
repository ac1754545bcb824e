// Package fakes holds stand-ins for what a run takes from outside, so that the engine can be tested without hosts.
package fakes

import (
	"context"
	"errors"
	"io/fs"

	"goplay/internal/base/value"
	"goplay/internal/remote/connection"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// Host is a machine that has nothing but programs. Whatever else a module asks of it fails that module.
type Host struct {
	host.Host
	Program func(ctx context.Context, argv []string) host.Output
}

// Getenv implements host.Commands.
func (Host) Getenv(string) string { return "" }

// Environ implements host.Commands.
func (Host) Environ() []string { return nil }

// ReadFile implements host.FileQueries.
func (Host) ReadFile(string) ([]byte, error) { return nil, fs.ErrNotExist }

// Run implements host.Commands.
func (h Host) Run(ctx context.Context, command host.Command) (host.Output, error) {
	return h.Program(ctx, command.Argv), nil
}

// Connections runs modules in this process, on the Host that has a name. Any other name is unreachable.
type Connections struct {
	Hosts map[string]host.Host
	Find  func(name string) *module.Module
}

// For gives the way to a host.
func (c Connections) For(name string, _ connection.Keywords, _ connection.Variables) (action.Connection, error) {
	return link{machine: c.Hosts[name], find: c.Find}, nil
}

// link is a connection that can only call modules.
type link struct {
	action.Connection
	machine host.Host
	find    func(name string) *module.Module
}

func (l link) Call(ctx context.Context, request *module.Request) (*value.Dict, error) {
	if l.machine == nil {
		return nil, &action.UnreachableError{Cause: errors.New("no such host")}
	}
	return module.Execute(ctx, l.find(request.Module), request, l.machine), nil
}

func (link) Endpoint() action.Endpoint { return action.Endpoint{Kind: "fake"} }
