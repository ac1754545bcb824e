package journal

import (
	"context"
	"slices"

	"goplay/engine/internal/catalog"
	"goplay/engine/internal/playbook"
	"goplay/engine/internal/strategy"
	"goplay/engine/internal/task"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

// job is the task.Interceptor that records one task on one host.
type job struct {
	task.PassThrough
	*task.Job
	journal *Journal

	step     step
	cleanups []cleanup
	// entry is what earlier sittings know of it, or nil.
	entry *entry
	// again says that it had been done, and runs all the same.
	again bool
	watch

	// item is the key of the item under way, and started says that this has been recorded as started.
	item    string
	started bool
	items   itemKeys
	// touched says that an item has gone to the host.
	touched bool
	// acted says that a module has run which can change things, and unreported that it may not say when it does.
	acted, unreported bool
	// assumed says that an item was only taken for done, and incomplete that one was replayed without all its values.
	assumed, incomplete bool
}

// locate finds the job in the journal.
func (j *job) locate() (err error) {
	if j.step, err = j.journal.paths.of(j.Job); err != nil {
		return j.journal.fail(err)
	}
	if j.cleanups, err = j.journal.paths.cleanupsOf(j.Job); err != nil {
		return j.journal.fail(err)
	}
	j.entry = j.journal.past.find(j.step.path, j.Host.Name, j.batch())
	return nil
}

func (j *job) batch() []string {
	if j.Standing.Batch == nil {
		return nil
	}
	return strategy.HostNames(j.Standing.Batch)
}

func (j *job) subject(item string) subject {
	s := subject{Step: j.step.path, Host: j.Host.Name, Item: item, Batch: j.batch(), Title: j.journal.titleOf(j.Task)}
	if j.entry != nil {
		s.Host = j.entry.Host
	}
	if j.acted {
		s.Cleanups = j.cleanups
	}
	return s
}

// isOffline reports whether a module only works on the controller's state.
func (j *job) isOffline(entry *catalog.Entry) bool {
	return entry != nil && entry.Action != nil && entry.Action.Offline && j.journal.run.Catalog.IsNative(entry)
}

// Action implements task.Interceptor.
func (j *job) Action(ctx context.Context, e *task.Execution, next func(context.Context) (*value.Dict, error)) (*value.Dict, error) {
	if !j.started && !j.isOffline(e.Entry) {
		onlyReads := e.Catalog.IsNative(e.Entry) && e.Traits().Reach == module.ReachNothing
		j.acted = j.acted || !onlyReads
		j.unreported = j.unreported || e.Traits().Request != nil
		if err := j.journal.write(&record{Started: &start{subject: j.subject(j.item), Place: placeOf(j.Task), OnlyReads: onlyReads}}); err != nil {
			return nil, &action.AbortError{Cause: err}
		}
		j.started, j.touched = true, true
	}
	j.noteAction(e)
	j.acting.Store(true)
	defer j.acting.Store(false)
	data, err := next(context.WithValue(ctx, jobKey{}, j))
	// The action may have made a failed result of it, which failed_when could excuse.
	if missing := j.missing.Load(); missing != nil && (err != nil || data.True("failed")) {
		return nil, &action.AbortError{Cause: missing}
	}
	return data, err
}

// finish records a result that was not replayed.
func (j *job) finish(result *task.Result) error {
	missing := j.missing.Load()
	if missing != nil && result.Status() == event.Failed {
		return j.failForMissing(result, missing)
	}
	if err := j.keepEarlierChange(result); err != nil {
		return err
	}
	o := j.outcome("", result)
	if !j.mayHaveChanged(result) {
		o.Cleanups = nil
	}
	if j.incomplete || j.assumed {
		j.standInForLoop(result)
	}
	j.passOn(o, result)
	return j.record(o, details{Inputs: j.inputs(result, o.Secret)}, result)
}

// failForMissing lets nothing excuse a task that needs what the journal has not kept: the playbook is not at fault.
func (j *job) failForMissing(result *task.Result, missing *value.Unknown) error {
	err := diag.Errorf(j.Task.Pos, "%w", missing)
	if j.Standing.RescueAhead {
		return err
	}
	result.IgnoreErrors = false
	if result.NoLog {
		j.Emit(&event.Fault{Error: err})
	}
	if j.again { // what the journal holds of it stays true
		return nil
	}
	return j.recordFailure()
}

func (j *job) outcome(item string, result *task.Result) *outcome {
	o := &outcome{
		subject: j.subject(item), Status: j.statusOf(result), Digest: j.step.digest, Advanced: j.touched && !j.again,
		Recovering: j.Standing.Recovering, Secret: j.isSecret(result), sitting: j.journal.sitting,
	}
	if o.Host != j.Host.Name {
		o.By = j.Host.Name
	}
	if cause := j.Standing.Rescuing; cause != nil && o.Status != done && o.Status != skipped {
		o.Rescuing, o.PassesOn = j.journal.news.failureAt(j.Host.Name, cause), j.passesFailureOn()
	}
	return o
}

func (j *job) statusOf(result *task.Result) status {
	switch ending := result.Status(); {
	case ending == event.Skipped:
		return skipped
	case ending == event.OK, ending == event.Failed && result.IgnoreErrors, ending == event.Unreachable && result.IgnoreUnreachable:
		return done
	case ending == event.Failed && j.Standing.RescueAhead:
		return rescued
	}
	return failed
}

// passesFailureOn reports whether the task is a `fail` or the like that nothing but the failure before it decides.
func (j *job) passesFailureOn() bool {
	t := j.Task
	if t.Entry == nil || t.Entry.Action == nil || !t.Entry.Action.StopsHosts {
		return false
	}
	if t.Entry.Action.ConditionParam == "" && !t.Data.Has("when") {
		return true
	}
	return !j.reachedOut.Load() && slices.ContainsFunc(j.journal.news.failureVariables(j.Host.Name), j.hasRead)
}

func (j *job) record(o *outcome, d details, result *task.Result) (err error) {
	d.Result = j.store(result, o)
	if o.body, err = j.journal.sealer.pack(d, o.Step, o.Host, o.Item); err != nil {
		return j.journal.fail(err)
	}
	return j.journal.write(&record{Outcome: o})
}

// recordFailure is for one that leaves nothing to replay.
func (j *job) recordFailure() error {
	o := j.outcome("", &task.Result{Data: value.DictOf("failed", true)})
	j.journal.news.note(j, o, nil)
	return j.journal.write(&record{Outcome: o})
}

func (j *job) replay(kept *keptResult) (*task.Result, error) {
	if kept.ranOn() != j.Host.Name {
		kept.result.RanOn = kept.ranOn()
	}
	j.passOn(kept.outcome, kept.result)
	return kept.result, j.journal.run.Replay(j.Job, kept.result)
}

// passOn tells the jobs that follow what they have to know of this one.
func (j *job) passOn(o *outcome, result *task.Result) {
	if j.Task.Kind == playbook.IncludeTasks || j.Task.Kind == playbook.IncludeRole {
		j.journal.paths.addIncluded(j.Job, j.step, result, o.Secret)
	}
	j.markSecrets(o, result)
	j.journal.news.note(j, o, result)
}
