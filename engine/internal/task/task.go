// Package task takes one task on one host from its loop and condition to its result. It changes no variables: the
// strategy applies what it returns.
package task

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"goplay/engine/internal/catalog"
	"goplay/engine/internal/playbook"
	"goplay/engine/internal/vars"
	"goplay/engine/plan"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/bridge"
	"goplay/internal/format/datafile"
	"goplay/internal/format/settings"
	"goplay/internal/remote/connection"
	"goplay/internal/sdk/action"
	"goplay/inventory"
	"goplay/templating"
)

// Runner holds what all of a run's tasks share.
type Runner struct {
	Bridge    *bridge.Bridge
	Settings  *settings.Settings
	Catalog   *catalog.Catalog
	Files     *datafile.Loader
	Templates *templating.Engine
	Inventory *inventory.Inventory
	Pool      *connection.Pool
	Prompt    action.Prompter
	// StreamOutput asks for commands' output as it comes.
	StreamOutput bool
	// Plan is nil in a real run.
	Plan *plan.Plan
}

// Job is one task for one host.
type Job struct {
	Task  *playbook.Task
	Event *event.Task
	Host  *inventory.Host
	Play  *vars.Play
	Scope *vars.Scope
	// Emit reports what happens before the result: items, retries, warnings.
	Emit func(event.Event)
	// Connecting is called before the host's own connection is used.
	Connecting func()
	// Doubt says, in a plan, why the task may not run at all.
	Doubt string

	// series is set for a loop's item that may be sent together with others.
	series *seriesItem
	// readSecret is set, in a plan, once the task has read a secret.
	readSecret *atomic.Bool
}

// Run carries out a job.
func (r *Runner) Run(ctx context.Context, job *Job) (result *Result) {
	e := r.begin(job, job.Scope)
	defer func() {
		if cause := recover(); cause != nil {
			job.Emit(&event.Message{Text: string(debug.Stack()), Verbosity: 3})
			result = e.failure(fmt.Errorf("this is a bug in goplay, and -vvv shows where: %v", cause))
		}
	}()
	var err error
	if job.Task.Loop != nil {
		result, err = e.runLoop(ctx)
	} else if result, err = e.runOnce(ctx); err == nil {
		err = e.changeInventory(result)
	}
	if err != nil {
		result = e.failure(err)
		e.describe(result)
	}
	if r.Plan != nil {
		e.passOnSecrets(result)
	}
	return result
}

// Warm starts to connect to the job's host, so that it is ready when its turn comes.
func (r *Runner) Warm(job *Job) {
	if c, err := r.begin(job, job.Scope).connect(); err == nil {
		c.Warm()
	}
}

// ResetConnection drops the connection that the job would use.
func (r *Runner) ResetConnection(job *Job) error {
	e := r.begin(job, job.Scope)
	if err := e.delegate(); err != nil {
		return err
	}
	c, err := e.connect()
	if err == nil {
		c.Reset()
	}
	return err
}

// execution is a job, for one item if it has a loop.
type execution struct {
	*Runner
	*Job
	Keywords
	// scope is explicit, and the connection variables that are implied.
	scope, explicit *vars.Scope
	loopVars        *value.Dict
	// squashed holds the package names of a whole loop, when that became one call.
	squashed *value.List

	entry *catalog.Entry
	call  action.Call
	env   []string
	// target evaluates the delegate's variables.
	target          *templating.Templar
	targetScope     *vars.Scope
	delegateAddress string
	connection      *connection.Connection
	connecting      sync.Mutex

	forecast    Forecast
	forecasting sync.Mutex
	loggingIn   atomic.Int32
}

func (r *Runner) begin(job *Job, scope *vars.Scope) *execution {
	if r.Plan != nil && job.readSecret == nil {
		job.readSecret = new(atomic.Bool)
	}
	e := &execution{Runner: r, Job: job, entry: job.Task.Entry}
	e.bind(scope)
	return e
}

func (e *execution) bind(scope *vars.Scope) {
	e.explicit = scope.Implying(nil)
	e.scope = scope.Implying(e.impliedVariable)
	e.Keywords = Keywords{Step: &e.Task.Context, Templar: e.Templates.BindMonitored(e.scope, e.monitor())}
}

func (e *execution) monitor() templating.Monitor {
	switch {
	case e.Plan != nil:
		return secretMonitor{e}
	case e.series != nil:
		return e.series
	}
	return nil
}
