// Package onhost is the bridge's side on a host: it runs modules that are not goplay's own. The agent links it.
package onhost

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// Module is the name under which requests reach Run. No task can name it.
const Module = "goplay bridge"

// Style is how a program takes its arguments.
type Style string

// The styles.
const (
	// Python is a zip file of a module and its module_utils.
	Python Style = "python"
	// Script and Binary get the name of a file that holds the arguments.
	Script Style = "script"
	Binary Style = "binary"
	// Inline is a script with ArgumentsMark in its text.
	Inline Style = "inline"
	// shell is a command line of an action plugin's.
	shell Style = "shell"
)

// ArgumentsMark stands for the arguments in a script of the Inline style.
const ArgumentsMark = "<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"

// Program is a module, ready to travel.
type Program struct {
	Style Style
	// Name is a script's file name, or the name by which a Python module is imported.
	Name          string
	content, hash string
}

// NewProgram names content by its hash, so that a host asks for it only once.
func NewProgram(style Style, name, content string) *Program {
	sum := sha256.Sum256([]byte(content))
	return &Program{style, name, content, hex.EncodeToString(sum[:])}
}

// Fill turns request into a call of the program. The interpreter is a piece of a command line; "" asks the host to
// find its Python, and flags follow either.
func (p *Program) Fill(request *module.Request, interpreter, flags, arguments string) {
	request.Module = Module
	request.Args = value.DictOf("style", string(p.Style), "name", p.Name, "hash", p.hash,
		"interpreter", interpreter, "flags", flags, "arguments", arguments)
	if request.Async > 0 { // a job has no way to ask for more
		request.Args.Set("content", encode(p.content))
		return
	}
	request.Payload = &module.Payload{Size: -1, Open: func() (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(p.content)), nil
	}}
}

// FillShell turns request into a command line for /bin/sh. Its input, and the result's `stdout` and `stderr`, are base64.
func FillShell(request *module.Request, command, input string) {
	request.Module, request.Async, request.Env = Module, 0, nil
	request.Args = value.DictOf("style", string(shell), "command", command)
	request.Payload = &module.Payload{Size: int64(len(input)), Open: func() (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(input)), nil
	}}
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// Uninterruptible is true of every module, since nothing says which of them drive a package manager. Ansible too leaves
// a module running when it gives up on it. An action plugin's command line is an ordinary command.
func Uninterruptible(request *module.Request) bool { return Style(request.Args.Text("style")) != shell }

// Run serves a request that Fill or FillShell made.
func Run(ctx context.Context, request *module.Request) *value.Dict {
	// Check mode is the program's to honour, as it is in Ansible.
	machine := host.Local(host.Options{Env: request.Env})
	defer machine.Close()
	result, err := run(ctx, machine, request)
	if err != nil {
		return value.DictOf("failed", true, "msg", err.Error())
	}
	return result
}

func run(ctx context.Context, machine *host.Machine, request *module.Request) (*value.Dict, error) {
	args, style := request.Args, Style(request.Args.Text("style"))
	if style == shell {
		return runShell(ctx, machine, request)
	}
	content, err := contentOf(request)
	if err != nil {
		return nil, err
	}
	interpreter := args.Text("interpreter")
	if interpreter == "" && style != Binary {
		if interpreter, err = discoverPython(machine, request.PythonCandidates); err != nil {
			return nil, err
		}
	}
	var output host.Output
	if style == Python {
		output, err = runWarm(ctx, machine, interpreter+" "+args.Text("flags"), args, content)
	} else {
		output, err = runFile(ctx, machine, interpreter+" "+args.Text("flags"), args, content)
	}
	if err != nil {
		return nil, err
	}
	result := resultOf(output, interpreter)
	if isJob := args.Has("content"); isJob && output.Stderr != "" {
		result.Set("stderr", output.Stderr)
	}
	return result, nil
}

func runShell(ctx context.Context, machine *host.Machine, request *module.Request) (*value.Dict, error) {
	input, err := request.Payload.Open()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	output, err := machine.Run(ctx, host.Command{
		Argv: []string{"/bin/sh", "-c", request.Args.Text("command")}, Stdin: base64.NewDecoder(base64.StdEncoding, input),
	})
	return value.DictOf("rc", output.Code, "stdout", encode(output.Stdout), "stderr", encode(output.Stderr)), err
}

// programs maps a hash to its content, for as long as the agent lives.
var programs sync.Map

func contentOf(request *module.Request) ([]byte, error) {
	if request.Args.Has("content") {
		return base64.StdEncoding.DecodeString(request.Args.Text("content"))
	}
	hash := request.Args.Text("hash")
	if content, known := programs.Load(hash); known {
		return content.([]byte), nil
	}
	stream, err := request.Payload.Open()
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	content, err := io.ReadAll(stream)
	if err != nil {
		return nil, fmt.Errorf("receiving the module: %w", err)
	}
	programs.Store(hash, content)
	return content, nil
}

func discoverPython(machine *host.Machine, candidates []string) (string, error) {
	for _, name := range candidates {
		if path, found := machine.LookPath(name); found {
			return shlex.Quote(path), nil
		}
	}
	return "", errors.New("this module is written in Python, and the host has none. " +
		"Install it with `apt-get install python3` or `dnf install python3`, or set ansible_python_interpreter")
}

// runFile runs a script or a binary from the task's private folder.
func runFile(ctx context.Context, machine *host.Machine, interpreter string, args *value.Dict, content []byte) (host.Output, error) {
	folder, err := machine.Scratch()
	if err != nil {
		return host.Output{}, err
	}
	program := filepath.Join(folder, "AnsiballZ_"+args.Text("name"))
	argv := []string{"/bin/sh", "-c", interpreter + ` "$@"`, "/bin/sh", program}
	if Style(args.Text("style")) == Binary {
		argv = []string{program}
	}
	if Style(args.Text("style")) == Inline {
		content = []byte(strings.ReplaceAll(string(content), ArgumentsMark, args.Text("arguments")))
	} else {
		argv = append(argv, filepath.Join(folder, "args"))
		err = os.WriteFile(argv[len(argv)-1], []byte(args.Text("arguments")), 0o600)
	}
	if err = errors.Join(err, os.WriteFile(program, content, 0o700)); err != nil {
		return host.Output{}, err
	}
	return machine.Run(ctx, host.Command{Argv: argv})
}
