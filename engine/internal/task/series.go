package task

import (
	"context"
	"errors"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/remote/connection"
	"goplay/internal/remote/protocol"
	"goplay/templating"
)

// On a far host, a loop's items are evaluated ahead of their turn and sent together, which makes the loop one round
// trip. The agent still runs them one by one. An item goes ahead only while it is proved not to depend on those before
// it: it may read variables, apart from the task's own `register`, and its source file. Anything else ends the series,
// and the item starts again in its turn.

// maxSeries bounds what is held in memory for one host.
const maxSeries = 64

var errNotItsTurn = errors.New("the item has to wait for its turn")

// mayGoAhead reports whether nothing but an item's own templates could tie it to the results before it.
func (l *loop) mayGoAhead() bool {
	e := l.e
	t := e.Task
	if e.Interceptor != nil || t.Kind != playbook.Module || t.ActionTemplate != nil {
		return false
	}
	if !t.Entry.Spec().Batchable || !e.Catalog.IsNative(t.Entry) {
		return false
	}
	waits := l.control.pause > 0 || t.Options.Has("until") || t.Options.Has("retries")
	timed := e.Step.Setting(playbook.Timeout) != nil || e.Settings.TaskTimeout > 0
	return !waits && !timed && !t.Loop.Control.Has("break_when") && e.Step.Setting(playbook.DelegateTo) == nil
}

// isFar reports whether an item's connection is worth batching for, or isn't known yet.
func isFar(target *Target) bool {
	if target.connection == nil {
		return true
	}
	c, native := target.connection.(*connection.Connection)
	return native && c.Far()
}

// series is the items that travel together.
type series struct {
	register string
	// via is the connection of the first item.
	via   *connection.Connection
	items []*seriesItem
	calls []*protocol.Call
	// dests are the paths that the calls write. The host may share its files with the controller.
	dests []string
}

// seriesItem is the Interceptor of an item that runs as a coroutine, and pauses where it would call its module.
type seriesItem struct {
	PassThrough
	series *series

	resume    func() (*protocol.Call, bool)
	awaitTurn func(*protocol.Call) bool
	// due says that the items before it have ended, and mustRestart that it needed that sooner than it was so.
	due, mustRestart bool
	heldEvents       []event.Event

	answered bool
	reply    *value.Dict
	failure  error
	outcome  itemOutcome
}

// Monitor implements Interceptor.
func (item *seriesItem) Monitor(Purpose) templating.Monitor { return item }

// Reads implements templating.Monitor.
func (item *seriesItem) Reads(name string, raw value.Value) value.Value {
	if register := item.series.register; register != "" && (name == register || name == "vars") {
		_ = item.needsTurn() // the item is dropped, whatever it goes on to evaluate
	}
	return raw
}

// Permit implements templating.Monitor.
func (item *seriesItem) Permit(reach templating.Reach) error {
	switch reach.Kind {
	case templating.ReachVault, templating.ReachEnvironment, templating.ReachRandom, templating.ReachSalt:
		return nil
	case templating.ReachSource:
		if !item.series.writes(reach.Name) {
			return nil
		}
	}
	return item.needsTurn()
}

func (item *seriesItem) needsTurn() error {
	if item.due {
		return nil
	}
	item.mustRestart = true
	return errNotItsTurn
}

func (s *series) writes(path string) bool {
	return slices.ContainsFunc(s.dests, func(dest string) bool {
		return strings.HasPrefix(filepath.Clean(path)+"/", filepath.Clean(dest)+"/")
	})
}

// Module implements Interceptor.
func (item *seriesItem) Module(ctx context.Context, e *Execution, call *ModuleCall) (*value.Dict, error) {
	if sent := item.join(e, call); sent != nil && item.awaitTurn(sent) {
		return item.reply, item.failure
	}
	if err := item.needsTurn(); err != nil {
		return nil, err
	}
	return call.Send(ctx)
}

// join makes the call one of the series, or gives nil if it can't be.
func (item *seriesItem) join(e *Execution, call *ModuleCall) *protocol.Call {
	if item.answered || call.Native == nil || !protocol.FitsSeries(call.Request) {
		return nil
	}
	target, _ := call.Connect() // sending the call alone reports the error
	c, native := target.(*connection.Connection)
	if !native || !c.Far() {
		return nil
	}
	s := item.series
	if s.via == nil {
		s.via = c
	}
	if !c.SharesAgent(s.via) || !canFinish(e) || item.mustRestart {
		return nil
	}
	sent, err := protocol.NewCall(call.Request)
	if err != nil {
		return nil
	}
	s.dests = append(s.dests, value.Strings(call.Request.Args.Value("dest"))...)
	return sent
}

// canFinish tries what is evaluated after the call. An error there ends the loop, too late for the items behind.
func canFinish(e *Execution) bool {
	trial := e.Keywords
	trial.Value(playbook.Notify)
	trial.Bool(playbook.DelegateFacts, false)
	return trial.Err == nil
}

// runSeries runs the next item, and as many of the following as can go with it.
func (l *loop) runSeries(ctx context.Context, yield func(itemOutcome) bool) {
	s := &series{register: l.e.Task.Register}
	for l.next+len(s.items) < len(l.items) && len(s.items) < maxSeries {
		first := len(s.items) == 0
		item := &seriesItem{series: s, due: first}
		stop := l.start(ctx, item, l.next+len(s.items))
		defer stop()
		call, paused := item.resume()
		if item.mustRestart {
			break
		}
		s.items = append(s.items, item)
		if paused {
			s.calls = append(s.calls, call)
		} else if first || item.outcome.err != nil {
			break
		}
	}
	nextReply, stop := iter.Pull2(s.via.CallSeries(ctx, s.calls))
	defer stop()
	for _, item := range s.items {
		item.due = true
		for _, ev := range item.heldEvents {
			l.e.Emit(ev)
		}
		if item.outcome.run == nil {
			item.reply, item.failure, item.answered = nextReply()
			item.resume()
		}
		if !yield(item.outcome) {
			return
		}
	}
}

// start makes the item's coroutine, which does nothing until it is resumed.
func (l *loop) start(ctx context.Context, item *seriesItem, index int) (stop func()) {
	job := *l.e.Job
	job.Interceptor = item
	job.Emit = func(ev event.Event) {
		if item.due {
			l.e.Emit(ev)
		} else {
			item.heldEvents = append(item.heldEvents, ev)
		}
	}
	item.resume, stop = iter.Pull(func(yield func(*protocol.Call) bool) {
		item.awaitTurn = yield
		item.outcome = l.runItem(ctx, &job, index)
	})
	return stop
}
