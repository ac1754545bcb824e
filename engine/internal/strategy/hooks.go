package strategy

import (
	"goplay/engine/internal/task"
	"goplay/internal/base/value"
)

// Hooks let a mode such as a plan follow the run, and decide what its Executor alone can't. Only Prepare is called
// from several goroutines at once.
type Hooks interface {
	// Prepare sees each job before anything is evaluated for it, and may give it an Interceptor.
	Prepare(job *task.Job)
	// Finished hears of each result once it is stored. Rescued says that a `rescue` would take a failure.
	Finished(job *task.Job, result *task.Result, rescued bool)
	// WithholdsMeta reports whether a meta task is to be left out.
	WithholdsMeta(meta Meta) bool
	// ExcusesInclude reports whether an include that can't be loaded is to be left out, rather than fail its jobs.
	ExcusesInclude(jobs []*task.Job, tentative bool, err error) bool
	// Answered hears of each variable of vars_prompt.
	Answered(name string, answer value.Value)
}

// Meta is a meta task, once its condition has been evaluated for a host.
type Meta struct {
	Job     *task.Job
	Applies bool
	// Err is that of the condition.
	Err error
	// Harmless says that no later task can tell whether it ran.
	Harmless bool
	// Steers lists the hosts whose further tasks or facts it takes away.
	Steers []string
}

// NoHooks are those of a real run.
type NoHooks struct{}

// Prepare implements Hooks.
func (NoHooks) Prepare(*task.Job) {}

// Finished implements Hooks.
func (NoHooks) Finished(*task.Job, *task.Result, bool) {}

// WithholdsMeta implements Hooks.
func (NoHooks) WithholdsMeta(Meta) bool { return false }

// ExcusesInclude implements Hooks.
func (NoHooks) ExcusesInclude([]*task.Job, bool, error) bool { return false }

// Answered implements Hooks.
func (NoHooks) Answered(string, value.Value) {}
