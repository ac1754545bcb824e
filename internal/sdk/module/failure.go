package module

import (
	"errors"
	"fmt"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
)

// Failure is an error that brings further keys for the task's result, so that a helper deep in a module can give them.
type Failure struct {
	Message string
	Details *value.Dict
}

func (f *Failure) Error() string { return f.Message }

// Failf makes a Failure. Details may be nil. Unlike errors.New, it suits Ansible's capitalised sentences.
func Failf(details *value.Dict, format string, args ...any) error {
	return &Failure{Message: fmt.Sprintf(format, args...), Details: details}
}

// With adds one detail.
func (f *Failure) With(name string, v any) *Failure {
	if f.Details == nil {
		f.Details = value.NewDict(2)
	}
	f.Details.Set(name, v)
	return f
}

// CommandFailed is the failure of a command that had to succeed: `cmd`, `rc`, `stdout`, `stderr`, and stderr as `msg`.
func CommandFailed(argv []string, output host.Output) error {
	return &Failure{
		Message: strings.TrimRight(output.Stderr, " \t\r\n"),
		Details: value.DictOf("cmd", shlex.Join(argv), "rc", output.Code, "stdout", output.Stdout, "stderr", output.Stderr),
	}
}

// Require returns the path of a program that the module can't do without.
func Require(h host.Host, program string) (string, error) {
	if path, found := h.LookPath(program); found {
		return path, nil
	}
	paths := h.Getenv("PATH")
	for _, folder := range []string{"/sbin", "/usr/sbin", "/usr/local/sbin"} {
		if !strings.Contains(":"+paths+":", ":"+folder+":") {
			paths += ":" + folder
		}
	}
	return "", Failf(nil, "Failed to find required executable \"%s\" in paths: %s", program, paths)
}

func detailsOf(err error) *value.Dict {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.Details
	}
	if start, ok := errors.AsType[*host.StartError](err); ok {
		return value.DictOf("rc", int(start.Errno), "stdout", "", "stderr", "")
	}
	return nil
}
