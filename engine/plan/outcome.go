package plan

import (
	"goplay/engine/internal/task"
	"goplay/internal/base/event"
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
	// Commands are those that were really run.
	Commands []string `json:"commands_run,omitempty"`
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
	return outcome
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
