package explain

import (
	"context"
	"fmt"
	"slices"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/strategy"
	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/engine/origin"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/templating"
)

// forecast is the mode that carries out what only sets variables or includes tasks, where that is certain. Every
// other task is taken to succeed, with a result that isn't known.
type forecast struct {
	strategy.NoHooks
	*Explainer
	next task.Executor
	// mayHaveFailed holds the hosts that may have left their block for its `rescue` by now.
	mayHaveFailed map[string]bool
}

// Prepare implements strategy.Hooks.
func (f *forecast) Prepare(j *task.Job) {
	loads := j.Task.Kind != playbook.Module || j.Task.Entry.Spec().Stores == module.StoreIncluded
	j.Interceptor = &job{Job: j, forecast: f, trial: &trial{Explainer: f.Explainer, scope: j.Scope, decides: true, findsFiles: loads}}
}

// Execute implements task.Executor.
func (f *forecast) Execute(ctx context.Context, j *task.Job) *task.Result {
	if !j.Standing.RescueAhead {
		delete(f.mayHaveFailed, j.Host.Name)
	}
	own := j.Interceptor.(*job)
	own.trial.reason = "" // its name has been evaluated
	result := f.next.Execute(ctx, j)
	if result.Status() == event.Failed { // between its items
		result = own.undecided(nil)
	}
	if own.trial.secret || result.NoLog || f.origins.HoldsEncrypted(j.Task) {
		f.origins.Mark(origin.Secret, origin.VariablesSet(j.Task, result)...)
	}
	return result
}

// MetaHolds implements strategy.Hooks. One that may end the host is taken not to.
func (f *forecast) MetaHolds(j *task.Job, evaluate func() (bool, error)) (bool, error) {
	holds, err := evaluate()
	if own := j.Interceptor.(*job); own.trial.why(err) != "" || err != nil {
		return false, nil
	}
	return holds, nil
}

// WithholdsMeta implements strategy.Hooks.
func (f *forecast) WithholdsMeta(meta strategy.Meta) bool {
	return meta.Harmless || meta.Job.Tentative != "" || f.mayHaveFailed[meta.Job.Host.Name]
}

// ExcusesInclude implements strategy.Hooks. An earlier task may write the file.
func (f *forecast) ExcusesInclude(jobs []*task.Job, _ bool, _ error) bool {
	for _, j := range jobs {
		f.gains.doubt(j.Host.Name, vars.SetFacts, stepName(j.Task))
	}
	return true
}

// Ask implements strategy.Hooks.
func (f *forecast) Ask(question strategy.Question, _ func() (strategy.Answer, error)) (strategy.Answer, error) {
	return strategy.Answer{Value: &value.Unknown{Message: "it depends on the prompt for " + question.Name}}, nil
}

func stepName(t *playbook.Task) string { return fmt.Sprintf("%s %s", t.Action, t.Pos) }

// job is the task.Interceptor of a forecast.
type job struct {
	task.PassThrough
	*task.Job
	forecast *forecast
	trial    *trial
}

// Monitor implements task.Interceptor.
func (j *job) Monitor(task.Purpose) templating.Monitor { return j.trial }

// Wait implements task.Interceptor.
func (j *job) Wait(_ context.Context, wait task.Wait) error {
	if wait.Retry {
		return errLookup
	}
	return nil
}

// canBeCarriedOut reports whether the task only includes others, or sets variables or groups.
func (j *job) canBeCarriedOut() bool {
	t := j.Task
	if t.Kind != playbook.Module {
		return true
	}
	stores := t.Entry.Spec().Stores
	offline := t.Entry != nil && t.Entry.Action != nil && t.Entry.Action.Offline && j.forecast.run.Catalog.IsNative(t.Entry)
	return offline && (stores == module.StoreVariables || stores == module.StoreIncluded || stores == module.StoreInventory)
}

