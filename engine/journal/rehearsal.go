package journal

import (
	"context"
	"errors"

	"goplay/engine/internal/task"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/templating"
)

// rehearsal is the task.Interceptor that evaluates a task without running it, and answers as the host did.
type rehearsal struct {
	task.PassThrough
	answers []*task.Result
	item    int
}

var errOnlyRehearsed = errors.New("the task is only being evaluated")

// comesToTheSame reports whether the task, with its variables as they are now, would ask and conclude what it did.
func (j *job) comesToTheSame(ctx context.Context, executor task.Executor, kept *keptResult) bool {
	if kept.Inputs.Calls == "" {
		return false
	}
	trial := *j.Job
	trial.Scope = new(*j.Scope)
	trial.Emit, trial.Interceptor = func(event.Event) {}, &rehearsal{answers: kept.result.Each(), item: -1}
	return callsDigest(executor.Execute(ctx, &trial)) == kept.Inputs.Calls
}

// Monitor implements task.Interceptor.
func (r *rehearsal) Monitor(task.Purpose) templating.Monitor { return r }

// Reads implements templating.Monitor.
func (*rehearsal) Reads(_ string, raw value.Value) value.Value { return raw }

// Permit implements templating.Monitor.
func (*rehearsal) Permit(reach templating.Reach) error {
	if reach.Kind == templating.ReachEffect || reach.Kind == templating.ReachService {
		return errOnlyRehearsed
	}
	return nil
}

// Item implements task.Interceptor.
func (r *rehearsal) Item(ctx context.Context, _ *task.Execution, next func(context.Context) (*task.Result, error)) (*task.Result, error) {
	r.item++
	return next(ctx)
}

// Action implements task.Interceptor.
func (r *rehearsal) Action(_ context.Context, e *task.Execution, _ func(context.Context) (*value.Dict, error)) (*value.Dict, error) {
	if r.item >= len(r.answers) {
		return nil, &action.AbortError{Cause: errOnlyRehearsed}
	}

	if e.Traits().Stores == module.StoreInventory { // or it would be carried out
		return &value.Dict{}, nil
	}
	return r.answers[r.item].Data, nil
}

// Wait implements task.Interceptor.
func (*rehearsal) Wait(_ context.Context, wait task.Wait) error {
	if wait.Retry {
		return errOnlyRehearsed
	}
	return nil
}
