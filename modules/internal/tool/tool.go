// Package tool runs the system programs that modules drive, such as useradd and systemctl.
package tool

import (
	"context"
	"slices"
	"strings"

	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// notStarted is the shell's code for a program that could not be run.
const notStarted = 127

// Tool is a program with the arguments, environment and input that each run of it has. Its methods return copies.
// Failing to run at all is reported as any other failure is: by a code that isn't 0, and the cause in Stderr.
type Tool struct {
	ctx   context.Context
	call  *module.Call
	argv  []string
	env   []string
	input *string
}

// At is the program at a known path.
func At(ctx context.Context, call *module.Call, path string) Tool {
	return Tool{ctx: ctx, call: call, argv: []string{path}}
}

// Find looks for a program that the module can do without.
func Find(ctx context.Context, call *module.Call, name string) (Tool, bool) {
	path, found := call.Host.LookPath(name)
	return At(ctx, call, path), found
}

// Require looks for a program that the module needs.
func Require(ctx context.Context, call *module.Call, name string) (Tool, error) {
	path, err := module.Require(call.Host, name)
	return At(ctx, call, path), err
}

// With adds arguments.
func (t Tool) With(args ...string) Tool {
	t.argv = slices.Concat(t.argv, args)
	return t
}

// WithIf adds arguments if the condition holds.
func (t Tool) WithIf(condition bool, args ...string) Tool {
	if condition {
		return t.With(args...)
	}
	return t
}

// Env adds NAME=value entries to the environment.
func (t Tool) Env(entries ...string) Tool {
	t.env = slices.Concat(t.env, entries)
	return t
}

// Untranslated makes the program answer in English, so that its output can be parsed.
func (t Tool) Untranslated() Tool { return t.Env("LANGUAGE=C", "LC_ALL=C") }

// Input sets the standard input, which unlike arguments is hidden from other users.
func (t Tool) Input(text string) Tool {
	t.input = &text
	return t
}

// Argv is the command so far.
func (t Tool) Argv() []string { return t.argv }

// Ask runs a command that changes nothing.
func (t Tool) Ask(args ...string) host.Output {
	return outcome(t.call.Host.Query(t.ctx, t.command(args)))
}

// Answer is Ask for a command that has to succeed.
func (t Tool) Answer(args ...string) (string, error) {
	out := t.Ask(args...)
	return out.Stdout, t.checked(out, args)
}

// Do runs a command whose effect is change, or is unknown if that is nil. In check mode it succeeds without running.
func (t Tool) Do(change host.Change, args ...string) host.Output {
	switch {
	case t.call.Check:
		host.Preview(t.call.Host, change)
		return host.Output{}
	case change == nil:
		return outcome(t.call.Host.Run(t.ctx, t.command(args)))
	}
	return outcome(t.call.Host.Apply(t.ctx, change, t.command(args)))
}

// Must is Do for a command that has to succeed.
func (t Tool) Must(change host.Change, args ...string) error {
	return t.checked(t.Do(change, args...), args)
}

func (t Tool) checked(out host.Output, args []string) error {
	if out.Code != 0 {
		return module.CommandFailed(t.With(args...).argv, out)
	}
	return nil
}

func (t Tool) command(args []string) host.Command {
	command := host.Command{Argv: t.With(args...).argv, Env: t.env}
	if t.input != nil {
		command.Stdin = strings.NewReader(*t.input)
	}
	return command
}

func outcome(out host.Output, err error) host.Output {
	if err != nil {
		out.Code, out.Stderr = notStarted, out.Stderr+err.Error()
	}
	return out
}
