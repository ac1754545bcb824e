package strategy

import (
	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
)

// round is one task for a set of hosts.
type round struct {
	task  *playbook.Task
	event *event.Task
	// hosts run it. Under run_once that is the first alone, and its result goes to all of audience.
	hosts, audience []*hostRun
	// limit is how many hosts may run it at a time.
	limit int
	// fatal says that one host's failure is everyone's.
	fatal bool
	// failed holds the hosts whose task failed, and lostAny says that one became unreachable.
	failed        []*hostRun
	lostAny       bool
	includes      []*inclusion
	includesByKey map[string][]*inclusion
}

func (b *batch) runTask(t *playbook.Task, hosts []*hostRun) {
	b.vars.ForgetFiles()
	first, err := b.job(t, hosts[0])
	if err != nil {
		b.abort(err)
		return
	}
	k := &task.Keywords{Step: &t.Context, Templar: b.Templates.Bind(first.Scope)}
	r := &round{task: t, event: b.describe(t, k), hosts: hosts}
	if t.Kind == playbook.Meta {
		b.runMeta(r)
		return
	}
	if err := b.arrange(r, k); err != nil {
		b.abort(err)
		return
	}
	if b.plan.lockstep {
		b.Emit(&event.TaskStart{Task: r.event})
		b.dispatch(r)
	} else {
		b.runAlone(r)
	}
	b.loadIncludes(r)
	b.spreadFailure(r)
	for _, inclusion := range r.includes {
		b.runInclusion(inclusion)
	}
}

// arrange decides who runs the task, and how many at once.
func (b *batch) arrange(r *round, k *task.Keywords) error {
	t := r.task
	once := k.Bool(playbook.RunOnce, false)
	bypasses := t.Entry != nil && t.Entry.Action != nil && t.Entry.Action.Once
	r.fatal = k.Bool(playbook.AnyErrorsFatal, b.Settings.AnyErrorsFatal)
	r.limit = max(1, b.Settings.Forks)
	if throttle := k.Int(playbook.Throttle, 0); throttle > 0 {
		r.limit = min(r.limit, throttle)
	}
	if task.ChangesInventory(t) {
		r.limit = 1
	}
	switch {
	case k.Err != nil:
		return diag.Errorf(t.Pos, "%w", k.Err).WithExit(diag.ExitError)
	case b.plan.lockstep && (once || bypasses):
		if once {
			r.audience = filter(b.hosts, func(h *hostRun) bool { return !b.unreachable[h.Name] })
		}
		r.hosts, r.fatal = r.hosts[:1], true
	case bypasses:
		return diag.Errorf(t.Pos, "The '%s' module bypasses the host loop, which is currently not supported in the free "+
			"strategy and would instead execute for every host in the inventory list.", t.Action)
	case !b.plan.lockstep && once:
		b.Emit(&event.Warning{Text: "Using run_once with the free strategy is not currently supported. " +
			"This task will still be executed for every host in the inventory list."})
	case !b.plan.lockstep && r.fatal:
		b.Emit(&event.Warning{Text: "Using any_errors_fatal with the free strategy is not supported, as tasks are executed independently on each host"})
	}
	return nil
}
