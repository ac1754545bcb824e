package journal

import (
	"cmp"
	"fmt"

	"goplay/engine/internal/task"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
)

// A `rescue` or an `always` that changed something after a failure may have undone what its block had done. So where
// that failure is tried again, the host goes on from the start of the block.

// undoing is a task that changed something in such a section.
type undoing struct {
	cleanup
	by *entry
}

// settleCleanups marks what has to run again. It needs the stops.
func (h *history) settleCleanups(byHost map[string][]*entry) {
	var found []*undoing
	for _, e := range h.ordered {
		if e.undone != nil && e.sitting < len(h.sittings) { // it has been taken into account, and not started since
			continue
		}
		for _, c := range e.Cleanups {
			if u := (&undoing{c, e}); h.judgeCleanup(u) {
				found = append(found, u)
			}
		}
	}
	for _, u := range found { // an outer block's come later, and have the last word
		h.restartAt(u.From)
		for _, e := range byHost[u.Host] {
			h.undo(e, u)
		}
		if u.by.Batch != nil { // it cleaned up for all, after what may have been done for all
			h.undoShared(u)
		}
	}
}

// judgeCleanup reports whether the failure that led into a section is tried again. It marks one that only may be.
func (h *history) judgeCleanup(u *undoing) (retried bool) {
	for _, stop := range h.stops {
		ledThere := (u.Shared || stop.Host == u.Host) && stop.undone == nil && stop.number < u.by.number
		if !ledThere || h.order.isBefore(stop.Step, u.From) || !h.order.isBefore(stop.Step, u.To) {
			continue
		}
		if stop.unfinished {
			return true
		}
		if stop.mendable && stop.Step != u.From {
			stop.halfUndone = cmp.Or(stop.halfUndone, u)
		}
	}
	return false
}

func (h *history) undoShared(u *undoing) {
	for step := range h.shared {
		if e := h.find(step, u.Host, []string{u.Host}); e != nil {
			h.undo(e, u)
		}
	}
}

// undo leaves an entry alone that lies outside the block, or after the task that cleaned up.
func (h *history) undo(e *entry, u *undoing) {
	if !h.order.isBefore(e.Step, u.From) && !h.order.isBefore(u.by.Step, e.Step) {
		e.undone, e.items, e.unanswered = u, nil, nil
	}
}

// mayHaveChanged doesn't believe a task that failed, or that has the last word on whether it changed.
func (j *job) mayHaveChanged(result *task.Result) bool {
	return result.Changed() || result.Status() != event.OK || j.unreported || j.Task.Options.Has("changed_when")
}

// keepEarlierChange is for a task that runs again and finds its work in place. Its handlers are still due, and the
// tasks that ask whether it changed have to get the same answer.
func (j *job) keepEarlierChange(result *task.Result) error {
	e := j.entry
	if e == nil || e.undone == nil || e.last == nil || e.last.Status != done || e.last.Recovering || e.last.isEmpty() {
		return nil
	}
	kept, err := j.restore(e.last)
	if err != nil || !kept.result.Changed() {
		return err
	}
	switch result.Status() {
	case event.Skipped:
		j.warnf("had made a change and is skipped now, so it notifies no handler")
	case event.OK:
		result.Data.Set("changed", true)
		if len(result.Items) == len(kept.result.Items) {
			for i, item := range result.Items {
				if kept.result.Items[i].Changed() && item.Status() == event.OK {
					item.Data.Set("changed", true)
				}
			}
		}
	}
	return nil
}

func (j *job) warnOfRestart(u *undoing) {
	j.Emit(&event.Warning{Text: fmt.Sprintf("The block whose first task is at %s runs again from its start on the hosts that it had failed on, "+
		"because its `rescue` or `always` may have undone its work.", u.Place)})
}

// refusalOfMending comes too late to start the block again, since its first tasks have been replayed.
func (j *job) refusalOfMending(u *undoing) error {
	return diag.Errorf(j.Task.Pos, "The task '%s' has changed and would run again, but '%s' in the `rescue` may have undone the tasks before it.",
		j.journal.titleOf(j.Task), u.by.Title).
		WithHint(fmt.Sprintf("Undo the change to go on with the `rescue`. Or add %s, and a --rerun for each task from %s on that has to be done again.",
			rerunFlag(j.Task), u.Place))
}
