package strategy

import (
	"sync"
	"sync/atomic"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/inventory"
)

// round is one task for a set of hosts.
type round struct {
	task  *playbook.Task
	event *event.Task
	// level and index end the address of each host's job.
	level playbook.Level
	index int
	// hosts run it. Under run_once that is the first alone, and its result goes to all of recipients.
	hosts, recipients []*hostRun
	// firstScope is the first host's variables from before the task was announced. As in Ansible, that host doesn't
	// see what a callback then sets for it.
	firstScope *vars.Scope
	// limit is how many hosts may run it at a time.
	limit int
	// warming is the warm-up that this round has started, and over tells it to stop.
	warming sync.WaitGroup
	over    atomic.Bool
	// fatal says that one host's failure is everyone's.
	fatal bool
	// once says that the first host runs it for all.
	once bool
	// failed holds the hosts whose task failed, and anyUnreachable says that one became unreachable.
	failed         []*hostRun
	anyUnreachable bool
	includes       []*inclusion
	includesByKey  map[string][]*inclusion
}

func (b *batch) runTask(t *playbook.Task, hosts []*hostRun, level playbook.Level, index int) {
	b.vars.ForgetFiles()
	b.Inventory.ForgetPluginVars()
	r := &round{task: t, hosts: hosts, level: level, index: index}
	first, err := b.job(r, hosts[0])
	if err != nil {
		b.abort(err)
		return
	}
	// As in Ansible, the first host's variables decide the name and run_once for all.
	k := first.Keywords(b.Templates)
	r.firstScope = first.Scope
	r.event = b.describe(t, k)
	if t.Kind == playbook.Meta {
		b.runMeta(r)
		return
	}
	if err := b.arrange(r, k); err != nil {
		b.abort(err)
		return
	}
	if b.setup.lockstep {
		b.Emit(&event.TaskStart{Task: r.event})
		b.dispatch(r)
	} else {
		b.runAlone(r)
	}
	b.loadIncludes(r)
	b.spreadFailure(r)
	switch {
	case r.anyUnreachable && b.setup.lockstep:
		b.leaveBehind(r.hosts, func([]*hostRun) {})
	case r.anyUnreachable:
		b.awaitClearing(r.hosts[0], b.lose())
	}
	b.runInclusions(r.includes)
}

// arrange decides who runs the task, and how many at once.
func (b *batch) arrange(r *round, k *task.Keywords) error {
	t := r.task
	once := k.Bool(playbook.RunOnce, false)
	bypasses := b.BypassesHostLoop(t)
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
	case b.setup.lockstep && (once || bypasses):
		if once {
			r.recipients = filter(b.hosts, func(h *hostRun) bool { return !b.unreachable[h.Name] })
		}
		r.hosts, r.fatal, r.once = r.hosts[:1], true, true
	case bypasses:
		return diag.Errorf(t.Pos, "The '%s' module bypasses the host loop, which is currently not supported in the free "+
			"strategy and would instead execute for every host in the inventory list.", t.Action)
	case !b.setup.lockstep && once:
		b.Emit(&event.Warning{Text: "Using run_once with the free strategy is not currently supported. " +
			"This task will still be executed for every host in the inventory list."})
	case !b.setup.lockstep && r.fatal:
		b.Emit(&event.Warning{Text: "Using any_errors_fatal with the free strategy is not supported, as tasks are executed independently on each host"})
	}
	return nil
}

// job prepares a round's task for a host.
func (b *batch) job(r *round, h *hostRun) (*task.Job, error) {
	address := playbook.Address{Parent: h.within, Level: r.level, Index: r.index}
	job, err := b.newJob(r.task, h.Host, address, h.tentative.reason)
	job.Event, job.Standing = r.event, h.standing()
	if r.once {
		job.Standing.Batch = b.members
		for _, other := range r.recipients {
			if other != h {
				job.Standing.Cleanups = append(job.Standing.Cleanups, other.cleanups...)
			}
		}
	}
	return job, err
}

func (b *batch) newJob(t *playbook.Task, host *inventory.Host, address playbook.Address, tentative string) (*task.Job, error) {
	scope, err := b.vars.Scope(&t.Context, host)
	scope.TaskFile = t.Pos.File
	job := &task.Job{Task: t, Address: address, Host: host, Play: b.vars, Scope: scope, Emit: b.Emit, Tentative: tentative}
	b.Hooks.Prepare(job)
	return job, err
}

// describe returns the task as events show it, with its name evaluated for the first host.
func (b *batch) describe(t *playbook.Task, first *task.Keywords) *event.Task {
	name := t.Title(nameOf(first, t.Name))
	if known := b.events[t]; known != nil && known.Name == name {
		return known
	}
	quiet := *first // a bad keyword is reported by the task itself
	described := &event.Task{
		ID: event.NewID(), Name: name, Action: t.Action, Pos: t.Pos, Handler: t.Handler, Loop: t.Loop != nil,
		CheckMode: quiet.Bool(playbook.CheckMode, b.Settings.Check), NoLog: quiet.Bool(playbook.NoLog, b.Settings.NoLog) || quiet.Err != nil,
		Source: t,
	}
	described.Tags, _ = b.Tags(b.vars, &t.Context) // reported by due
	if !described.NoLog {
		described.Args = t.Args
	}
	if t.Entry != nil {
		described.Module = t.Entry.Name
	}
	if t.Role != nil {
		described.Role = t.Role.QualifiedName()
	}
	if !b.setup.lockstep {
		b.events[t] = described
	}
	return described
}
