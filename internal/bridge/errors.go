package bridge

import (
	"context"
	"errors"
	"fmt"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// PluginError is an exception in a plugin. Its cause, if it has one, gives the plugin's file and line.
type PluginError struct {
	// text is the exception's own, and message may add its class and place.
	message, text, class, traceback string
	place                           error
	undefined                       bool
	// exitCode is what the plugin gave to sys.exit.
	exitCode int
}

func (e *PluginError) Error() string { return e.message }
func (e *PluginError) Unwrap() error { return e.place }

// Class is the name of the exception's class.
func (e *PluginError) Class() string { return e.class }

// Exception is the traceback, unless the error was raised on purpose.
func (e *PluginError) Exception() string { return e.traceback }

// Undefined returns the undefined value whose use raised the exception, or nil.
func (e *PluginError) Undefined() *value.Undefined {
	if !e.undefined {
		return nil
	}
	return &value.Undefined{Message: e.message}
}

// ErrorKind tells a library that isn't installed from a fault in the plugin.
func (e *PluginError) ErrorKind() diag.Kind {
	if e.class == "ModuleNotFoundError" {
		return diag.Unavailable
	}
	return ""
}

// raised makes the error of Python's report. If the plugin needed what the bridge lacks, it also stops the run.
func (b *Bridge) raised(report *value.Dict) error {
	err := &PluginError{
		message: report.Text("message"), text: report.Text("text"), class: report.Text("class"),
		traceback: report.Text("trace"), undefined: report.True("undefined"),
	}
	err.exitCode, _ = report.Value("code").(int)
	if line, _ := report.Value("line").(int); line > 0 {
		err.place = &diag.Error{Pos: diag.Pos{File: report.Text("file"), Line: int32(line), Column: 1}, Message: err.message}
	}
	if err.class == "Lacking" || err.class == "Refused" {
		err.message += ". goplay can't follow that, and stops rather than give another result than Ansible's"
		b.stopRun(err)
	}
	return err
}

// exited returns the error of a plugin that called sys.exit, which is how one refuses to let a run go on, or nil.
func exited(err error) *PluginError {
	if raised, ok := errors.AsType[*PluginError](err); ok && raised.class == "SystemExit" {
		return raised
	}
	return nil
}

// StopError is why a plugin has ended the run.
type StopError struct {
	Cause error
	// ExitCode is the run's. It may be 0, since a plugin may exit with that.
	ExitCode int
}

func (e *StopError) Error() string { return e.Cause.Error() }
func (e *StopError) Unwrap() error { return e.Cause }

// Guard returns a context that ends, with a *StopError as its cause, once a plugin keeps the run from going on.
func (b *Bridge) Guard(ctx context.Context) context.Context {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	ctx, b.cancelRun = context.WithCancelCause(ctx)
	if b.stopped != nil {
		b.cancelRun(b.stopped)
	}
	return ctx
}

func (b *Bridge) stopRun(cause error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.stopped != nil || b.ctx.Err() != nil {
		return
	}
	b.stopped = &StopError{Cause: cause, ExitCode: diag.ExitCode(cause)}
	if exit := exited(cause); exit != nil {
		b.stopped.ExitCode = exit.exitCode
	}
	if b.cancelRun != nil {
		b.cancelRun(b.stopped)
	}
}

// unavailable makes the error for something that can't run on this controller.
func unavailable(format string, args ...any) error {
	return &diag.Error{Message: fmt.Sprintf(format, args...), Kind: diag.Unavailable}
}
