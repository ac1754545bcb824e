package plan

import (
	"context"
	"sync"
	"sync/atomic"

	"goplay/engine/internal/strategy"
	"goplay/engine/internal/task"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/internal/sdk/overlay"
	"goplay/templating"
)

// Guard holds a real run to a finished Plan. Before a job that was planned with certainty acts, each of its modules is
// previewed against the host as it is by then. The job fails if that shows a change which the plan doesn't have. It
// may do less.
type Guard struct {
	strategy.NoHooks
	plan    *Plan
	allowed allowance

	mutex sync.Mutex
	// derailed holds the hosts on which a task has failed against the plan. Their `rescue` was never planned.
	derailed map[string]bool
	refusals int
	// open holds the jobs that were left open and have changed something.
	open   []*Task
	byTask map[taskKey]*Task
}

// Guard returns the Guard of a plan that has ended.
func (p *Plan) Guard() *Guard {
	return &Guard{plan: p, allowed: allowanceOf(p.steps), derailed: map[string]bool{}, byTask: map[taskKey]*Task{}}
}

// Attach implements engine.Mode.
func (g *Guard) Attach(run *strategy.Run, _ *templating.Options) { run.Hooks = g }

// Prepare implements strategy.Hooks.
func (g *Guard) Prepare(j *task.Job) {
	planned := g.plan.steps[stepKey{j.Host.Name, j.Address.String()}]
	if planned != nil && planned.place != place(j.Task.Pos) { // an include has brought another file
		planned = nil
	}
	if planned != nil && planned.open || planned == nil && g.mayBeUnplanned(j) {
		return
	}
	j.Interceptor = &guardedJob{guard: g, planned: planned}
}

// mayBeUnplanned reports whether the plan had no way to know of a job.
func (g *Guard) mayBeUnplanned(j *task.Job) bool {
	for outer := j.Address.Parent; outer != nil; outer = outer.Parent {
		if include := g.plan.steps[stepKey{j.Host.Name, outer.String()}]; include != nil && include.open {
			return true
		}
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.plan.stoppedAt(j.Host.Name) != "" || g.derailed[j.Host.Name] || g.derailed[Everyone]
}

// Finished implements strategy.Hooks.
func (g *Guard) Finished(j *task.Job, result *task.Result, _ bool) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	guarded, isGuarded := j.Interceptor.(*guardedJob)
	switch {
	case isGuarded && guarded.refused.Load():
		g.refusals++
	case result.Status() == event.Failed && !result.IgnoreErrors:
		g.derailed[j.Host.Name] = true
		if failsForAll(j.Task) {
			g.derailed[Everyone] = true
		}
	}
	if isGuarded || !result.Changed() || isInert(j.Task) {
		return
	}
	key := taskKey{j.Address.String(), place(j.Task.Pos), j.Event.Name}
	if g.byTask[key] == nil {
		g.byTask[key] = &Task{Address: key.address, Name: key.name, Place: key.place, Hosts: map[string]Outcome{}}
		g.open = append(g.open, g.byTask[key])
	}
	g.byTask[key].Hosts[j.Host.Name] = Outcome{Status: Changed}
}

// Result returns the commands and the undecided tasks that have changed something, and counts the jobs that were refused.
func (g *Guard) Result() (changed []*Task, refusals int) { return g.open, g.refusals }

// guardedJob is the task.Interceptor of a job that is held to the plan.
type guardedJob struct {
	task.PassThrough
	guard *Guard
	// planned is nil for a job that the plan didn't come to, and that may therefore change nothing.
	planned *step
	refused atomic.Bool
}

// refuse makes an error that neither failed_when nor `until` can turn into a success.
func (g *guardedJob) refuse(e *task.Execution, what string) error {
	g.refused.Store(true)
	return &action.AbortError{Cause: diag.Errorf(e.Task.Pos, "This task was stopped before it acted, since the plan doesn't have what it would do now: %s.", what).
		WithHint("Something has changed since the run began. Make a new plan.")}
}

func (g *guardedJob) check(e *task.Execution, intents []intent) error {
	mayDoMore := g.planned != nil && g.planned.mayDoMore
	address, place := e.Address.String(), place(e.Task.Pos)
	for _, actual := range intents {
		if !g.guard.allowed.has(address, place, actual) && (!mayDoMore || actual.after == removed) {
			return g.refuse(e, actual.label)
		}
	}
	return nil
}

// Action implements task.Interceptor.
func (g *guardedJob) Action(ctx context.Context, e *task.Execution, next func(context.Context) (*value.Dict, error)) (*value.Dict, error) {
	traits := e.Traits()
	ownAction := e.Entry.Action != nil
	switch {
	case e.Call.Check || e.Catalog.IsNative(e.Entry) && traits.Reach == module.ReachNothing:
	case e.Catalog.ActionFile(e.Entry) != "", e.Call.Async > 0, ownAction && (traits.Preview == module.PreviewNever || traits.Preview == module.PreviewCommand):
		return nil, g.refuse(e, "run "+e.Call.Name)
	case traits.Preview == module.PreviewDryRun:
		trial := newDryRun(author{}, nil)
		if _, err := trial.run(ctx, &e.Call, next); err != nil {
			return nil, err
		}
		if err := g.check(e, trial.intents); err != nil {
			return nil, err
		}
	}
	return next(ctx)
}

// Module implements task.Interceptor.
func (g *guardedJob) Module(ctx context.Context, e *task.Execution, call *task.ModuleCall) (*value.Dict, error) {
	var err error
	switch {
	case call.ThroughAnsible != nil:
		if !e.Call.Check && e.Traits().Reach != module.ReachNothing {
			err = g.refuse(e, "run "+e.Call.Name+" through Ansible's own connection")
		}
	case call.Request.Check || call.Native != nil && call.Native.Reach == module.ReachNothing:
	case call.Native == nil:
		err = g.checkPython(ctx, e, call)
	case call.Native.Preview == module.PreviewNever:
		err = g.refuse(e, "run "+e.Call.Name)
	default:
		err = g.checkNative(ctx, e, call)
	}
	if err != nil {
		return nil, err
	}
	return call.Send(ctx)
}

func (g *guardedJob) checkPython(ctx context.Context, e *task.Execution, call *task.ModuleCall) error {
	if g.planned != nil && len(g.planned.intents) > 0 { // the plan says no more than that it changes something
		return nil
	}
	if !g.guard.plan.checkModes.has(call.File) {
		return g.refuse(e, "run "+e.Call.Name)
	}
	data, err := askCheckMode(ctx, call)
	if err == nil && (data.True("changed") || data.True("skipped") || data.True("failed")) {
		return g.refuse(e, "change something with "+e.Call.Name)
	}
	return err
}

func (g *guardedJob) checkNative(ctx context.Context, e *task.Execution, call *task.ModuleCall) error {
	connection, err := call.Connect()
	if err != nil {
		return err
	}
	by := author{machine: machineKey(connection.Endpoint()), ofAccounts: call.Native.Preview == module.PreviewAccount}
	answer, err := newMachine("").preview(ctx, call, overlay.Request{}, by)
	switch {
	case err != nil:
		return err
	case answer.WouldRun:
		return g.refuse(e, "run its command")
	case answer.Undecided != "" && (g.planned == nil || !g.planned.mayDoMore):
		return g.refuse(e, answer.Undecided)
	}
	return g.check(e, answer.intents)
}
