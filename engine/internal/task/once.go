package task

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/vars"
	"goplay/internal/base/clock"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/templating"
)

// The actions whose `ansible_facts` are the user's own variables.
const (
	SetFact     = "ansible.builtin.set_fact"
	IncludeVars = "ansible.builtin.include_vars"
	Debug       = "ansible.builtin.debug"
)

// runOnce runs the task for one item, or for none. An error means that the playbook is at fault, and ends a loop.
func (e *execution) runOnce(ctx context.Context) (*Result, error) {
	if e.Plan != nil {
		return e.planOnce(ctx)
	}
	return e.carryOut(ctx)
}

func (e *execution) carryOut(ctx context.Context) (*Result, error) {
	var undelegated error // counts only if the task is to run
	if e.Task.Kind == playbook.Module {
		if undelegated = e.delegate(); errors.Is(undelegated, errEmptyDelegate) {
			return nil, undelegated
		}
	}
	holds, condition, err := e.When()
	if err != nil {
		return nil, e.conditionError(condition, err)
	}
	var result *Result
	switch {
	case !holds:
		result, e.call.DelegateTo, e.target = e.skipped(condition), "", nil
	case undelegated != nil:
		err = undelegated
	case e.Task.Kind != playbook.Module:
		result, err = e.includeResult()
	default:
		if err = e.prepare(); err == nil {
			result, err = e.attempts(ctx)
		} else if templating.IsArithmetic(err) { // this fails one item, and the loop goes on
			result, err = e.failure(err), nil
		}
	}
	if err == nil {
		e.describe(result)
	}
	return result, err
}

func (e *execution) skipped(condition value.Value) *Result {
	data := value.DictOf("changed", false, "skipped", true, "skip_reason", "Conditional result was False")
	if e.Settings.Dialect.SkipNamesCondition {
		data.Put("false_condition", value.Plain(condition))
	}
	return &Result{Data: data}
}

// includeResult says what to include. The strategy does the rest.
func (e *execution) includeResult() (*Result, error) {
	args, err := e.Templar.Resolve(e.Task.Args)
	if err != nil {
		return nil, e.argumentError(err)
	}
	options := withoutOmitted(args).(*value.Dict).Copy()
	data := &value.Dict{}
	if file, isFile := options.Delete("_raw_params"); isFile {
		data.Put("include", file)
	}
	data.Put("include_args", options)
	if e.loopVars == nil {
		data.Put("changed", false)
	}
	return &Result{Data: data}, nil
}

// attempts runs the action until `until` holds or the retries run out.
func (e *execution) attempts(ctx context.Context) (*Result, error) {
	options := e.Task.Options
	until := options.Value("until")
	if until == false { // a condition that is never met, not a missing one
		until = value.NewList(until)
	}
	retries := 0
	if value.Truthy(until) || options.Has("retries") && e.Settings.Dialect.RetriesNeedNoUntil {
		retries = max(0, int(e.NumberOption(options, "retries", 3)))
	}
	delay := e.NumberOption(options, "delay", 5)
	if e.Err != nil {
		return nil, e.Err
	}
	for attempt := 1; ; attempt++ {
		result, err := e.attempt(ctx)
		if err != nil || result.Status() == event.Unreachable {
			return result, err
		}
		if retries > 0 {
			result.Data.Put("attempts", attempt)
		}
		e.judge(result)
		if retries == 0 {
			return result, e.finish(result)
		}
		done, condition := !result.Data.True("failed"), value.Value(nil)
		if value.Truthy(until) {
			if done, condition, err = e.All(until); err != nil {
				return nil, e.conditionError(condition, err)
			}
		}
		if !done && e.Plan != nil {
			return nil, e.giveUp("it would wait for its `until`")
		}
		if !done && attempt > retries {
			result.Data.Set("attempts", retries).Set("failed", true)
		}
		if done || attempt > retries {
			return result, e.finish(result)
		}
		e.describe(result)
		result.Data.Put("retries", retries+1)
		e.Emit(&event.Retry{Outcome: result.Outcome(e.Job), Left: retries + 1 - attempt})
		if err := sleep(ctx, max(delay, 0)); err != nil {
			return nil, err
		}
	}
}

