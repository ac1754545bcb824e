package strategy

import (
	"math/rand/v2"

	"goplay/engine/internal/playbook"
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

	// The rest stand around what the strategy decides by itself, and may give what an earlier run decided.

	// Ask gives a variable of vars_prompt its value.
	Ask(question Question, ask func() (Answer, error)) (Answer, error)
	// MetaHolds evaluates a meta task's condition.
	MetaHolds(job *task.Job, evaluate func() (bool, error)) (bool, error)
	// Shuffle puts a play's hosts in a random order.
	Shuffle(n int, swap func(i, j int))
}

// Question is an entry of vars_prompt.
type Question struct {
	Play *playbook.Address
	Name string
	// Private says that what is typed is not shown.
	Private bool
}

// Answer is a prompt's variable. Typed is false where there was nobody to ask.
type Answer struct {
	Value value.Value
	Typed bool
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

// Ask implements Hooks.
func (NoHooks) Ask(_ Question, ask func() (Answer, error)) (Answer, error) { return ask() }

// MetaHolds implements Hooks.
func (NoHooks) MetaHolds(_ *task.Job, evaluate func() (bool, error)) (bool, error) { return evaluate() }

// Shuffle implements Hooks.
func (NoHooks) Shuffle(n int, swap func(i, j int)) { rand.Shuffle(n, swap) }
