package cli

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

// stopGrace is how long a command has to stop its work after a signal.
const stopGrace = 10 * time.Second

// signalWatch cancels a context on Ctrl-C, SIGTERM or SIGHUP, so that tasks on the hosts are stopped.
type signalWatch struct{ first atomic.Value }

func watchSignals(parent context.Context) (context.Context, *signalWatch) {
	ctx, cancel := context.WithCancel(parent)
	w := &signalWatch{}
	// A closed pipe must not end a run halfway. Catching the signal, unlike ignoring it, is not inherited.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 2)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	go func() {
		w.first.Store(<-signals)
		cancel()
		select {
		case <-signals:
		case <-time.After(stopGrace):
		}
		die(w.received())
	}()
	return ctx, w
}

func (w *signalWatch) received() os.Signal {
	s, _ := w.first.Load().(os.Signal)
	return s
}

// passOn ends the process by the signal that stopped it, as Ansible ends. Ctrl-C has an exit code instead.
func (w *signalWatch) passOn() {
	if s := w.received(); s != nil && s != os.Interrupt {
		die(s)
	}
}

func die(by os.Signal) {
	number, _ := by.(syscall.Signal)
	signal.Reset(by)
	_ = syscall.Kill(os.Getpid(), number)
	time.Sleep(time.Second) // another thread may be the one to receive it
	os.Exit(128 + int(number))
}
