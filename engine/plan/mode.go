package plan

import (
	"context"
	"errors"

	"goplay/engine/internal/strategy"
	"goplay/engine/internal/task"
	"goplay/engine/origin"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/templating"
)

// mode is how a Plan takes part in a run: as the Executor around the real one, and as the strategy's Hooks.
type mode struct {
	strategy.NoHooks
	plan *Plan
	next task.Executor
}

var (
	_ task.Executor  = (*mode)(nil)
	_ strategy.Hooks = (*mode)(nil)
)

// Attach implements engine.Mode. It also keeps the run from reading files that the plan has changed.
func (p *Plan) Attach(run *strategy.Run, templates *templating.Options) {
	p.files, p.origins.Files = run.Files, run.Files
	p.hosts, p.steps = map[string]bool{}, map[stepKey]*step{}
	hooks := &mode{plan: p, next: run.Executor}
	run.Executor, run.Hooks = hooks, hooks
	run.Store.Cache = factCache{run.Store.Cache, p}
	run.Files.Unsettled = p.unsettled
	templates.Monitor = playMonitor{p}
}

// Prepare implements strategy.Hooks.
func (m *mode) Prepare(j *task.Job) { j.Interceptor = newJob(m.plan, j) }

// planOf returns what Prepare gave a job.
func planOf(j *task.Job) *job { return j.Interceptor.(*job) }

// Execute implements task.Executor.
func (m *mode) Execute(ctx context.Context, j *task.Job) *task.Result {
	planned := planOf(j)
	emit := j.Emit
	j.Emit = func(e event.Event) {
		if !planned.hidesMessages() {
			emit(e)
		}
	}
	result := planned.excuseUnknown(m.next.Execute(ctx, j))
	planned.passOnOrigins(result)
	planned.passOnAssumption(result)
	if planned.hidesMessages() {
		result.Error = nil // outputs would print it, with the line that it points at
	}
	return result
}

// Finished implements strategy.Hooks.
func (m *mode) Finished(j *task.Job, result *task.Result, rescued bool) {
	planned := planOf(j)
	outcome := planned.outcome(result)
	if outcome.Status == Failed && rescued {
		outcome.Status = Ignored
	}
	planned.noteInputs(outcome)
	m.plan.record(j, outcome)
	m.plan.recordStep(planned.step(outcome))
}

// WithholdsMeta implements strategy.Hooks. A meta task that only may apply is left out, and if it may end a host's
// play, it ends that host's plan.
func (m *mode) WithholdsMeta(meta strategy.Meta) bool {
	j := meta.Job
	if planOf(j).dependsOnCheckMode() {
		m.plan.checkMode.markHosts(meta.Steers...)
	}
	if planOf(j).has(origin.Overlay) {
		for _, host := range meta.Steers {
			m.plan.checkMode.marked.Store(hostPart{host: host, byOverlay: true}, true)
		}
	}
	outcome := Outcome{Status: Undecided}
	stop := m.plan.stoppedAt(j.Host.Name)
	unknown, isUnknown := errors.AsType[*value.Unknown](meta.Err)
	switch {
	case stop != "":
		outcome.Reason, outcome.AfterStop = AfterStop(stop), true
	case isUnknown:
		outcome.Reason = unknown.Error()
	case meta.Applies:
		outcome.Reason = j.Tentative
	}
	if outcome.Reason == "" || meta.Harmless {
		m.noteAssumedMeta(meta)
		return false
	}
	m.plan.record(j, outcome)
	for _, host := range meta.Steers {
		m.plan.Stop(host, j.Event.Name)
	}
	return true
}

// noteAssumedMeta lists a meta task that takes a host's further tasks away, or doesn't, only if an assumption holds.
func (m *mode) noteAssumedMeta(meta strategy.Meta) {
	outcome := Outcome{Status: Skipped, Assumes: planOf(meta.Job).assumes()}
	if meta.Applies {
		outcome.Status = OK
	}
	if outcome.Assumes != "" && len(meta.Steers) > 0 {
		outcome.ByChance = planOf(meta.Job).has(origin.Chance)
		m.plan.record(meta.Job, outcome)
	}
}

// ExcusesInclude implements strategy.Hooks. Tasks that can't be read could set any variable, so the plan ends there.
func (m *mode) ExcusesInclude(jobs []*task.Job, tentative bool, err error) bool {
	if _, unknown := errors.AsType[*value.Unknown](err); !unknown && !tentative {
		return false
	}
	for _, j := range jobs {
		m.plan.Stop(j.Host.Name, j.Event.Name)
		planOf(j).noteInputs(Outcome{Status: Undecided})
	}
	return true
}

// Answered implements strategy.Hooks.
func (m *mode) Answered(name string, answer value.Value) {
	m.plan.origins.Mark(origin.Secret, name)
	m.plan.sawSecret.Store(true)
	m.plan.masks.Add(value.Str(answer))
}
