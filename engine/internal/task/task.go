// Package task takes one task on one host from its loop and condition to its result. It changes no variables: the
// strategy applies what it returns.
//
// The pipeline has four stages, each inside the one before:
//
//	job     the loop, if there is one (loop.go)
//	item    delegate_to, `when`, the arguments, and the attempts that `until` asks for (execution.go)
//	action  one attempt: an action on the controller, or straight on to a module (invoker.go)
//	module  one request to the host, of which an action may make several
//
// A mode such as a plan wraps the first stage as an Executor, and the others as a job's Interceptor.
//
// An error that a stage returns is the playbook's fault, such as an undefined variable: it skips failed_when and
// `until`, and ends a loop. A module that fails gives a result, and no error.
package task

import (
	"context"
	"fmt"
	"runtime/debug"

	"goplay/engine/internal/catalog"
	"goplay/engine/internal/playbook"
	"goplay/engine/internal/vars"
	"goplay/internal/base/event"
	"goplay/internal/format/datafile"
	"goplay/internal/format/settings"
	"goplay/internal/remote/connection"
	"goplay/internal/sdk/action"
	"goplay/inventory"
	"goplay/templating"
)

// Executor takes a job to its result. It is called for several hosts at once.
type Executor interface {
	Execute(ctx context.Context, job *Job) *Result
}

// Runner is the Executor that really runs tasks. It holds what all of a run's tasks share.
type Runner struct {
	Settings    *settings.Settings
	Catalog     *catalog.Catalog
	Files       *datafile.Loader
	Templates   *templating.Engine
	Inventory   *inventory.Inventory
	Connections Connections
	Python      PythonPlugins
	Prompt      action.Prompter
	// StreamOutput asks for commands' output as it comes.
	StreamOutput bool

	pace pace
}

// Job is one task for one host.
type Job struct {
	Task    *playbook.Task
	Address playbook.Address
	Event   *event.Task
	Host    *inventory.Host
	Play    *vars.Play
	Scope   *vars.Scope
	// Emit reports what happens before the result: items, retries, warnings.
	Emit func(event.Event)
	// Connecting is called before the host's own connection is used.
	Connecting func()
	// Tentative says why the task may not run at all. Only an uncertain result of an earlier task leads to that.
	Tentative string
	Standing  Standing
	// Interceptor is nil where the stages simply run.
	Interceptor Interceptor
}

// Standing is where a job stands in its play, for a mode that has to know.
type Standing struct {
	// Batch is set if the job runs once for all of these hosts.
	Batch []*inventory.Host
	// RescueAhead says that a `rescue` would take its failure.
	RescueAhead bool
	// Recovering says that it runs after a failure that is not yet dealt with: in a `rescue`, in an `always` or as a
	// forced handler. Rescuing is the task that failed, if that was the host's own and a `rescue` takes it.
	Recovering bool
	Rescuing   *playbook.Address
	// Cleanups are the sections around it that a failure has led into. Under run_once, those of every host count.
	Cleanups []Cleanup
}

// Cleanup is a `rescue` or an `always` that a host has entered after a failure.
type Cleanup struct {
	Host string
	// Shared says that the failure may have been another host's, as under any_errors_fatal.
	Shared bool
	// From is the block's first task, and To the section's. Within is the play or the include that holds them.
	From, To *playbook.Task
	Within   *playbook.Address
}

// Keywords evaluates the job's keywords apart from running it, as for its banner.
func (j *Job) Keywords(templates *templating.Engine) *Keywords {
	monitor := j.interceptor().Monitor(ForControl)
	return &Keywords{Step: &j.Task.Context, Templar: templates.BindMonitored(j.Scope, monitor)}
}

func (j *Job) interceptor() Interceptor {
	if j.Interceptor == nil {
		return PassThrough{}
	}
	return j.Interceptor
}

// startSession gives the job's plugins a state of their own.
func (j *Job) startSession() *action.Session {
	j.Scope.Session = &action.Session{}
	return j.Scope.Session
}

func (j *Job) warn(text string) { j.Emit(&event.Warning{Text: text}) }

// Execute implements Executor.
func (r *Runner) Execute(ctx context.Context, job *Job) (result *Result) {
	defer job.startSession().End()
	e := r.begin(job, job.Scope)
	defer func() {
		if cause := recover(); cause != nil {
			job.Emit(&event.Message{Text: string(debug.Stack()), Verbosity: 3})
			result = e.wording().failure(fmt.Errorf("this is a bug in goplay, and -vvv shows where: %v", cause))
		}
	}()
	var err error
	if job.Task.Loop != nil {
		result, err = runLoop(ctx, e)
	} else if result, err = e.run(ctx); err == nil {
		err = e.changeInventory(result)
	}
	if err != nil {
		return e.failed(err)
	}
	return result
}

// Warm starts to connect to the job's host, so that it is ready when its turn comes.
func (r *Runner) Warm(job *Job) {
	defer job.startSession().End()
	c, err := r.begin(job, job.Scope).Target.Connect()
	if warmer, ok := c.(interface{ Warm() }); ok && err == nil {
		warmer.Warm()
	}
}

// Expect tells the connections what the play may ask of its hosts.
func (r *Runner) Expect(outlook connection.Outlook) {
	if pool, ok := r.Connections.(interface{ Expect(connection.Outlook) }); ok {
		pool.Expect(outlook)
	}
}

// ResetConnection drops the connection that the job would use.
func (r *Runner) ResetConnection(ctx context.Context, job *Job) error {
	defer job.startSession().End()
	e := r.begin(job, job.Scope)
	if err := e.Target.Delegate(); err != nil {
		return err
	}
	c, err := e.Target.Connect()
	if foreign(err) != nil {
		return e.invoker.resetThroughAnsible(ctx)
	}
	if err == nil {
		c.Reset()
	}
	return err
}
