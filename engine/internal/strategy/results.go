package strategy

import (
	"fmt"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// apply makes a result part of the run: statistics, variables, notifications and the host's fate.
func (b *batch) apply(r *round, h *hostRun, n news) {
	t, result := r.task, n.result
	audience := r.audience
	if audience == nil {
		audience = []*hostRun{h}
	}
	report := &event.Result{Outcome: result.Outcome(n.job), Took: n.took}
	switch report.Status {
	case event.Failed:
		report.Ignored = result.IgnoreErrors
		b.countFailure(r, h, result)
	case event.Unreachable:
		if report.Ignored = result.IgnoreUnreachable; report.Ignored {
			b.statsOf(h.Name).OK++
			b.statsOf(h.Name).Ignored++
		} else {
			b.statsOf(h.Name).Unreachable++
			h.gone, r.lostAny, b.unreachable[h.Name] = true, true, true
		}
	case event.Skipped:
		b.statsOf(h.Name).Skipped++
	case event.OK:
		b.succeed(r, h, n, audience)
	}
	if t.Register != "" && value.IsIdentifier(t.Register) {
		registered := value.DictOf(t.Register, result.Registered())
		for _, listener := range audience {
			b.Store.Set(listener.Name, registered)
		}
	}
	if b.Runner.Plan != nil {
		b.foresee(r, h, result, audience)
	}
	if t.Role != nil && !t.Handler && (report.Status == event.OK || report.Status == event.Failed) && !h.rolesRun[t.Role.Key] {
		if h.rolesRun == nil {
			h.rolesRun = map[string]bool{}
		}
		h.rolesRun[t.Role.Key] = false
	}
	if b.err == nil {
		b.Emit(report)
	}
}

func (b *batch) countFailure(r *round, h *hostRun, result *task.Result) {
	stats := b.statsOf(h.Name)
	switch {
	case result.IgnoreErrors:
		stats.OK++
		stats.Ignored++
		if result.Changed() {
			stats.Changed++
		}
		return
	case h.rescues > 0:
		stats.Rescued++
		h.unlisted--
		b.Store.Set(h.Name, value.DictOf("ansible_failed_task", failedTask(r), "ansible_failed_result", result.Data))
	default:
		stats.Failed++
	}
	b.failHost(r, h)
}

// failedTask is `ansible_failed_task`.
func failedTask(r *round) *value.Dict {
	t := r.task
	when := value.NewList()
	for _, setting := range t.Settings(playbook.When) {
		when.Items = append(when.Items, value.Listed(setting.Value)...)
	}
	described := value.DictOf("name", t.RawName(), "action", t.Action, "args", t.Args, "when", when, "tags", r.event.Tags,
		"register", nil, "vars", t.OwnVars.Copy(), "uuid", r.event.ID).Update(t.Options)
	if t.Register != "" {
		described.Put("register", t.Register)
	}
	return value.MarkUnsafe(described).(*value.Dict)
}

func (b *batch) succeed(r *round, h *hostRun, n news, audience []*hostRun) {
	result := n.result
	if r.task.Kind != playbook.Module {
		b.noteIncludes(r, h, n)
		return
	}
	for _, item := range result.Each() {
		if result.Changed() {
			b.notify(r, h, item.Notify)
		}
		b.storeFacts(item, audience)
		if stats := item.Data.Dict("ansible_stats"); stats != nil {
			owners := []string{"_run"}
			if !stats.Has("per_host") || stats.True("per_host") {
				owners = names(audience)
			}
			for _, owner := range owners {
				b.setStats(owner, stats.Dict("data"), stats.True("aggregate"))
			}
		}
	}
	if diff := result.Diffs(n.job); diff != nil {
		b.Emit(diff)
	}
	b.statsOf(h.Name).OK++
	if result.Changed() {
		b.statsOf(h.Name).Changed++
	}
}

func (b *batch) storeFacts(item *task.Result, audience []*hostRun) {
	facts := item.Data.Dict("ansible_facts")
	if facts.Len() == 0 || item.Action == task.Debug {
		return
	}
	owners := names(audience)
	if item.DelegateFacts && item.Delegate != "" {
		owners = []string{item.Delegate}
	}
	for _, owner := range owners {
		switch item.Action {
		case task.IncludeVars:
			b.Store.Include(owner, facts)
			continue
		case task.SetFact:
			if b.Store.Set(owner, facts); !item.Cacheable {
				continue
			}
		}
		if err := b.Store.AddFacts(owner, facts); err != nil {
			b.Emit(&event.Warning{Text: fmt.Sprintf("The facts of %s could not be cached: %v", owner, err)})
		}
	}
}

func names(hosts []*hostRun) []string {
	all := make([]string, len(hosts))
	for i, h := range hosts {
		all[i] = h.Name
	}
	return all
}
