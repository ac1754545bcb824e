package strategy

import (
	"fmt"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// apply makes a result part of the run: statistics, variables, notifications and the host's fate.
func (b *batch) apply(r *round, h *hostRun, u update) {
	t, result := r.task, u.result
	recipients := r.recipients
	if recipients == nil {
		recipients = []*hostRun{h}
	}
	if b.Settings.Dialect.IgnoredUnreachableIsSkipped && result.IgnoreUnreachable && result.Status() == event.Unreachable {
		result.Data = result.Data.Copy().Set("skip_reason", "Host "+h.Name+" is unreachable")
	}
	report := reportOf(u)
	switch report.Status {
	case event.Failed:
		b.countFailure(r, h, u)
	case event.Unreachable:
		b.countUnreachable(r, h, report)
	case event.Skipped:
		b.statsOf(h.Name).Skipped++
	case event.OK:
		b.succeed(r, h, u, recipients)
	}
	if t.Register != "" && value.IsIdentifier(t.Register) {
		registered := value.DictOf(t.Register, result.Registered())
		for _, recipient := range recipients {
			b.Store.Set(recipient.Name, registered)
		}
	}
	b.applyUncertainty(r, h, result, recipients)
	b.Hooks.Finished(u.job, result, h.rescuesAhead > 0)
	if t.Role != nil && !t.Handler && (report.Status == event.OK || report.Status == event.Failed) {
		h.startRole(t.Role)
	}
	if b.err == nil && !u.shown {
		b.Emit(report)
	}
}

func reportOf(u update) *event.Result {
	report := &event.Result{Outcome: u.result.Outcome(u.job), Took: u.took}
	report.Ignored = report.Status == event.Failed && u.result.IgnoreErrors || report.Status == event.Unreachable && u.result.IgnoreUnreachable
	return report
}

func (b *batch) countUnreachable(r *round, h *hostRun, report *event.Result) {
	stats := b.statsOf(h.Name)
	switch {
	case !report.Ignored:
		stats.Unreachable++
		h.ended = true
		r.anyUnreachable = true
		b.unreachable[h.Name] = true
	case b.Settings.Dialect.IgnoredUnreachableIsSkipped:
		stats.Unreachable++
		stats.Skipped++
	default:
		stats.OK++
		stats.Ignored++
	}
}

func (b *batch) countFailure(r *round, h *hostRun, u update) {
	result, stats := u.result, b.statsOf(h.Name)
	switch {
	case result.IgnoreErrors:
		stats.OK++
		stats.Ignored++
		if result.Changed() {
			stats.Changed++
		}
		return
	case h.rescuesAhead > 0:
		stats.Rescued++
		h.openFailures--
		h.rescuing = &rescue{failed: &u.job.Address, depth: h.rescuesAhead, outer: h.rescuing}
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

func (b *batch) succeed(r *round, h *hostRun, u update, recipients []*hostRun) {
	result := u.result
	if r.task.Kind != playbook.Module {
		b.noteIncludes(r, h, u)
		return
	}
	notified := b.hostThatRan(h, result)
	for _, item := range result.Each() {
		if result.Changed() && notified != nil {
			b.notify(r, notified, item.Notify)
		}
		b.storeFacts(item, recipients)
		if stats := item.Data.Dict("ansible_stats"); stats != nil {
			owners := []string{"_run"}
			if !stats.Has("per_host") || stats.True("per_host") {
				owners = namesOf(recipients)
			}
			for _, owner := range owners {
				b.setStats(owner, stats.Dict("data"), stats.True("aggregate"))
			}
		}
	}
	if diff := result.Diffs(u.job); diff != nil {
		b.Emit(diff)
	}
	b.statsOf(h.Name).OK++
	if result.Changed() {
		b.statsOf(h.Name).Changed++
	}
}

// hostThatRan is h, unless an earlier run had another host run the task for all. It is nil if that one isn't here.
func (b *batch) hostThatRan(h *hostRun, result *task.Result) *hostRun {
	if result.RanOn == "" {
		return h
	}
	for _, other := range b.hosts {
		if other.Name == result.RanOn {
			return other
		}
	}
	return nil
}

func (b *batch) storeFacts(item *task.Result, recipients []*hostRun) {
	facts := item.Data.Dict("ansible_facts")
	if facts.Len() == 0 {
		return
	}
	for _, owner := range factOwners(item, recipients) {
		switch item.Stores {
		case module.StoreNothing:
		case module.StoreIncluded:
			b.Store.Include(owner, facts)
		case module.StoreVariables:
			b.Store.Set(owner, facts)
			if item.Cacheable {
				b.addFacts(owner, facts)
			}
		default:
			b.addFacts(owner, facts)
		}
	}
}

// factOwners names the hosts that get an item's facts.
func factOwners(item *task.Result, recipients []*hostRun) []string {
	if item.DelegateFacts && item.Delegate != "" {
		return []string{item.Delegate}
	}
	return namesOf(recipients)
}

func (b *batch) addFacts(host string, facts *value.Dict) {
	if err := b.Store.AddFacts(host, facts); err != nil {
		b.Emit(&event.Warning{Text: fmt.Sprintf("The facts of %s could not be cached: %v", host, err)})
	}
}
