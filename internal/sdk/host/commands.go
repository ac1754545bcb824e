package host

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"goplay/internal/py/oserror"
)

// OutputLimit is the most that a command may print to each of its two streams, in bytes.
const OutputLimit = 128 << 20

// ErrOutputLimit says that a command was stopped for printing more than OutputLimit.
var ErrOutputLimit = errors.New("the command printed more than 128 MiB and was stopped; send its output to a file instead")

// StartError says that a program could not be started.
type StartError struct {
	Program string
	Errno   syscall.Errno
}

// Error has Python's wording, which playbooks match on.
func (e *StartError) Error() string {
	return oserror.DescribeBytes(&fs.PathError{Path: e.Program, Err: e.Errno})
}

func (e *StartError) Unwrap() error { return e.Errno }

// Run runs a command whose effect is unknown.
func (m *Machine) Run(ctx context.Context, command Command) (Output, error) {
	return m.Apply(ctx, nil, command)
}

// Apply runs a command whose effect is the change.
func (m *Machine) Apply(ctx context.Context, change Change, command Command) (Output, error) {
	if m.options.Check {
		return Output{}, ErrCheckMode
	}
	if observer := m.options.Observer; observer != nil {
		observer.RunningCommand(change)
	}
	output, id, err := m.run(ctx, command)
	if err == nil && (startsService(change) || leftDaemon(id)) {
		m.startedDaemon.Store(true)
	}
	return output, err
}

// Query runs a command that changes nothing. Cancelling ctx kills it, with all that it started but daemons,
// unless it is running a package manager or an account tool. It is then left to finish by itself.
func (m *Machine) Query(ctx context.Context, command Command) (Output, error) {
	output, _, err := m.run(ctx, command)
	return output, err
}

func (m *Machine) run(ctx context.Context, command Command) (output Output, processID int, err error) {
	if len(command.Argv) == 0 {
		return Output{}, 0, errors.New("no command given")
	}
	if ctx.Err() != nil {
		return Output{}, 0, context.Cause(ctx)
	}
	streams, err := openStreams(command)
	if err != nil {
		return Output{}, 0, err
	}
	defer streams.close()
	process, err := start(command, &os.ProcAttr{
		Dir: command.Dir, Env: overlayEnv(m.environ(), command.Env), Files: streams.child,
		// A session of its own makes the command one group to kill, and spares its daemons the agent's hang-up.
		Sys: &syscall.SysProcAttr{Setsid: true, Setctty: command.Terminal},
	})
	if err != nil {
		return Output{}, 0, err
	}

	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	// With a nil state, the command was left running.
	type ending struct {
		state *os.ProcessState
		err   error
	}
	ended := make(chan ending, 2)
	disarm := context.AfterFunc(ctx, func() {
		if !errors.Is(context.Cause(ctx), ErrOutputLimit) && runsUninterruptibleProgram(process.Pid) {
			streams.discardRest()
			ended <- ending{}
			return
		}
		_ = syscall.Kill(-process.Pid, syscall.SIGKILL) // it may have ended by now
		streams.stopReading()
	})
	streams.serve(command, abort)
	go func() {
		state, err := process.Wait()
		ended <- ending{state, err}
	}()
	end := <-ended
	output = streams.finish()
	if end.state != nil {
		output.Code = exitCode(end.state)
	}
	if !disarm() {
		return output, process.Pid, context.Cause(ctx)
	}
	return output, process.Pid, end.err
}

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return -int(status.Signal())
	}
	return state.ExitCode()
}

func start(command Command, attributes *os.ProcAttr) (*os.Process, error) {
	path, err := findProgram(command.Argv[0], attributes)
	var process *os.Process
	for attempt := 1; err == nil && process == nil; attempt++ {
		process, err = os.StartProcess(path, command.Argv, attributes)
		// A program that was just written stays busy while another task's child is between fork and exec.
		if errors.Is(err, syscall.ETXTBSY) && attempt < 10 {
			time.Sleep(time.Duration(attempt) * time.Millisecond)
			err = nil
		}
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return nil, &StartError{Program: command.Argv[0], Errno: errno}
	}
	return process, err
}

// findProgram searches as execvp does, but in the command's own PATH and folder rather than this process's.
func findProgram(name string, attributes *os.ProcAttr) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	reason := syscall.ENOENT
	for _, folder := range filepath.SplitList(cmp.Or(envValue(attributes.Env, "PATH"), "/bin:/usr/bin")) {
		path := cmp.Or(folder, ".") + "/" + name
		seenFromHere := path
		if !filepath.IsAbs(path) {
			seenFromHere = filepath.Join(attributes.Dir, path)
		}
		if info, err := os.Stat(seenFromHere); err == nil {
			if !info.IsDir() && unix.Access(seenFromHere, unix.X_OK) == nil {
				return path, nil
			}
			reason = syscall.EACCES
		}
	}
	return "", reason
}

// feed copies a command's input. A command may end without reading it, so errors mean nothing.
func feed(to *os.File, from io.Reader, closeAfter bool) {
	_, _ = io.Copy(to, from)
	if closeAfter {
		_ = to.Close()
	}
}
