package transport

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
)

// lingering is how long a program that was hung up on may take to end, and how long its children may hold its
// standard error afterwards.
const lingering = 5 * time.Second

// child is a process of this machine.
type child struct {
	command *exec.Cmd
	// input and output are the same file on a terminal.
	input, output *os.File
	exited        chan struct{}
	hangUp        sync.Once
	detached      bool
}

// ChildOptions say how a program of this machine is started.
type ChildOptions struct {
	// Terminal puts it on a new terminal, where otherwise it has pipes.
	Terminal bool
	// Detached gives it a process group of its own, and it is never killed. It then can't ask on the user's terminal.
	Detached bool
}

// IgnoringInterrupt gives the arguments that run a program which may ask on the user's terminal, and yet outlasts
// Ctrl-C, so that it can carry the word to stop.
func IgnoringInterrupt(argv ...string) []string {
	return append([]string{"/bin/sh", "-c", `trap "" INT; exec "$@"`, "sh"}, argv...)
}

// StartChild runs a program of this machine.
func StartChild(command *exec.Cmd, options ChildOptions) (Process, error) {
	c := &child{command: command, exited: make(chan struct{}), detached: options.Detached}
	command.WaitDelay = time.Second
	start := c.startOnPipes
	if options.Terminal {
		start = c.startOnTerminal
	}
	if err := start(); err != nil {
		return nil, err
	}
	go func() {
		_ = command.Wait() // ProcessState has the outcome
		close(c.exited)
	}()
	return c, nil
}

// startOnPipes makes its own pipes, because exec.Cmd closes its pipes on exit, read or not.
func (c *child) startOnPipes() error {
	stdin, input, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdin.Close()
	output, stdout, err := os.Pipe()
	if err != nil {
		input.Close()
		return err
	}
	defer stdout.Close()
	c.input, c.output, c.command.Stdin, c.command.Stdout = input, output, stdin, stdout
	c.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: c.detached}
	if err = c.command.Start(); err != nil {
		input.Close()
		output.Close()
	}
	return err
}

func (c *child) startOnTerminal() error {
	c.command.Stderr = nil
	blocking, err := pty.Start(c.command)
	if err != nil {
		return err
	}
	defer blocking.Close()
	// Only a non-blocking file can be closed while it is being read.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Dup(int(blocking.Fd()))
	if err != nil {
		return err
	}
	syscall.CloseOnExec(fd)
	err = syscall.SetNonblock(fd, true)
	c.input = os.NewFile(uintptr(fd), "terminal")
	c.output = c.input
	return err
}

func (c *child) Read(p []byte) (int, error) {
	n, err := c.output.Read(p)
	if errors.Is(err, syscall.EIO) { // how a terminal ends
		err = io.EOF
	}
	return n, err
}

func (c *child) Write(p []byte) (int, error) { return c.input.Write(p) }

func (c *child) CloseWrite() {
	if c.input != c.output {
		c.input.Close()
	}
}

func (c *child) Wait() (int, error) {
	<-c.exited
	if status, ok := c.command.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return -int(status.Signal()), nil
	}
	return c.command.ProcessState.ExitCode(), nil
}

func (c *child) Close() {
	c.hangUp.Do(func() {
		c.input.Close()
		c.output.Close()
		// Signals fail once it has ended, or if it is now another user's, and then the closed pipes must do.
		_ = c.command.Process.Signal(syscall.SIGHUP)
		if !c.detached {
			time.AfterFunc(lingering, func() { _ = c.command.Process.Kill() })
		}
	})
}
