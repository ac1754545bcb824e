// Package agent is the program that serves a controller's requests on a host, until its connection ends.
package agent

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"goplay/internal/base/value"
	"goplay/internal/remote/protocol"
	"goplay/internal/sdk/module"
)

// The first arguments that make any build of goplay act as the agent.
const (
	// ServeCommand is followed by a token, the timeout in milliseconds, and optionally JustInstalled or JustUploaded.
	ServeCommand = "--goplay-agent"
	jobCommand   = "--goplay-job"
)

// JustInstalled asks the agent to tidy the folder that it is cached in. JustUploaded also asks it to offer itself to
// the host's other users, which spares them a slow link.
const (
	JustInstalled = "new"
	JustUploaded  = "uploaded"
)

// Greeting follows "TOKEN:" on the line after which the protocol begins. The number of the agent's parts comes next.
const Greeting = "agent " + protocol.Version + " with "

// PlainShell ends the greeting if the user's shell runs no start-up code.
const PlainShell = " plain-shell"

const (
	// maxThreads keeps the runtime small on hosts with hundreds of cores.
	maxThreads = 4
	// After this long without a request, freed memory goes back to the host.
	trimAfter = time.Second
)

// Modules are those that this program holds.
type Modules struct {
	Parts module.Parts
	Run   func(context.Context, *module.Request) *value.Dict
	// Uninterruptible reports whether Run would go on to its end if it were cancelled.
	Uninterruptible func(*module.Request) bool
}

// RunIfInvoked acts as the agent and exits, if this process was started as one. Otherwise it returns.
func RunIfInvoked(modules Modules) {
	var err error
	switch {
	case len(os.Args) >= 4 && os.Args[1] == ServeCommand:
		err = serve(modules, os.Args[2:])
	case len(os.Args) == 4 && os.Args[1] == jobCommand:
		err = runJob(modules, os.Args[2], os.Args[3])
	default:
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "goplay-agent:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(modules Modules, args []string) error {
	token := args[0]
	milliseconds, err := strconv.Atoi(args[1])
	if err != nil {
		return err
	}
	if err := checkSize(os.Args[0]); err != nil {
		return err
	}
	if isOnOwnTerminal() {
		return serveInNewSession()
	}
	// These come when the connection is lost, from sshd, sudo or a terminal. The task in hand is finished all the same.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), maxThreads))
	postponeFirstCollection()
	in, out, err := takeStandardStreams()
	if err != nil {
		return err
	}
	login := watchLogin()
	working.login, _ = syscall.Getwd() // one that is gone can't be read either
	greeting := Greeting + strconv.Itoa(int(modules.Parts))
	if shellRanNothing() {
		greeting += PlainShell
	}
	if _, err := fmt.Fprintf(out, "%s:%s\n", token, greeting); err != nil {
		return err
	}
	if len(args) > 2 {
		tidyCache(os.Args[0])
	}
	if slices.Contains(args, JustUploaded) {
		share(os.Args[0])
	}
	idle := time.AfterFunc(trimAfter, trim)
	server := protocol.Server{
		Stale: login.changed, Untouched: newConfiguration().isUntouched,
		Timeout: time.Duration(milliseconds) * time.Millisecond,
		Run: func(ctx context.Context, request *module.Request) *value.Dict {
			defer idle.Reset(trimAfter)
			defer working.enter()()
			if request.Async > 0 {
				return startJob(request)
			}
			return runObserved(ctx, modules, request, login)
		},
	}
	server.Serve(ctx, in, out)
	return nil
}

// postponeFirstCollection lets the heap reach 16 MB, which most runs never do, before garbage is collected as usual.
func postponeFirstCollection() {
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// takeStandardStreams moves the protocol off descriptors 0 and 1, so that nothing else can read or write it by accident.
func takeStandardStreams() (in, out *os.File, err error) {
	replaced := []int{0, 1}
	if term.IsTerminal(0) {
		if _, err := term.MakeRaw(0); err != nil {
			return nil, nil, err
		}
		replaced = append(replaced, 2) // on a terminal it is the same stream
	}
	var kept [2]*os.File
	for fd := range kept {
		moved, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 3)
		if err != nil {
			return nil, nil, err
		}
		kept[fd] = os.NewFile(uintptr(moved), "controller")
	}
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil { // a bare chroot has no /dev
		return kept[0], kept[1], nil
	}
	defer unix.Close(null)
	for _, fd := range replaced {
		if err := unix.Dup2(null, fd); err != nil {
			return nil, nil, err
		}
	}
	return kept[0], kept[1], nil
}
