package kube

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/format/input"
	"goplay/internal/py/pwd"
	"goplay/internal/py/pypath"
	"goplay/internal/py/pysocket"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/modules"
	"goplay/modules/actions/kube/internal/cluster"
)

// machine is the task's target, as the become user.
type machine struct {
	// connection is nil for this process.
	connection action.Connection
	// controller says that the target is the controller, whoever the user is.
	controller bool
	identity   string
	// env is the target's environment followed by taskEnv.
	env, taskEnv []string
}

func thisProcess(taskEnv []string) *machine {
	return &machine{controller: true, env: slices.Concat(os.Environ(), taskEnv), taskEnv: taskEnv}
}

func targetOf(ctx context.Context, call *action.Call, request *module.Request) (*machine, error) {
	connection, err := call.Connection()
	if err != nil {
		return nil, err
	}
	end := connection.Endpoint()
	if end.Kind == "local" && end.BecomeMethod == "" {
		return thisProcess(request.Env), nil
	}
	m := &machine{
		connection: connection, controller: end.Kind == "local", taskEnv: request.Env,
		identity: fmt.Sprint(cmp.Or(call.DelegateTo, call.Host), " ", end.Kind, " ", end.Address, " ", end.Port),
	}
	listing, err := m.Output(ctx, cluster.Command{Argv: []string{"/usr/bin/env", "-0"}})
	if err != nil {
		return nil, fmt.Errorf("could not read the host's environment: %w", err)
	}
	m.env = strings.Split(string(listing), "\x00")
	return m, nil
}

func (m *machine) Identity() string { return m.identity }

func (m *machine) Environ() []string { return m.env }

// User knows only the controller's users.
func (m *machine) User(nameOrID string) (*pwd.User, error) {
	if !m.controller {
		return nil, nil
	}
	return pypath.Local.User(nameOrID)
}

func (m *machine) Getenv(name string) string {
	for _, entry := range slices.Backward(m.env) {
		if text, found := strings.CutPrefix(entry, name+"="); found {
			return text
		}
	}
	return ""
}

func (m *machine) ReadFile(ctx context.Context, path string) ([]byte, error) {
	if m.connection == nil {
		return input.ReadFile(path)
	}
	var content bytes.Buffer
	err := m.connection.Download(ctx, path, &content)
	return content.Bytes(), err
}

// Output runs in check mode too, and is never logged: what it prints is a credential.
func (m *machine) Output(ctx context.Context, command cluster.Command) (printed []byte, err error) {
	request := &module.Request{
		Module: "ansible.builtin.command", Args: value.DictOf("argv", command.Argv, "expand_argument_vars", false),
		Env: slices.Concat(m.taskEnv, command.Env), NoLog: true, NoSyslog: true,
	}
	if command.Folder != "" {
		request.Args.Set("chdir", command.Folder)
	}
	var result *value.Dict
	if m.connection == nil {
		result = modules.Run(ctx, request)
	} else if result, err = m.connection.Call(ctx, request); err != nil {
		return nil, err
	}
	if result.True("failed") {
		return nil, errors.New(cmp.Or(result.Text("stderr"), result.Text("module_stderr"), result.Text("msg")))
	}
	return []byte(result.Text("stdout")), nil
}

func (m *machine) Dial(ctx context.Context, network, address string, timeout time.Duration) (net.Conn, error) {
	if m.connection == nil {
		return pysocket.Dialer{Resolver: pysocket.Resolver{Env: m.env}, Timeout: timeout}.Dial(ctx, network, address)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout) // the agent takes none, so this one covers all of the addresses
	defer cancel()
	return m.connection.Dial(ctx, network, address)
}

// readInput reads a file that a parameter names. On the controller it may be in a role's files, and a vault.
func (t *task) readInput(ctx context.Context, name string) (path string, content []byte, err error) {
	if t.action == nil || !t.target.controller {
		content, err = t.target.ReadFile(ctx, name)
		return name, content, err
	}
	if path, err = t.action.FindFile("files", name); err != nil {
		return "", nil, err
	}
	content, _, err = t.action.ReadFile(path)
	return path, content, err
}
