package plan

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/origin"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/internal/sdk/overlay"
)

// job is the task.Interceptor that plans one task on one host. It lets the pipeline evaluate everything as a run
// would, sends modules to the overlay, and answers for whatever can't be previewed.
type job struct {
	*task.Job
	plan *Plan
	// origins gathers what its templates have read, and lastUnknown keeps the last of those that isn't known.
	origins     atomic.Uint32
	lastUnknown atomic.Pointer[value.Unknown]

	// mutex guards item's fields, since an action may run modules side by side.
	mutex sync.Mutex
	item  *item
	// items holds it and those before it.
	items []*item
}

// item is what the plan learns of one item, or of a task without a loop.
type item struct {
	*task.Execution
	// undecided says why nothing is known of it, and afterStop that this is because the host's plan has ended.
	undecided string
	afterStop bool
	// started says that it has come as far as its action.
	started bool
	// wouldRun says that it would start a command, and partial that only its status is known.
	wouldRun, partial bool
	// ran is the command that was really run.
	ran string
	// unknownFacts holds a stand-in for each fact that it may set.
	unknownFacts *value.Dict
}

func newJob(p *Plan, j *task.Job) *job {
	planned := &job{Job: j, plan: p}
	if p.checkMode.covers(j) {
		planned.note(origin.CheckMode)
	}
	return planned
}

// errWithheld ends an action whose outcome is in the job's item.
var errWithheld = errors.New("the plan can't decide this task")

// giveUp makes the item undecided. The first reason stays.
func (j *job) giveUp(reason string) error {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.item.undecided = cmp.Or(j.item.undecided, reason)
	return errWithheld
}

func (j *job) begin(e *task.Execution) {
	j.item = &item{Execution: e, unknownFacts: &value.Dict{}}
	j.items = append(j.items, j.item)
	j.lastUnknown.Store(nil)
}

// Item implements task.Interceptor.
func (j *job) Item(ctx context.Context, e *task.Execution, next func(context.Context) (*task.Result, error)) (*task.Result, error) {
	j.begin(e)
	if stop := j.plan.stoppedAt(j.Host.Name); stop != "" {
		j.item.afterStop = true
		return j.undecided(AfterStop(stop)), nil
	}
	if j.Tentative != "" {
		if holds, _, err := e.When(); holds || err != nil { // otherwise it is skipped either way
			return j.undecided(j.Tentative), nil
		}
	}
	result, err := next(ctx)
	if ctx.Err() != nil {
		return result, err
	}
	if reason := j.whyUndecided(result, err); reason != "" {
		return j.undecided(reason), nil
	}
	if j.item.wouldRun {
		return j.withheld(), nil
	}
	if err != nil {
		return nil, err
	}
	if result.Status() == event.Skipped { // `creates` or `removes` held a script back
		j.item.ran = ""
	}
	j.markOutdatedFacts(result)
	result.Uncertain = &task.Uncertainty{Facts: j.item.unknownFacts}
	if j.item.partial {
		result.Uncertain.Register = j.unknown()
	}
	return result, nil
}

// whyUndecided says why what the item gave may not be what a run would give, or gives "".
func (j *job) whyUndecided(result *task.Result, err error) string {
	if j.item.undecided != "" || j.item.wouldRun {
		return j.item.undecided
	}
	if err == nil && result.Status() != event.Failed {
		options := j.Task.Options
		if j.item.partial && j.Task.Register != "" && (options.Has("changed_when") || options.Has("failed_when")) {
			return "its conditions read a result that is only partly known"
		}
		return ""
	}
	if err == nil {
		err = result.Cause()
	}
	if reason := j.whyFailureMayPass(err); reason != "" {
		return reason
	}
	if j.item.ran != "" && j.machine().pending() {
		return "its command fails now, but what is planned before it may change that"
	}
	return ""
}

// whyFailureMayPass says why the run may not meet an error that the plan has met, or gives "".
func (j *job) whyFailureMayPass(err error) string {
	if unknown, ok := errors.AsType[*value.Unknown](err); ok {
		return unknown.Error()
	}
	// Some actions keep only an error's text.
	if unknown := j.lastUnknown.Load(); unknown != nil {
		return unknown.Error()
	}
	if diag.KindOf(err) == diag.MissingInput && j.plan.controller().pending() {
		return "it needs a file that an earlier task may put on the controller"
	}
	return ""
}

// excuseUnknown makes a job undecided that failed between its items, on a label or a break_when that isn't known.
func (j *job) excuseUnknown(result *task.Result) *task.Result {
	if j.item == nil || result.Status() != event.Failed {
		return result
	}
	for _, item := range result.Each() {
		if unknown, ok := errors.AsType[*value.Unknown](item.Cause()); ok {
			return j.undecided(unknown.Error())
		}
	}
	return result
}

