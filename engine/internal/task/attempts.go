package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

// attempts runs a prepared item's action, and judges what it gives by changed_when, failed_when and `until`.
type attempts struct{ e *Execution }

// run goes on until `until` holds or the retries run out.
func (a attempts) run(ctx context.Context) (*Result, error) {
	e := a.e
	options := e.Task.Options
	until := options.Value("until")
	if until == false { // a condition that is never met, not a missing one
		until = value.NewList(until)
	}
	retries := 0
	if value.Truthy(until) || options.Has("retries") && e.Settings.Dialect.RetriesNeedNoUntil {
		retries = max(0, int(e.NumberOption(options, "retries", 3)))
	}
	delay := max(0, e.NumberOption(options, "delay", 5))
	if e.Err != nil {
		return nil, e.Err
	}
	for attempt := 1; ; attempt++ {
		result, err := a.once(ctx)
		if err != nil || result.Status() == event.Unreachable || e.Call.Unjudged {
			return result, err
		}
		if retries > 0 {
			result.Data.Put("attempts", attempt)
		}
		a.judge(result)
		if retries == 0 {
			return result, a.finish(result)
		}
		done, err := a.satisfied(until, result)
		if err != nil {
			return nil, err
		}
		if !done && attempt > retries {
			result.Data.Set("attempts", retries).Set("failed", true)
		}
		if done || attempt > retries {
			return result, a.finish(result)
		}
		e.Describe(result)
		result.Data.Put("retries", retries+1)
		e.Emit(&event.Retry{Outcome: result.Outcome(e.Job), Left: retries + 1 - attempt})
		pause := seconds(delay)
		if !e.isOffline() {
			pause += retryAllowance(attempt, retries)
		}
		if err := e.interceptor().Wait(ctx, Wait{For: pause, Retry: true}); err != nil {
			return nil, err
		}
	}
}

// satisfied evaluates `until`. Without one, any result that hasn't failed will do.
func (a attempts) satisfied(until value.Value, result *Result) (bool, error) {
	if !value.Truthy(until) {
		return !result.Data.True("failed"), nil
	}
	holds, condition, err := a.e.All(until)
	if err != nil {
		return false, a.e.wording().conditionError(condition, err)
	}
	return holds, nil
}

// once runs the action once, within the task's time limit.
func (a attempts) once(ctx context.Context) (*Result, error) {
	e := a.e
	limited := ctx
	timeout := e.Int(playbook.Timeout, e.Settings.TaskTimeout)
	if timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, time.Duration(timeout)*time.Second)
		defer cancel()
	}
	data, err := e.interceptor().Action(limited, e, e.invoker.invoke)
	abort, aborted := errors.AsType[*action.AbortError](err)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil && e.Settings.Dialect.ErrorsAreChained:
		data = value.DictOf("timedout", value.DictOf("period", timeout))
		err = fmt.Errorf("Task failed: Timed out after %d second(s).", timeout)
	case limited.Err() != nil:
		data = nil
		err = fmt.Errorf("The %s action failed to execute in the expected time frame (%d) and was terminated", e.Call.Name, timeout)
	case aborted:
		return nil, abort.Cause
	}
	return a.resultOf(data, err), nil
}

// resultOf completes what an action gave.
func (a attempts) resultOf(data *value.Dict, err error) *Result {
	e := a.e
	result := &Result{Data: data.Copy(), Error: e.Call.Blame}
	moduleErr := cmp.Or(module.TakeError(result.Data), e.invoker.takeModuleError())
	if err != nil {
		result.Data = failedWith(result.Data, err)
		if pos, hint := diag.Locate(err); pos.Known() || hint != "" {
			result.Error = &diag.Error{Pos: e.Task.Pos, Message: err.Error(), Cause: err}
		}
	}
	if !e.isOffline() {
		result.Data = value.MarkUnsafe(result.Data).(*value.Dict)
	}
	if result.Status() == event.Unreachable {
		return result
	}
	if result.Data.True("failed") {
		result.cause = cmp.Or(err, moduleErr)
		a.pointAtMisspelling(result)
	}
	if !result.Data.Has("failed") && !e.Call.Unjudged {
		rc, has := result.Data.Get("rc")
		result.Data.Put("failed", has && value.Str(rc) != "0")
	}
	if !result.Data.Has("changed") {
		result.Data.Put("changed", false)
	}
	return result
}

// failedWith adds an action's error to what it had returned so far.
func failedWith(data *value.Dict, err error) *value.Dict {
	if _, unreachable := errors.AsType[*action.UnreachableError](err); unreachable {
		return value.DictOf("unreachable", true, "msg", value.Unsafe(err.Error()), "changed", false)
	}
	if detailed, ok := errors.AsType[*module.Failure](err); ok {
		data.Update(detailed.Details)
	}
	return data.Set("failed", true).Set("msg", value.Unsafe(err.Error()))
}

// pointAtMisspelling places a module's complaint about a parameter in the user's file.
func (a attempts) pointAtMisspelling(result *Result) {
	e := a.e
	if e.Entry.Module == nil || diag.KindOf(result.cause) != diag.UnknownParameter {
		return
	}
	if param, hint := e.Entry.Module.Misspelt(e.Call.Args); param != "" {
		result.Error = diag.Errorf(e.Task.Args.KeyPos(param), "%s has no parameter '%s'", e.Call.Name, param).WithHint(hint)
	}
}

// judge applies changed_when and failed_when.
func (a attempts) judge(result *Result) {
	e := a.e
	a.remember(result)
	if result.Data.Has("skipped") {
		return
	}
	for _, key := range []string{"changed", "failed"} {
		conditions := e.Task.Options.Value(key + "_when")
		if len(value.Listed(conditions)) == 0 {
			continue
		}
		holds, condition, err := e.All(conditions)
		result.Data = result.Data.Copy()
		if err != nil {
			result.Error = e.wording().conditionFailed(condition, err)
			result.Data.Set("failed", true).Set(key+"_when_result", value.Unsafe(result.Error.Error()))
			return
		}
		result.Data.Put(key, holds)
		if key == "failed" {
			result.Data.Put("failed_when_result", holds)
		}
		a.remember(result)
	}
}

// remember shows a result, and the facts in it, to the task's own conditions and later items.
func (a attempts) remember(result *Result) {
	e := a.e
	task := e.Task
	if task.Loop == nil && task.Options.Len() == 0 {
		return
	}
	var variables, facts *value.Dict
	if returned := result.Data.Dict("ansible_facts"); returned != nil && !e.Bool(playbook.DelegateFacts, false) {
		switch e.Traits().Stores {
		case module.StoreVariables, module.StoreIncluded:
			variables = returned
		case module.StoreNothing:
		default:
			facts = returned
		}
	}
	if task.Register != "" {
		variables = variables.Copy().Set(task.Register, result.Data.Copy())
	}
	e.Define(variables, facts)
}

// finish evaluates what only matters after the action has run.
func (a attempts) finish(result *Result) error {
	e := a.e
	result.Notify = e.Notices()
	result.DelegateFacts = e.Bool(playbook.DelegateFacts, false)
	result.Cacheable, _ = value.AsBool(e.Call.Args.Value("cacheable"))
	if e.Traits().Stores == module.StoreFacts {
		for name := range result.Data.Dict("ansible_facts").Named() {
			if e.Scope.Restricted(name) {
				e.warn("Removed restricted key from module data: " + name)
			}
		}
	}
	return e.Err
}
