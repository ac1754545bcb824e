package sshlink

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"goplay/internal/remote/transport"
)

// rsync logs in afresh for each transfer, and most of a small one's time is OpenSSH's key exchange. So goplay stands in
// for that ssh, with the same arguments and configuration. It leaves to the real one whatever needs more than a key.

// StandInCommand is the first argument that makes goplay do so. Then come ssh's own command line, this word again,
// and what rsync adds: perhaps -l and a user, the host, and the command.
const StandInCommand = "--goplay-ssh"

// exitLost is ssh's exit code for a failure of its own.
const exitLost = 255

// StandInIfInvoked acts as ssh and exits, if this process was started for that. Otherwise it returns.
func StandInIfInvoked() {
	if len(os.Args) < 2 || os.Args[1] != StandInCommand {
		return
	}
	hostAt := slices.Index(os.Args[2:], StandInCommand)
	if hostAt < 1 {
		return
	}
	argv := slices.Delete(os.Args[2:], hostAt, hostAt+1)
	if hostAt < len(argv) && argv[hostAt] == "-l" {
		hostAt += 2
	}
	if hostAt+1 < len(argv) {
		if code, started := standIn(argv[1:hostAt], argv[hostAt], argv[hostAt+1:]); started {
			os.Exit(code)
		}
	}
	fmt.Fprintln(os.Stderr, argv[0]+":", syscall.Exec(argv[0], argv, os.Environ()))
	os.Exit(exitLost)
}

// standIn runs the command with this process's streams. It touches none of them unless the command has started.
func standIn(flags []string, host string, command []string) (code int, started bool) {
	dialer := NewDialer()
	dialer.Note = func(string) {}
	config := dialer.Configs.Resolve(slices.Concat(flags, []string{"--", host}))
	if checkNames(config) != nil {
		return 0, false
	}
	defer dialer.Close()
	ctx := transport.Ahead(context.Background()) // so that nobody is asked anything
	link, err := dialer.dialNative(ctx, &route{config: config})
	if err != nil {
		return 0, false
	}
	defer link.Close()
	process, err := link.Start(ctx, transport.Command{Line: strings.Join(command, " "), Stderr: os.Stderr})
	if err == nil {
		code, err = relay(process)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	if err != nil || code < 0 {
		return exitLost, true
	}
	return code, true
}

func relay(process transport.Process) (code int, err error) {
	// rsync ends its children with this signal, which Go would ignore.
	dismissed, stop := signal.NotifyContext(context.Background(), syscall.SIGUSR1)
	defer stop()
	defer context.AfterFunc(dismissed, process.Close)()
	go func() {
		_, _ = io.Copy(process, os.Stdin) // the command's end says what went wrong
		process.CloseWrite()
	}()
	if _, err := io.Copy(os.Stdout, process); err != nil {
		return exitLost, nil // rsync has gone, or is going
	}
	return process.Wait()
}
