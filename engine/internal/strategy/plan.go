package strategy

import (
	"cmp"
	"fmt"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/plan"
	"goplay/internal/base/value"
)

// doubts is what a plan can't be sure of on one host.
type doubts struct {
	// reason says why the tasks that are running now may not run at all.
	reason string
	// mayFail names the last task that may fail for all that the plan knows, and failures counts them.
	mayFail  string
	failures int
	// handlers holds, for those that only may be notified, the reason.
	handlers map[*playbook.Task]string
}

// doubting runs tasks that may not run at all, for each host that has a reason.
func doubting(reasons map[*hostRun]string, run func()) {
	for h, reason := range reasons {
		reasons[h], h.doubts.reason = h.doubts.reason, cmp.Or(h.doubts.reason, reason)
	}
	run()
	for h, outer := range reasons {
		h.doubts.reason = outer
	}
}

func (b *batch) record(r *round, h *hostRun, outcome plan.Outcome) {
	b.Runner.Plan.Record(r.event.ID, plan.Task{Name: r.event.Name, Place: plan.Place(r.task.Pos), Handler: r.task.Handler}, h.Name, outcome)
}

// foresee makes what a plan doesn't know part of the run, after apply has stored what it does.
func (b *batch) foresee(r *round, h *hostRun, result *task.Result, audience []*hostRun) {
	outcome := result.Foreseen()
	if outcome.Status == plan.Failed && h.rescues > 0 {
		outcome.Status = plan.Ignored
	}
	b.record(r, h, outcome)
	if (outcome.Status == plan.Undecided || outcome.Status == plan.WouldRun) && !result.IgnoreErrors {
		h.doubts.mayFail = r.event.Name
		h.doubts.failures++
	}
	for _, item := range result.Each() {
		if item.Forecast == nil {
			continue
		}
		owners := names(audience)
		if item.DelegateFacts && item.Delegate != "" {
			owners = []string{item.Delegate}
		}
		for _, owner := range owners {
			if item.Forecast.Unknown.Len() > 0 {
				b.Store.Set(owner, item.Forecast.Unknown)
			}
			if item.Forecast.UnknownFacts.Len() > 0 {
				_ = b.Store.AddFacts(owner, item.Forecast.UnknownFacts) // only the cache can fail, and a plan doesn't write it
			}
		}
		if item.Forecast.MayChange && !result.Changed() {
			b.mayNotify(h, item.Notify, r.event.Name)
		}
	}
	if r.task.Register != "" && result.Vague() {
		for _, listener := range audience {
			b.Store.Set(listener.Name, value.DictOf(r.task.Register, &value.Unknown{Task: r.event.Name}))
		}
	}
}

func (b *batch) mayNotify(h *hostRun, notices []string, by string) {
	if h.doubts.handlers == nil {
		h.doubts.handlers = map[*playbook.Task]string{}
	}
	for _, notice := range notices {
		for _, handler := range b.findHandlers(notice) {
			h.doubts.handlers[handler] = fmt.Sprintf("it runs only if %q changes something", by)
		}
	}
}

// previewHandler shows a handler as undecided on the hosts where it only may have been notified.
func (b *batch) previewHandler(handler *playbook.Task, hosts []*hostRun) {
	reasons := map[*hostRun]string{}
	maybe := filter(hosts, func(h *hostRun) bool { return h.doubts.handlers[handler] != "" && !h.notified[handler] && h.active() })
	for _, h := range maybe {
		reasons[h] = h.doubts.handlers[handler]
	}
	for _, h := range hosts {
		delete(h.doubts.handlers, handler)
	}
	if len(maybe) > 0 && !b.halted() {
		doubting(reasons, func() { b.runTask(handler, maybe) })
	}
}

// previewRescue notes how the hosts stand before a block. What it returns shows the rescue as undecided for those that
// may have failed since.
func (b *batch) previewRescue(block *playbook.Block, hosts []*hostRun) func() {
	before := map[*hostRun]int{}
	for _, h := range hosts {
		before[h] = h.doubts.failures
	}
	return func() {
		reasons := map[*hostRun]string{}
		maybe := filter(hosts, func(h *hostRun) bool { return h.active() && h.doubts.failures > before[h] })
		for _, h := range maybe {
			reasons[h] = fmt.Sprintf("it runs only if %q fails", h.doubts.mayFail)
		}
		doubting(reasons, func() { b.runSteps(block.Rescue, maybe) })
	}
}

// undecidedMeta reports whether a plan can't tell if a meta task applies. One that may end the play ends the plan.
func (b *batch) undecidedMeta(r *round, h *hostRun, name string, applies bool, err error) bool {
	reason := ""
	if task := b.Runner.Plan.Lost(h.Name); task != "" {
		reason = plan.AfterLoss(task)
	} else if err != nil && value.UnknownIn(err.Error()) != nil {
		reason = value.UnknownIn(err.Error()).Error()
	} else if applies {
		reason = h.doubts.reason
	}
	if reason == "" || name == "noop" || name == "reset_connection" {
		return false
	}
	b.record(r, h, plan.Outcome{Status: plan.Undecided, Reason: reason})
	switch name {
	case "end_host", "end_role":
		b.Runner.Plan.Lose(h.Name, r.event.Name)
	case "end_play", "end_batch", "clear_facts":
		for _, h := range b.hosts {
			b.Runner.Plan.Lose(h.Name, r.event.Name)
		}
	}
	return true
}

// includeDoubt says why what a task includes may not run at all, or gives "".
func includeDoubt(r *round, item *task.Result) string {
	if item.Forecast == nil || item.Forecast.Undecided == "" {
		return ""
	}
	return fmt.Sprintf("it runs only if %q includes it", r.event.Name)
}

func (b *batch) runInclusion(inc *inclusion) {
	run := func() { b.runBlock(&playbook.Block{Body: inc.steps}, active(inc.hosts)) }
	if inc.doubt == "" {
		run()
		return
	}
	reasons := map[*hostRun]string{}
	for _, h := range inc.hosts {
		reasons[h] = inc.doubt
	}
	doubting(reasons, run)
}
