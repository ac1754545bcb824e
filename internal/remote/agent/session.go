package agent

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// isOnOwnTerminal reports whether the protocol runs over this process's controlling terminal.
func isOnOwnTerminal() bool {
	_, err := unix.IoctlGetInt(0, unix.TIOCGPGRP)
	return err == nil
}

// serveInNewSession leaves the work to a copy of this process, and ends as that does. When a terminal hangs up, sudo and
// su may kill their command outright, and a task's output would then have no reader. They don't know of the copy.
func serveInNewSession() error {
	server := exec.Command(self())
	server.Args = os.Args
	server.Stdin, server.Stdout, server.Stderr = os.Stdin, os.Stdout, os.Stderr
	server.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err := server.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !exited {
		return err
	}
	code := exit.ExitCode()
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		code = 128 + int(status.Signal())
	}
	os.Exit(code)
	return nil
}