// NoItems implements task.Interceptor.
func (j *job) NoItems(e *task.Execution, err error) *task.Result {
	stop := j.plan.stoppedAt(j.Host.Name)
	var reason string
	if stop != "" {
		reason = AfterStop(stop)
	} else if err != nil {
		reason = cmp.Or(j.whyFailureMayPass(err), j.Tentative)
	}
	if reason == "" {
		return nil
	}
	j.begin(e)
	j.item.afterStop = stop != ""
	if holds, condition, err := e.When(); !holds && err == nil && stop == "" {
		return e.Skipped(condition)
	}
	e.AssumeItem(j.unknown())
	result := j.undecided(reason)
	result.LoopVars = e.LoopVars
	return result
}

// Wait implements task.Interceptor. Nothing changes while a plan waits.
func (j *job) Wait(_ context.Context, wait task.Wait) error {
	if wait.Retry {
		return j.giveUp("it would wait for its `until`")
	}
	return nil
}

// Action implements task.Interceptor.
func (j *job) Action(ctx context.Context, e *task.Execution, next func(context.Context) (*value.Dict, error)) (data *value.Dict, err error) {
	j.item.started = true
	traits := e.Traits()
	switch isAction := e.Entry.Action != nil; {
	case !e.Catalog.IsNative(e.Entry):
		err = j.giveUp("its module is not one of goplay's own")
	case e.Call.Async > 0:
		err = j.giveUp("it would start a background job")
	case isAction && traits.Preview == module.PreviewNever:
		err = j.giveUp(notSimulated(e.Entry.Name))
	case isAction && traits.Preview == module.PreviewCommand:
		data, err = j.commandAction(ctx, next)
	case traits.Preview == module.PreviewDryRun:
		data, err = j.dryRun(ctx, next)
	default:
		if traits.GathersFacts {
			j.assumeInterpreter()
		}
		data, err = next(ctx)
	}
	// The action may have made a failed result of errWithheld, or ignored it.
	if j.item.undecided != "" || j.item.wouldRun {
		return nil, &action.AbortError{Cause: errWithheld}
	}
	return data, err
}

func notSimulated(module string) string {
	return "the plan doesn't simulate " + names.Plugin(module).Short()
}

// Module implements task.Interceptor. It runs the module against the overlay.
func (j *job) Module(ctx context.Context, e *task.Execution, call *task.ModuleCall) (*value.Dict, error) {
	if call.Native == nil {
		return nil, j.giveUp("its module is not one of goplay's own")
	}
	if call.Native.Preview == module.PreviewNever {
		return nil, j.giveUp(notSimulated(call.Request.Module))
	}
	connection, err := call.Connect()
	if err != nil {
		return nil, err
	}
	machine := j.plan.machines.at(e.Target.Name(), connection.Endpoint())
	data, reply, err := j.preview(ctx, machine, call)
	switch {
	case err != nil && machine.pending():
		return nil, j.giveUp("it can't connect as its user now, but what is planned before it may change that")
	case err != nil:
		return nil, err
	case reply.Undecided != "":
		return nil, j.giveUp(reply.Undecided)
	case reply.WouldRun:
		if err := j.admitCommand(); err != nil {
			return nil, err
		}
		call.Request.Plan = ""
		return call.Send(ctx)
	}
	if reply.ReadHidden {
		j.note(origin.Secret)
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.item.partial = j.item.partial || reply.Partial
	return data, nil
}

func (j *job) preview(ctx context.Context, m *machine, call *task.ModuleCall) (data *value.Dict, reply *overlay.Reply, err error) {
	e := j.item.Execution
	withoutDiff := e.Step.Setting(playbook.Diff) != nil && !e.Call.Diff
	request := overlay.Request{Hide: e.Call.NoLog || withoutDiff || j.hidesContent(), ShowPrivate: j.plan.ShowSecrets}
	reply, err = m.preview(e.Target.Name(), j.Event.Name, request, func(encoded string) (string, error) {
		call.Request.Plan = encoded
		if data, err = call.Send(ctx); err != nil {
			return "", err
		}
		answer, replied := data.Delete(overlay.ReplyKey)
		if !replied { // the agent did not start
			return "", errors.New(strings.TrimSpace(data.Text("msg") + "\n" + data.Text("module_stderr")))
		}
		return value.Str(answer), nil
	})
	return data, reply, err
}

// machine returns the overlay of the item's target, or of its own host where the target isn't known.
func (j *job) machine() *machine {
	e := j.item.Execution
	if e.Call.DelegateTo == "" {
		_ = e.Target.Delegate() // then the host's own stands in
	}
	connection, err := e.Target.Connect()
	if err != nil {
		return j.plan.machines.at(e.Target.Name(), action.Endpoint{Address: e.Target.Name()})
	}
	return j.plan.machines.at(e.Target.Name(), connection.Endpoint())
}
