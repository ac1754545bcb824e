package strategy

import (
	"cmp"
	"slices"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

var (
	// The first host decides these for all.
	sharedMeta  = []string{"clear_facts", "clear_host_errors", "end_batch", "end_play", "refresh_inventory"}
	perHostMeta = []string{"end_host", "end_role", "flush_handlers", "noop", "reset_connection"}
)

func (b *batch) runMeta(r *round) {
	name := r.task.Args.Text("_raw_params")
	if slices.Contains(sharedMeta, name) {
		r.hosts = r.hosts[:1]
	} else if !slices.Contains(perHostMeta, name) {
		b.abort(diag.Errorf(r.task.Pos, "invalid meta action requested: %s", name).WithHint(diag.Suggest(name, slices.Concat(sharedMeta, perHostMeta))))
		return
	}
	var flushing []*hostRun
	for _, h := range r.hosts {
		job, applies, err := b.metaApplies(r, h, name)
		harmless := name == "noop" || name == "reset_connection"
		if b.Hooks.WithholdsMeta(Meta{Job: job, Applies: applies, Err: err, Harmless: harmless, Steers: b.steeredBy(name, h)}) {
			continue
		}
		switch {
		case err == nil && applies && name == "flush_handlers":
			b.makeNoticesDue(h)
			flushing = append(flushing, h)
		case err == nil && applies:
			err = b.doMeta(name, h, job)
		}
		if err != nil {
			b.abort(diag.Errorf(r.task.Pos, "%w", err))
			return
		}
		if applies {
			b.Emit(&event.Message{Text: "META: " + metaOutcome(name, h.Name), Verbosity: 2})
		}
	}
	b.spreadFailure(r)
	b.flushHandlers(flushing, r.level, r.index)
}

func (b *batch) steeredBy(meta string, h *hostRun) []string {
	switch meta {
	case "end_host", "end_role":
		return []string{h.Name}
	case "end_play", "end_batch", "clear_facts":
		return namesOf(b.hosts)
	}
	return nil
}

func metaOutcome(name, host string) string {
	return cmp.Or(map[string]string{
		"clear_facts": "facts cleared", "clear_host_errors": "cleared host errors", "end_batch": "ending batch",
		"end_play": "ending play", "end_host": "ending play for " + host, "flush_handlers": "triggered running handlers for " + host,
		"refresh_inventory": "inventory successfully refreshed", "reset_connection": "reset connection",
	}[name], name)
}

// skippedMeta is the result of a meta task whose condition is false.
func skippedMeta(name, host string) *value.Dict {
	consequence := map[string]string{
		"clear_facts": "not clearing facts and fact cache for " + host, "clear_host_errors": "not clearing host error state for " + host,
		"end_batch": "continuing current batch", "end_play": "continuing play", "end_host": "continuing execution for " + host,
		"end_role": "continuing role for " + host, "flush_handlers": "not running handlers for " + host,
	}[name]
	message := name
	if name == "end_host" {
		message += " conditional evaluated to false, " + consequence
	}
	return value.DictOf("msg", message, "skip_reason", name+" conditional evaluated to False, "+consequence)
}

// metaApplies announces a meta task for a host, and evaluates its condition.
func (b *batch) metaApplies(r *round, h *hostRun, name string) (*task.Job, bool, error) {
	dialect := b.Settings.Dialect
	if dialect.MetaIsShown {
		b.Emit(&event.TaskStart{Task: r.event})
	}
	job, err := b.job(r, h)
	if err != nil || r.task.Setting(playbook.When) == nil {
		return job, true, err
	}
	if name == "noop" || name == "refresh_inventory" || name == "reset_connection" || name == "flush_handlers" && !dialect.HandlersAreSteps {
		b.Emit(&event.Warning{Text: name + " task does not support when conditional"})
		return job, true, nil
	}
	holds, err := b.Hooks.MetaHolds(job, func() (bool, error) {
		holds, _, err := job.Keywords(b.Templates).When()
		return holds, err
	})
	if !holds && err == nil && dialect.MetaIsShown {
		data := skippedMeta(name, h.Name)
		b.Emit(&event.Message{Text: "META: " + data.Text("skip_reason"), Verbosity: 2})
		b.Emit(&event.Result{Outcome: event.Outcome{Task: r.event, Module: r.event.Module, Host: h.Name, Status: event.Skipped, Data: data}})
	}
	return job, holds, err
}

func (b *batch) doMeta(name string, h *hostRun, job *task.Job) error {
	switch name {
	case "refresh_inventory":
		return b.refreshInventory()
	case "reset_connection":
		return b.ResetConnection(b.ctx, job)
	case "clear_facts":
		for _, h := range b.hosts {
			if err := b.Store.ClearFacts(h.Name); err != nil {
				return err
			}
		}
	case "clear_host_errors":
		b.clearHostErrors()
	case "end_play":
		b.stopped, b.end = true, playEnded
	case "end_batch":
		b.stopped = true
	case "end_host":
		h.ended = true
		b.publishHosts(h)
	case "end_role":
		if job.Task.Role == nil {
			return diag.Errorf(job.Task.Pos, "Cannot execute 'end_role' from outside of a role")
		}
		h.endedRole = job.Task.Role
	}
	return nil
}

// clearHostErrors lets a host that is in an `always` go on. Those that have failed are back for the next play, and
// those that were unreachable at the end of this one, or at once under a free strategy.
func (b *batch) clearHostErrors() {
	clear(b.countedFailed)
	for _, s := range b.stragglers {
		s.cleared = true
	}
	b.releaseLost(true)
	for _, h := range b.hosts {
		delete(b.failed, h.Name)
		delete(b.unreachable, h.Name)
		h.clears++
		h.cleared.Store(true)
		if h.failing && h.rescuesAhead == 0 && h.cleanupsAhead == 0 {
			h.failing, h.ended = false, true
		}
	}
}

// refreshInventory reads the sources again. Hosts that have vanished leave the play, and new ones wait for the next.
func (b *batch) refreshInventory() error {
	if err := b.Inventory.Refresh(); err != nil {
		return err
	}
	for _, h := range b.hosts {
		if host := b.Inventory.Host(h.Name); host != nil {
			h.Host = host
		} else {
			h.ended = true
		}
	}
	b.publishHosts(b.hosts...)
	return nil
}
