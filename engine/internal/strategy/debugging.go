package strategy

import (
	"context"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/internal/base/event"
)

// Debugger lets the user look at a result before it counts.
type Debugger interface {
	// Review returns a task and its variables to try in the job's place, or nil to go on. An error ends the run.
	Review(ctx context.Context, job *task.Job, result *task.Result) (*playbook.Task, *vars.Scope, error)
}

// debug shows a result that calls for the debugger, and returns the one that the user settles on.
func (b *batch) debug(u update) update {
	for u.err == nil && b.ctx.Err() == nil && b.callsForDebugger(u.job, u.result) {
		b.Emit(reportOf(u))
		u.shown = true
		changed, scope, err := b.Debugger.Review(b.ctx, u.job, u.result)
		if changed == nil {
			u.err = err
			break
		}
		again := *u.job
		again.Task, again.Scope, again.Emit, again.Interceptor = changed, scope, b.Emit, nil
		b.Hooks.Prepare(&again)
		u = b.attempt(&again, u.index)
	}
	return u
}

func (b *batch) callsForDebugger(job *task.Job, result *task.Result) bool {
	enabled := b.Settings.EnableDebugger || b.setup.debug
	if !enabled && job.Task.Setting(playbook.Debugger) == nil || b.Debugger == nil || result.Replayed || b.halted() {
		return false
	}
	status := result.Status()
	failed := status == event.Failed && (!result.IgnoreErrors || !b.Settings.DebuggerIgnoresErrors)
	usually := enabled && (failed || status == event.Unreachable)
	switch job.Keywords(b.Templates).Text(playbook.Debugger) {
	case "always":
		return true
	case "never":
		return false
	case "on_failed":
		return usually || failed
	case "on_unreachable":
		return usually || status == event.Unreachable
	case "on_skipped":
		return usually || status == event.Skipped
	}
	return usually
}
