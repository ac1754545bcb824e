package task

import (
	"cmp"
	"errors"
	"slices"

	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

const censored = "the output has been hidden due to the fact that 'no_log: true' was specified for this result"

// noTraceback is the `exception` of a failed result, in the dialects where each has one. It is never shown.
const noTraceback = "(traceback unavailable)"

// Result is what a task, or one item of its loop, gave.
type Result struct {
	// Data is what `register` stores.
	Data *value.Dict
	// censorEachItem keeps a loop's `results` under no_log, with each one censored.
	censorEachItem bool
	// Items holds a loop's results, and LoopVars an item's variables.
	Items    []*Result
	LoopVars *value.Dict
	Label    value.Value
	// AllSkipped says that no item of the loop ran, which Data does not say in every dialect.
	AllSkipped bool
	// Action is the qualified name of what ran, and Args its arguments.
	Action                          string
	Args                            *value.Dict
	Notify                          []string
	Delegate, DelegateAddress       string
	DelegateFacts, Cacheable        bool
	IgnoreErrors, IgnoreUnreachable bool
	NoLog, Diff                     bool
	AlwaysShow, NeverShow           bool
	// Stores says what becomes of the facts in Data.
	Stores module.Storage
	// Error is a fault in the user's input, for outputs to point at. cause is any other error behind a failure.
	Error, cause error
	// Uncertain is nil unless a mode answered for the task without running it in full.
	Uncertain *Uncertainty
	// Replayed says that it is an earlier run's. Abort is for a mode to set, and ends the run in the result's place.
	Replayed bool
	Abort    error
	// RanOn names the host that ran a replayed task, where that was another one.
	RanOn string
}

// Uncertainty is what isn't known of a result. The strategy then walks through every step that may follow, and marks
// those that only may as tentative.
type Uncertainty struct {
	// Register, if set, is registered in place of the result.
	Register value.Value
	// Variables and Facts hold stand-ins for what the task may set.
	Variables, Facts *value.Dict
	// NotRun says that the task may fail or, if it is an include, that it may include nothing.
	NotRun bool
	// MayChange says that it may notify its handlers.
	MayChange bool
}

// Cause returns the error behind a failed result, with its kind, or nil.
func (r *Result) Cause() error { return cmp.Or(r.Error, r.cause) }

// standIn returns what is registered in place of the result, or nil.
func (r *Result) standIn() value.Value {
	for _, item := range r.Each() {
		if item.Uncertain != nil && item.Uncertain.Register != nil {
			return item.Uncertain.Register
		}
	}
	return nil
}

// Each returns a loop's results, or else the result itself.
func (r *Result) Each() []*Result {
	if r.Items != nil {
		return r.Items
	}
	return []*Result{r}
}

// Status says how the task ended.
func (r *Result) Status() event.Status {
	switch {
	case r.unreachable():
		return event.Unreachable
	case r.failed():
		return event.Failed
	case r.Data.True("skipped") || r.AllSkipped:
		return event.Skipped
	}
	return event.OK
}

func (r *Result) unreachable() bool {
	return r.Data.True("unreachable") || slices.ContainsFunc(r.Items, (*Result).unreachable)
}

// failed lets failed_when have the last word, even over retries that ran out.
func (r *Result) failed() bool {
	judged := false
	for _, item := range r.Each() {
		if item.Data.True("failed_when_result") {
			return true
		}
		judged = judged || item.Data.Has("failed_when_result")
	}
	return !judged && r.Data.True("failed")
}

// Changed reports whether the task changed anything.
func (r *Result) Changed() bool { return r.Data.True("changed") }

// Registered is the result as a variable holds it.
func (r *Result) Registered() value.Value {
	if standIn := r.standIn(); standIn != nil {
		return standIn
	}
	if !r.Data.Has("invocation") {
		return r.Data
	}
	data := r.Data.Copy()
	data.Delete("invocation")
	return data
}

// Outcome is the result as outputs may see it. This is the one place that applies no_log.
func (r *Result) Outcome(job *Job) event.Outcome {
	outcome := event.Outcome{
		Task: job.Event, Module: cmp.Or(r.Action, job.Event.Module), Host: job.Host.Name, DelegatedTo: r.Delegate, DelegatedAddress: r.DelegateAddress,
		Status: r.Status(), Changed: r.Changed(), Data: r.visible(),
	}
	if !r.NoLog {
		outcome.AlwaysShow, outcome.NeverShow, outcome.Error = r.AlwaysShow, r.NeverShow, r.Error
		outcome.Args = r.Args
	}
	return outcome
}

func (r *Result) visible() *value.Dict {
	data := value.NewDict(r.Data.Len())
	if r.NoLog {
		data.Put("censored", censored)
	}
	for name, v := range r.Data.Named() {
		harmless := name == "changed" || name == "attempts" || name == "retries"
		if name != "failed" && name != "skipped" && (name != "exception" || v != noTraceback) && (harmless || !r.NoLog) {
			data.Put(name, v)
		}
	}
	if lack := r.lack(); lack != nil {
		data.Put("msg", lack.Error())
	}
	if r.NoLog && r.censorEachItem {
		items := value.NewList()
		for _, item := range r.Items {
			items.Items = append(items.Items, value.DictOf("censored", censored, "changed", item.Changed()))
		}
		data.Put("results", items)
	}
	return data
}

// lack returns what goplay can't run here, if no_log would hide that as the cause. It holds none of the task's values.
func (r *Result) lack() (innermost error) {
	if !r.NoLog {
		return nil
	}
	for err := r.Cause(); diag.KindOf(err) == diag.Unavailable; err = errors.Unwrap(err) {
		innermost = err
	}
	return innermost
}

// Diffs returns the event that shows the result's changes, or nil.
func (r *Result) Diffs(job *Job) *event.Diff {
	if !r.Diff || r.NoLog || !r.Changed() || r.Status() != event.OK && r.LoopVars == nil {
		return nil
	}
	var diffs []*value.Dict
	for _, item := range value.Listed(r.Data.Value("diff")) {
		if diff, ok := item.(*value.Dict); ok && diff.Len() > 0 {
			diffs = append(diffs, diff)
		}
	}
	if diffs == nil {
		return nil
	}
	return &event.Diff{Task: job.Event, Host: job.Host.Name, Diffs: diffs}
}