// Item implements task.Interceptor.
func (j *job) Item(ctx context.Context, e *task.Execution, next func(context.Context) (*task.Result, error)) (*task.Result, error) {
	j.trial.scope = e.Variables()
	holds, condition, err := e.When()
	certain := err == nil && j.trial.why(err) == ""
	if certain && !holds {
		return e.Skipped(condition), nil
	}
	if !certain || !j.canBeCarriedOut() || j.Tentative != "" || j.forecast.mayHaveFailed[j.Host.Name] {
		return j.undecided(e), nil
	}
	result, err := next(ctx)
	if err != nil || j.trial.why(err) != "" || result.Status() == event.Failed {
		return j.undecided(e), nil
	}
	return result, nil
}

// NoItems implements task.Interceptor.
func (j *job) NoItems(e *task.Execution, err error) *task.Result {
	if err == nil && j.trial.why(err) == "" {
		return nil
	}
	e.AssumeItem(&value.Unknown{Message: "it depends on the items of " + stepName(j.Task)})
	result := j.undecided(e)
	result.LoopVars = e.LoopVars
	return result
}

// undecided is the result of a task that may or may not run, and give anything. Its item may be nil.
func (j *job) undecided(e *task.Execution) *task.Result {
	t, gains := j.Task, &j.forecast.gains
	unknown := &value.Unknown{Message: "it depends on " + stepName(t)}
	uncertain := &task.Uncertainty{NotRun: true, MayChange: !t.NeverChanges(), Register: unknown, Variables: &value.Dict{}, Facts: &value.Dict{}}
	result := &task.Result{Data: value.DictOf("changed", false), Uncertain: uncertain}
	if e != nil {
		result.Notify, e.Err = e.Notices(), nil
		e.Describe(result)
	}
	host := j.Host.Name
	if j.Standing.Batch != nil || t.Setting(playbook.DelegateFacts) != nil {
		host = everyHost
	}
	switch spec := t.Entry.Spec(); {
	case t.Kind != playbook.Module:
		j.includeAnyway(e, result)
		return result
	case spec.Stores == module.StoreVariables && (t.HasUnnamedArgs() || slices.ContainsFunc(t.Args.Names(), value.LooksLikeTemplate)):
		gains.doubt(host, vars.SetFacts, stepName(t))
	case spec.Stores == module.StoreVariables:
		uncertain.Variables = t.Args.Map(func(value.Value) value.Value { return unknown })
		uncertain.Variables.Delete("cacheable")
	case spec.Stores == module.StoreIncluded:
		gains.doubt(host, vars.IncludedVars, stepName(t))
	case spec.Stores == module.StoreInventory:
		gains.doubt(host, vars.Inventory, stepName(t))
	default:
		j.noteFacts(uncertain.Facts, unknown)
	}
	if j.Standing.RescueAhead && !result.IgnoreErrors {
		j.forecast.mayHaveFailed[j.Host.Name] = true
	}
	return result
}

func (j *job) noteFacts(facts *value.Dict, unknown *value.Unknown) {
	entry, gains := j.Task.Entry, &j.forecast.gains
	switch spec := entry.Spec(); {
	case entry == nil || !j.forecast.run.Catalog.IsNative(entry):
		gains.facts, gains.anyFacts = true, true
	case spec.GathersFacts || spec.ChangesFacts != nil:
		gains.facts = true
	case spec.Facts != nil:
		gains.facts = true
		for _, name := range spec.Facts(j.Task.Args.Value) {
			facts.Put(name, unknown)
		}
	}
}

// includeAnyway has the strategy walk through what may be included, if its name is certain.
func (j *job) includeAnyway(e *task.Execution, result *task.Result) {
	if e != nil {
		j.trial.reason = ""
		if included, err := e.IncludeResult(); err == nil && j.trial.why(err) == "" {
			result.Data = included.Data
			return
		}
	}
	j.forecast.gains.doubt(j.Host.Name, vars.SetFacts, stepName(j.Task))
}
