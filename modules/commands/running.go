package commands

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/pytime"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// checkFolder returns, in Python's words, why a command couldn't run in folder.
func checkFolder(h host.Host, folder string) error {
	if folder == "" {
		return nil
	}
	info, err := h.Stat(folder)
	errno, _ := errors.AsType[syscall.Errno](err)
	switch {
	case err != nil && errno == 0:
		return err
	case err != nil:
	case info.Type != fs.ModeDir:
		errno = syscall.ENOTDIR
	case !h.Access(folder, 1):
		errno = syscall.EACCES
	default:
		return nil
	}
	return &host.StartError{Program: folder, Errno: errno}
}

func startFailure(call *module.Call, err error) error {
	if start, ok := errors.AsType[*host.StartError](err); ok && call.Dialect.CausesLeftOutOfMessages {
		return module.Failf(value.DictOf("rc", int(start.Errno), "stdout", "", "stderr", ""), "Error executing command.")
	}
	return err
}

// timed sets `start`, `end` and `delta`, written as Python writes times and durations.
func timed(h host.Host, result *value.Dict, start time.Time) *value.Dict {
	const layout = "2006-01-02 15:04:05.000000"
	end := time.Now()
	micro := end.Sub(start).Microseconds()
	delta := fmt.Sprintf("%d:%02d:%02d.%06d", micro/3600e6, micro/60e6%60, micro/1e6%60, micro%1e6)
	zone := pytime.ZoneOf(h)
	return result.Set("start", start.In(zone).Format(layout)).Set("end", end.In(zone).Format(layout)).Set("delta", delta)
}

type outputWriter struct {
	send   func(stderr bool, text []byte)
	stderr bool
}

func (w outputWriter) Write(text []byte) (int, error) {
	w.send(w.stderr, text)
	return len(text), nil
}

// streamed passes a command's output to the controller as it comes, if it asked for that.
func streamed(call *module.Call, command host.Command) host.Command {
	if call.Output != nil {
		command.Stdout, command.Stderr = outputWriter{call.Output, false}, outputWriter{call.Output, true}
	}
	return command
}
