package task

import (
	"cmp"
	"errors"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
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
	// Action is the qualified name of what ran.
	Action                          string
	Notify                          []string
	Delegate, DelegateAddress       string
	DelegateFacts, Cacheable        bool
	IgnoreErrors, IgnoreUnreachable bool
	NoLog, Diff                     bool
	AlwaysShow, NeverShow           bool
	Error                           error
	// Forecast is set only in a plan.
	Forecast *Forecast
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
	case r.Data.True("unreachable"):
		return event.Unreachable
	case r.failed():
		return event.Failed
	case r.Data.True("skipped") || r.AllSkipped:
		return event.Skipped
	}
	return event.OK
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
func (r *Result) Registered() *value.Dict {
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
	if r.NoLog && r.censorEachItem {
		items := value.NewList()
		for _, item := range r.Items {
			items.Items = append(items.Items, value.DictOf("censored", censored, "changed", item.Changed()))
		}
		data.Put("results", items)
	}
	return data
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

// failure is the result of a task that an error kept from running.
func (e *execution) failure(err error) *Result {
	data := value.DictOf("failed", true, "msg", value.Unsafe(err.Error()))
	if e.chainsErrors() {
		data.Set("msg", value.Unsafe("Task failed: "+err.Error())).Set("changed", false)
	}
	var raised interface{ Exception() string }
	if errors.As(err, &raised) && raised.Exception() != "" {
		data.Set("exception", value.Unsafe(raised.Exception()))
	}
	return &Result{Data: data, Error: err}
}

// failedWith adds an action's error to what it had returned so far.
func failedWith(data *value.Dict, err error) *value.Dict {
	var unreachable *action.UnreachableError
	if errors.As(err, &unreachable) {
		return value.DictOf("unreachable", true, "msg", value.Unsafe(err.Error()), "changed", false)
	}
	data = data.Copy()
	var detailed *module.Failure
	if errors.As(err, &detailed) {
		data.Update(detailed.Details)
	}
	return data.Set("failed", true).Set("msg", value.Unsafe(err.Error()))
}

// describe fills in what the strategy and the outputs need to know about how the task was set to run.
func (e *execution) describe(result *Result) {
	keywords := Keywords{Step: e.Step, Templar: e.Templar}
	result.IgnoreErrors = keywords.Bool(playbook.IgnoreErrors, false)
	result.IgnoreUnreachable = keywords.Bool(playbook.IgnoreUnreachable, false)
	keywords.Err = nil
	// A no_log that can't be evaluated was still meant to hide something.
	result.NoLog = result.NoLog || e.call.NoLog || keywords.Bool(playbook.NoLog, e.Settings.NoLog) || keywords.Err != nil
	result.Delegate, result.DelegateAddress, result.Diff = e.call.DelegateTo, e.delegateAddress, e.call.Diff || e.Settings.Diff
	if result.Delegate != "" && !e.Settings.Dialect.ShowsDelegate { // only where SSH went
		result.DelegateAddress = ""
		if c, err := e.connect(); err == nil && c.Endpoint().Kind == "ssh" {
			result.DelegateAddress = c.Endpoint().Address
		}
	}
	result.AlwaysShow, result.NeverShow = e.call.AlwaysShow, e.call.NeverShow
	if e.entry != nil {
		result.Action = e.entry.Name
	}
	if e.chainsErrors() && result.Data.True("failed") && !result.Data.Has("exception") {
		result.Data = result.Data.Copy().Set("exception", noTraceback)
	}
}

// fromHost makes a module's result safe to keep, and adds what Ansible's controller adds.
func (e *execution) fromHost(data *value.Dict) *value.Dict {
	for _, name := range data.Names() {
		if strings.HasPrefix(name, "_ansible_") || name == "add_host" || name == "add_group" {
			data.Delete(name)
		}
	}
	if results, has := data.Get("results"); has && value.TypeName(results) != "list" {
		data.Delete("results")
		data.Put("ansible_module_results", results)
		e.Emit(&event.Warning{Text: "Found internal 'results' key in module return, renamed to 'ansible_module_results'."})
	}
	for _, stream := range []string{"stdout", "stderr"} {
		if data.Has(stream) && !data.Has(stream+"_lines") {
			data.Set(stream+"_lines", value.SplitLines(data.Text(stream), false))
		}
	}
	return data
}
