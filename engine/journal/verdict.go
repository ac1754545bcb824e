package journal

import (
	"cmp"
	"fmt"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/event"
	"goplay/internal/sdk/module"
)

// verdict returns what is to be replayed, or nil if the job has to run. confirm is asked, when only variables have
// changed, whether the task comes to the same all the same.
func (j *job) verdict(confirm func(*keptResult) bool) (*keptResult, error) {
	e := j.entry
	if j.journal.news.isRepeat(j) { // the debugger's
		j.entry = nil
		return nil, nil
	}
	asked := j.journal.rerunsTask(j.Task, j.Event.Name)
	switch {
	case e == nil:
		return nil, nil
	case e.undone != nil:
		j.warnOfRestart(e.undone)
		return nil, nil
	case asked:
		j.again = !e.unfinished
		j.entry = &entry{subject: e.subject} // so that its items run too
		return nil, nil
	case e.unfinished || e.isInterrupted() || e.last.isEmpty() || j.isOvertaken(e.last):
		return nil, nil
	}
	kept, err := j.restore(e.last)
	if err != nil {
		return nil, err
	}
	holds, err := j.stillHolds(kept, confirm)
	if !holds && err == nil && e.halfUndone != nil {
		return nil, j.refusalOfMending(e.halfUndone)
	}
	if !holds {
		j.again = !e.mendable
		return nil, err
	}
	return kept, nil
}

// isOvertaken reports whether a step that cleaned up after a failure has to do so again, after work that came since.
func (j *job) isOvertaken(o *outcome) bool {
	return o.Recovering && j.journal.news.advancedAfter(j.Host.Name, o.sitting)
}

func (j *job) stillHolds(kept *keptResult, confirm func(*keptResult) bool) (bool, error) {
	firm := !kept.pastFailure
	if kept.Digest != j.step.digest {
		if firm {
			return false, j.journal.refusal(j.Task, "has been edited since the journal's run")
		}
		return j.holdsDespite(kept, "has been edited"), nil
	}
	switch {
	case kept.steersWithSecret():
		return false, nil
	case kept.Status == skipped && kept.ranOn() != j.Host.Name: // its condition may be about the first host
		return false, nil
	case j.Task.Handler && j.journal.news.notifiedAfter(j, kept.sitting):
		return false, nil
	}
	change := j.changeOfInputs(kept, firm)
	switch {
	case change == nil || !change.opaque && confirm(kept):
		return true, nil
	case j.isHarmlessToRepeat(change):
		return false, nil
	case change.byRun:
		j.warnf("runs again on the hosts where it had passed, because %s has changed since", change.what)
		return false, nil
	case firm:
		return false, j.journal.refusal(j.Task, "depends on "+change.what+", which has changed since the journal's run")
	}
	return j.holdsDespite(kept, "depends on "+change.what+", which has changed"), nil
}

// holdsDespite decides for a task at or after a failed one, which the user may change. What has been done stays done.
func (j *job) holdsDespite(kept *keptResult, change string) bool {
	if j.entry.mendable || kept.Status == skipped || j.Task.Kind != playbook.Module || kept.steersWithSecret() {
		return false
	}
	j.warnf("%s. The hosts that had passed it keep their results, and %s would run it there again", change, rerunFlag(j.Task))
	return true
}

// isHarmlessToRepeat reports whether the task only checks, shows or loads something. The tasks that depend on that are
// judged in their turn.
func (j *job) isHarmlessToRepeat(change *change) bool {
	t := j.Task
	switch {
	case t.Kind == playbook.Meta:
		return change.byRun
	case t.Kind != playbook.Module:
		return change.byRun || j.journal.past.enclosing[j.step.path]
	case !j.isOffline(t.Entry):
		return false
	}
	stores := t.Entry.Spec().Stores
	return t.Entry.Action.StopsHosts || stores == module.StoreNothing || stores == module.StoreIncluded
}

// warnf goes on from "The task NAME". Outputs show a text once, however many hosts give it.
func (j *job) warnf(format string, args ...any) {
	j.Emit(&event.Warning{Text: fmt.Sprintf("The task '%s' (%s) %s.", j.journal.titleOf(j.Task), placeOf(j.Task), fmt.Sprintf(format, args...))})
}

func (o *outcome) ranOn() string { return cmp.Or(o.By, o.Host) }
