package plan

import (
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/origin"
	"goplay/internal/base/event"
	"goplay/internal/sdk/module"
)

// Status is what a task would do on a host.
type Status string

// The statuses, in rising order of how much they matter to a reader.
const (
	Skipped     Status = "skipped"
	OK          Status = "ok"
	Changed     Status = "changed"
	Ran         Status = "ran"
	WouldRun    Status = "would run"
	Undecided   Status = "undecided"
	Ignored     Status = "failure ignored"
	Failed      Status = "failed"
	Unreachable Status = "unreachable"
)

// Outcome is what one task would do on a host.
type Outcome struct {
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
	// AfterStop says that it is undecided only because the host's plan has ended.
	AfterStop bool `json:"-"`
	// Commands are those that were really run, and NotRun those that the run would start.
	Commands []string `json:"commands_run,omitempty"`
	NotRun   []string `json:"commands,omitempty"`
	// Assumes is what a decided outcome rests on. ByChance says that the run may find it otherwise with no change at all.
	Assumes  string `json:"assumes,omitempty"`
	ByChance bool   `json:"-"`
	// Unexplained says that its module would report a change, of which the overlay shows nothing.
	Unexplained bool `json:"-"`
}

// outcome sums up the job's items.
func (j *job) outcome(result *task.Result) Outcome {
	outcome := Outcome{Status: OK, Reason: j.failureReason(result)}
	var undecided *item
	wouldRun := false
	for _, item := range j.items {
		if undecided == nil && item.undecided != "" {
			undecided = item
		}
		wouldRun = wouldRun || item.wouldRun
		if item.ran != "" {
			outcome.Commands = append(outcome.Commands, item.ran)
		}
		if item.command != "" {
			outcome.NotRun = append(outcome.NotRun, item.command)
		}
	}
	switch status := result.Status(); {
	case status == event.Failed && result.IgnoreErrors || status == event.Unreachable && result.IgnoreUnreachable:
		outcome.Status = Ignored
	case status == event.Failed:
		outcome.Status = Failed
	case status == event.Unreachable:
		outcome.Status = Unreachable
	case undecided != nil:
		outcome.Status, outcome.Reason, outcome.AfterStop = Undecided, undecided.undecided, undecided.afterStop
	case wouldRun:
		outcome.Status = WouldRun
	case status == event.Skipped:
		outcome.Status = Skipped
	case outcome.Commands != nil:
		outcome.Status = Ran
	case result.Changed():
		outcome.Status = Changed
	}
	if undecided == nil && !wouldRun {
		outcome.Assumes = j.assumes()
		outcome.Unexplained = outcome.Status == Changed && slices.ContainsFunc(j.items, func(it *item) bool { return it.reportsChange && it.intents == nil })
		outcome.ByChance = j.has(origin.Chance) && outcome.Status != Changed && !isInert(j.Task)
	}
	return outcome
}

// isInert reports whether a task can neither change anything nor decide what else runs, but through its variables.
func isInert(t *playbook.Task) bool {
	if t.Kind != playbook.Module || t.Entry == nil || t.Entry.ModuleFile != "" || t.Setting(playbook.Notify) != nil {
		return false
	}
	spec := t.Entry.Spec()
	return spec.Reach == module.ReachNothing && spec.Stores != module.StoreInventory && !stopsHosts(t)
}

func stopsHosts(t *playbook.Task) bool {
	return t.Entry != nil && t.Entry.Action != nil && t.Entry.Action.StopsHosts
}

// failsForAll reports whether one host's failure in a task is everyone's.
func failsForAll(t *playbook.Task) bool {
	return t.Setting(playbook.RunOnce) != nil || t.Setting(playbook.AnyErrorsFatal) != nil
}

// step is what apply holds the job to.
func (j *job) step(outcome Outcome) *step {
	s := &step{
		stepKey: stepKey{j.Host.Name, j.Address.String()}, place: place(j.Task.Pos), name: j.Task.RawName(),
		status: outcome.Status,
	}
	var arguments []string
	for _, item := range j.items {
		s.open = s.open || item.undecided != "" || item.wouldRun || item.ran != ""
		s.mayDoMore = s.mayDoMore || item.mayDoMore
		s.intents = append(s.intents, item.intents...)
		if j.plan.ForSaving && (item.started && !item.simulated || item.undecided != "") && !isInert(j.Task) {
			arguments = append(arguments, j.fingerprintText(item))
		}
	}
	s.open = s.open || outcome.Status == Undecided
	s.arguments = strings.Join(arguments, "\n")
	return s
}

// failureReason gives the message of the first item that failed, or "".
func (j *job) failureReason(result *task.Result) string {
	for _, item := range result.Each() {
		switch status := item.Status(); {
		case status != event.Failed && status != event.Unreachable:
		case result.NoLog:
			return hiddenByNoLog
		case status == event.Failed && j.hidesMessages():
			return hiddenAsSecret
		case item.Data.True("msg"):
			return item.Data.Text("msg")
		}
	}
	return ""
}
