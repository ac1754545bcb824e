package task

import (
	"context"
	"errors"
	"iter"
	"slices"

	"goplay/engine/internal/catalog"
	"goplay/engine/internal/playbook"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/remote/connection"
	"goplay/internal/remote/protocol"
	"goplay/internal/sdk/module"
	"goplay/templating"
)

// On a far host, a loop's items are evaluated ahead of their turn and sent together, which makes the loop one round
// trip. The agent still runs them one by one. An item that could tell the difference waits for its turn.

// seriesModules return no facts, and can't take the connection away from the items that follow.
var seriesModules = []string{
	"authorized_key", "blockinfile", "copy", "file", "find", "group", "ini_file", "lineinfile", "replace", "slurp", "stat",
	"template", "user",
}

// maxSeries bounds what is held in memory for one host.
const maxSeries = 64

var errNotItsTurn = errors.New("the item has to wait for its turn")

// mayGoAhead reports whether nothing but an item's own templates could tie it to the results before it.
func (l *loop) mayGoAhead() bool {
	t := l.Task
	if t.Kind != playbook.Module || t.Entry == nil || !slices.Contains(seriesModules, catalog.BuiltinName(t.Entry.Name)) {
		return false
	}
	return l.Plan == nil && l.actionFile() == "" && t.Entry.ModuleFile == "" && t.ActionTemplate == nil &&
		l.control.pause == 0 && !t.Loop.Control.Has("break_when") && !t.Options.Has("until") && !t.Options.Has("retries") &&
		l.Step.Setting(playbook.DelegateTo) == nil && l.Step.Setting(playbook.Timeout) == nil && l.Settings.TaskTimeout == 0
}

// seriesItem is an item that runs as a coroutine, and pauses where it would call its module.
type seriesItem struct {
	// first is the item that leads the series, and via is that one's connection.
	first    *seriesItem
	via      *connection.Connection
	register string

	resume    func() (*protocol.Call, bool)
	awaitTurn func(*protocol.Call) bool
	// due says that the items before it have ended, and spoiled that it had to wait for that and must start again.
	due, spoiled bool
	heldEvents   []event.Event

	answered bool
	reply    *value.Dict
	failure  error
	outcome  itemOutcome
}

// Reads implements templating.Monitor, for an item that is ahead of its turn.
func (item *seriesItem) Reads(name string, _ value.Value) {
	item.spoiled = item.spoiled || !item.due && item.register != "" && (name == item.register || name == "vars")
}

// ReadsVault implements templating.Monitor.
func (*seriesItem) ReadsVault() {}

// Permit implements templating.Monitor. What a lookup reaches may show what the items before have done.
func (item *seriesItem) Permit(templating.Reach) error {
	if item.due {
		return nil
	}
	item.spoiled = true
	return errNotItsTurn
}

// runSeries runs the next item, and as many of the following as can go with it.
func (l *loop) runSeries(ctx context.Context, yield func(itemOutcome) bool) {
	first := &seriesItem{due: true}
	var items []*seriesItem
	var calls []*protocol.Call
	for item := first; l.next+len(items) < len(l.items) && len(items) < maxSeries; item = new(seriesItem) {
		item.first, item.register = first, l.Task.Register
		stop := l.start(ctx, item, l.next+len(items))
		defer stop()
		call, paused := item.resume()
		if item.spoiled {
			break
		}
		if items = append(items, item); paused {
			calls = append(calls, call)
		} else if item == first || item.outcome.err != nil {
			break
		}
	}
	nextReply, stop := iter.Pull2(first.via.CallSeries(ctx, calls))
	defer stop()
	for _, item := range items {
		item.due = true
		for _, ev := range item.heldEvents {
			l.Emit(ev)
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
	job := *l.Job
	job.series, job.Emit = item, func(ev event.Event) {
		if item.due {
			l.Emit(ev)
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

// callInSeries stands in for the connection's Call.
func (e *execution) callInSeries(ctx context.Context, c *connection.Connection, request *module.Request) (*value.Dict, error) {
	item := e.series
	if item == item.first {
		item.via = c
	}
	if !item.answered && c.Far() && c.SharesAgent(item.first.via) && protocol.FitsSeries(request) && e.canFinish() && !item.spoiled {
		if call, err := protocol.NewCall(request); err == nil && item.awaitTurn(call) {
			return item.reply, item.failure
		}
	}
	if item.due {
		return c.Call(ctx, request)
	}
	item.spoiled = true
	return nil, errNotItsTurn
}

// canFinish tries what is evaluated after the call. An error there ends the loop, too late for the items behind.
func (e *execution) canFinish() bool {
	trial := e.Keywords
	trial.Value(playbook.Notify)
	trial.Bool(playbook.DelegateFacts, false)
	return trial.Err == nil
}