// attempt runs the action once, within the task's time limit.
func (e *execution) attempt(ctx context.Context) (*Result, error) {
	limited, timeout := ctx, e.Int(playbook.Timeout, e.Settings.TaskTimeout)
	if timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, time.Duration(timeout)*time.Second)
		defer cancel()
	}
	data, err := e.invoke(limited)
	var abort *action.AbortError
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil && e.chainsErrors():
		data = value.DictOf("timedout", value.DictOf("period", timeout))
		err = fmt.Errorf("Task failed: Timed out after %d second(s).", timeout) //nolint:staticcheck // Ansible's wording
	case limited.Err() != nil:
		data, err = nil, fmt.Errorf("The %s action failed to execute in the expected time frame (%d) and was terminated", e.call.Name, timeout) //nolint:staticcheck // Ansible's wording
	case e.forecast.WouldRun || e.forecast.Undecided != "":
		return nil, errUndecided
	case errors.As(err, &abort):
		return nil, abort.Cause
	}
	result := &Result{Data: data.Copy(), Error: e.call.Blame}
	if err != nil {
		result.Data = failedWith(data, err)
		if pos, hint := diag.Locate(err); pos.Known() || hint != "" {
			result.Error = &diag.Error{Pos: e.Task.Pos, Message: err.Error(), Cause: err}
		}
	}
	if e.entry.Action == nil || !e.entry.Action.Offline {
		result.Data = value.MarkUnsafe(result.Data).(*value.Dict)
	}
	if result.Status() == event.Unreachable {
		return result, nil
	}
	e.pointAtMisspelling(result)
	if !result.Data.Has("failed") {
		rc, has := result.Data.Get("rc")
		result.Data.Put("failed", has && value.Str(rc) != "0")
	}
	if !result.Data.Has("changed") {
		result.Data.Put("changed", false)
	}
	return result, nil
}

// judge applies changed_when and failed_when.
func (e *execution) judge(result *Result) {
	e.remember(result)
	if result.Data.Has("skipped") {
		return
	}
	for _, key := range []string{"changed", "failed"} {
		conditions := e.Task.Options.Value(key + "_when")
		if len(value.Listed(conditions)) == 0 {
			continue
		}
		holds, condition, err := e.All(conditions)
		data := result.Data.Copy()
		if result.Data = data; err != nil {
			result.Error = e.conditionFailed(condition, err)
			data.Set("failed", true).Set(key+"_when_result", value.Unsafe(result.Error.Error()))
			return
		}
		if data.Put(key, holds); key == "failed" {
			data.Put("failed_when_result", holds)
		}
		e.remember(result)
	}
}

// remember shows a result, and the facts in it, to the task's own conditions and later items.
func (e *execution) remember(result *Result) {
	task := e.Task
	if task.Loop == nil && task.Options.Len() == 0 {
		return
	}
	scope := e.scope
	if facts := result.Data.Dict("ansible_facts"); facts != nil && !e.Bool(playbook.DelegateFacts, false) {
		switch e.entry.Name {
		case SetFact, IncludeVars:
			scope = scope.With(facts)
		case Debug:
		default:
			scope = scope.WithFacts(facts)
		}
	}
	if task.Register != "" {
		scope = scope.With(value.DictOf(task.Register, result.Data.Copy()))
	}
	if scope != e.scope {
		e.bind(scope)
	}
}

// finish evaluates what only matters after the action has run.
func (e *execution) finish(result *Result) error {
	result.Notify = value.Strings(flattened(e.Value(playbook.Notify)))
	result.DelegateFacts = e.Bool(playbook.DelegateFacts, false)
	result.Cacheable, _ = value.AsBool(e.call.Args.Value("cacheable"))
	if e.entry.Name != SetFact && e.entry.Name != IncludeVars && e.entry.Name != Debug {
		for name := range result.Data.Dict("ansible_facts").Named() {
			if vars.Restricted(name) {
				e.Emit(&event.Warning{Text: "Removed restricted key from module data: " + name})
			}
		}
	}
	return e.Err
}

// pointAtMisspelling places a module's complaint about a parameter in the user's file.
func (e *execution) pointAtMisspelling(result *Result) {
	message := result.Data.Text("msg")
	if e.entry.Module == nil || !result.Data.True("failed") || !strings.HasPrefix(message, "Unsupported parameters") {
		return
	}
	if param, hint := e.entry.Module.Misspelt(e.call.Args); param != "" {
		result.Error = diag.Errorf(e.Job.Task.Args.KeyPos(param), "%s has no parameter '%s'", e.call.Name, param).WithHint(hint)
	}
}

func flattened(v value.Value) value.Value {
	flat := value.NewList()
	for _, item := range value.Listed(v) {
		flat.Items = append(flat.Items, value.Listed(item)...)
	}
	return flat
}

func sleep(ctx context.Context, seconds float64) error {
	return clock.Sleep(ctx, time.Duration(seconds*float64(time.Second)))
}
