package strategy

import (
	"errors"
	"slices"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// inclusion is one file or role to include, for the hosts that asked for it with the same item.
type inclusion struct {
	target string
	item   *task.Result
	hosts  []*hostRun
	// jobs are those that asked for it, and addresses holds the item's for each host.
	jobs      []*task.Job
	addresses map[*hostRun]*playbook.Address
	steps     []playbook.Step
	// tentative says why it may not be included at all.
	tentative string
}

// noteIncludes files a host under each thing that its include task named.
func (b *batch) noteIncludes(r *round, h *hostRun, u update) {
	if r.includesByKey == nil {
		r.includesByKey = map[string][]*inclusion{}
	}
	repeats := map[string]int{} // a loop may name the same thing twice
	address := u.job.Address
	for position, item := range u.result.Each() {
		if item.Status() != event.OK || !item.Data.Has("include_args") {
			continue
		}
		options := item.Data.Dict("include_args")
		target := value.Str(options.Value("name"))
		if r.task.Kind == playbook.IncludeTasks {
			target = r.task.FindTaskFile(value.Str(item.Data.Value("include")))
		}
		tentative := tentativeInclude(r, item)
		key := value.Repr(value.Tuple{target, options, item.LoopVars.Copy()}) + tentative
		if repeats[key] == len(r.includesByKey[key]) {
			fresh := &inclusion{target: target, item: item, tentative: tentative, addresses: map[*hostRun]*playbook.Address{}}
			r.includes = append(r.includes, fresh)
			r.includesByKey[key] = append(r.includesByKey[key], fresh)
		}
		shared := r.includesByKey[key][repeats[key]]
		shared.hosts = append(shared.hosts, h)
		shared.jobs = append(shared.jobs, u.job)
		shared.addresses[h] = address.Child(playbook.AtItem, position)
		repeats[key]++
	}
}

func (b *batch) runInclusions(all []*inclusion) {
	for i, inc := range all {
		body := func() { b.runBlock(&playbook.Block{Body: inc.steps}, active(inc.hosts)) }
		b.preceding(func() { b.runInclusion(inc, body) }, func(lost []*hostRun) { b.runInclusions(narrowed(all[i+1:], lost)) })
	}
}

// narrowed returns the inclusions as they are for some of their hosts.
func narrowed(all []*inclusion, hosts []*hostRun) (narrow []*inclusion) {
	for _, inc := range all {
		part := *inc
		part.hosts = filter(inc.hosts, func(h *hostRun) bool { return slices.Contains(hosts, h) })
		narrow = append(narrow, &part)
	}
	return narrow
}

// runInclusion runs what is left of an inclusion's steps.
func (b *batch) runInclusion(inc *inclusion, body func()) {
	defer enter(inc.hosts, func(h *hostRun) *playbook.Address { return inc.addresses[h] })()
	run := func() {
		b.enclosing(body, func(lost []*hostRun, rest func()) { b.runInclusion(narrowed([]*inclusion{inc}, lost)[0], rest) })
	}
	if inc.tentative == "" {
		run()
		return
	}
	runTentatively(inc.hosts, func(*hostRun) string { return inc.tentative }, run)
}

// loadIncludes loads everything that a round named, before any of it runs.
func (b *batch) loadIncludes(r *round) {
	for _, inc := range r.includes {
		if b.halted() {
			return
		}
		loaded, err := b.load(r.task, inc)
		if err != nil {
			if !b.Hooks.ExcusesInclude(inc.jobs, inc.tentative != "", err) {
				b.failInclusion(r, inc, err)
			}
			continue
		}
		inc.steps = loaded.Steps
		b.vars.Publish(loaded.Roles)
		if len(loaded.Handlers) > 0 {
			b.handlers = append(b.handlers, loaded.Handlers...)
			b.index = nil
		}
		if r.task.Kind == playbook.IncludeRole && !b.Settings.Dialect.RoleIncludeIsCounted {
			continue
		}
		for _, h := range inc.hosts {
			b.statsOf(h.Name).OK++
		}
		included := &event.Included{Task: r.event, Path: inc.target, Hosts: namesOf(inc.hosts), HasItem: inc.item.LoopVars != nil}
		included.Label = inc.item.Label
		if inc.item.NoLog {
			included.Label = "(censored due to no_log)"
		}
		b.Emit(included)
	}
	// Hosts reported in the order in which they finished.
	if len(r.includes) > 0 && len(r.hosts) > 1 {
		place := make(map[*hostRun]int, len(r.hosts))
		for i, h := range r.hosts {
			place[h] = i
		}
		for _, inc := range r.includes {
			slices.SortFunc(inc.hosts, func(x, y *hostRun) int { return place[x] - place[y] })
		}
	}
}

func (b *batch) load(t *playbook.Task, inc *inclusion) (*playbook.Loaded, error) {
	if t.Kind == playbook.IncludeRole {
		return b.Loader.IncludeRole(t, inc.item.Data.Dict("include_args"), inc.item.LoopVars)
	}
	return b.Loader.IncludeTasks(t, inc.target, inc.item.LoopVars)
}

// failInclusion fails the hosts of something that is missing. Something that is malformed ends the run.
func (b *batch) failInclusion(r *round, inc *inclusion, err error) {
	var fault *diag.Error
	if errors.As(err, &fault) && diag.ExitCode(err) == diag.ExitParser {
		b.abort(err)
		return
	}
	b.Emit(&event.Fault{Error: err})
	reason := err.Error()
	if pos, _ := diag.Locate(err); r.task.Args.Has("name") && !b.Settings.Dialect.OriginErrors { // a missing role, not a missing file
		reason += diag.Quote(pos)
	}
	for _, h := range inc.hosts {
		data := inc.item.Data.Copy().Set("failed", true).Set("reason", reason)
		data.Delete("include_args")
		result := &task.Result{Data: data, NoLog: inc.item.NoLog}
		b.Emit(&event.Result{Outcome: result.Outcome(&task.Job{Event: r.event, Host: h.Host})})
		b.statsOf(h.Name).Failed++
		if !h.failing {
			b.failHost(r, h)
		}
	}
}
