package plan

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"goplay/engine/internal/task"
	"goplay/engine/origin"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/templating"
)

// job is the task.Interceptor that plans one task on one host. It lets the pipeline evaluate everything as a run
// would, sends modules to the overlay, and answers for whatever can't be previewed.
type job struct {
	*task.Job
	plan *Plan
	// origins gathers what its templates have read, and lastUnknown keeps the last of those that isn't known.
	origins     atomic.Uint32
	lastUnknown atomic.Pointer[value.Unknown]
	// loopOrigins are those that it had before its first item.
	loopOrigins origin.Set
	// assumption is what its outcome rests on. readsOthers says that it has read `hostvars`.
	assumption  atomic.Pointer[string]
	readsOthers atomic.Bool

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
	// mayChange says that the run may call it changed, and mayFail that the plan only takes it to succeed.
	mayChange, mayFail bool
	// command is the text of the one that it would start, and ran that of the one that was really run.
	command, ran string
	// returnsSecret says that its result may hold one, whatever its arguments were made from.
	returnsSecret bool
	// sendsAsIs says that its module is really run, and simulated that an overlay has seen its arguments.
	sendsAsIs, simulated bool
	// reportsChange says that a module has, against the overlay.
	reportsChange bool
	// intents are its changes, and mayDoMore says that the run may add to them.
	intents   []intent
	mayDoMore bool
	// unknownFacts holds a stand-in for each fact that it may set.
	unknownFacts *value.Dict
}

func newJob(p *Plan, j *task.Job) *job {
	planned := &job{Job: j, plan: p}
	planned.note(p.checkMode.originsOf(j))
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
	if j.item == nil {
		j.loopOrigins = origin.Set(j.origins.Load())
	}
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
	result.Uncertain = &task.Uncertainty{
		Facts: j.item.unknownFacts, NotRun: j.item.mayFail, MayChange: j.item.mayChange && !j.Task.NeverChanges(),
	}
	if j.item.partial {
		result.Uncertain.Register = j.unknown()
	}
	return result, nil
}

const commandMayPass = "its command fails now, but what is planned before it may change that"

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
		if code, _ := result.Data.Value("rc").(int); code != 0 && j.item.ran != "" && j.machine().pending() {
			return commandMayPass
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
		return commandMayPass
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
	if reason == "" && templating.IsUndefined(err) { // a run skips the task if its condition is false
		if _, _, err := e.When(); err != nil {
			reason = j.whyFailureMayPass(err)
		}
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
