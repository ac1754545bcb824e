package strategy

import (
	"cmp"
	"fmt"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
)

// An uncertain result leaves open whether a handler, a `rescue` or an include's tasks would run. The strategy then
// walks through them all the same, with jobs that say why they are only tentative. A real run has no such results.

// tentative is what may or may not happen on one host.
type tentative struct {
	// reason says why the tasks that are running now may not run at all.
	reason string
	// mayFail names the last task that may have failed, and mayFailAt is the batch's count of such tasks by then.
	mayFail   string
	mayFailAt int
	// handlers holds, for those that only may have been notified, the reason.
	handlers map[*playbook.Task]string
}

// runTentatively calls run while hosts have a reason, unless they have one from further out.
func runTentatively(hosts []*hostRun, reason func(*hostRun) string, run func()) {
	outer := make([]string, len(hosts))
	for i, h := range hosts {
		outer[i] = h.tentative.reason
		h.tentative.reason = cmp.Or(outer[i], reason(h))
	}
	run()
	for i, h := range hosts {
		h.tentative.reason = outer[i]
	}
}

// applyUncertainty stores the stand-ins of a result's items, and notes what they may lead to.
func (b *batch) applyUncertainty(r *round, h *hostRun, result *task.Result, recipients []*hostRun) {
	for _, item := range result.Each() {
		uncertain := item.Uncertain
		if uncertain == nil {
			continue
		}
		if uncertain.NotRun && !result.IgnoreErrors {
			b.mayFailCount++
			h.tentative.mayFail, h.tentative.mayFailAt = r.event.Name, b.mayFailCount
		}
		for _, owner := range factOwners(item, recipients) {
			if uncertain.Variables.Len() > 0 {
				b.Store.Set(owner, uncertain.Variables)
			}
			if uncertain.Facts.Len() > 0 {
				b.addFacts(owner, uncertain.Facts)
			}
		}
		if uncertain.MayChange && !result.Changed() {
			b.mayNotify(h, item.Notify, r.event.Name)
		}
	}
}

func (b *batch) mayNotify(h *hostRun, notices []string, by string) {
	if h.tentative.handlers == nil {
		h.tentative.handlers = map[*playbook.Task]string{}
	}
	for _, notice := range notices {
		for _, handler := range b.findHandlers(notice) {
			h.tentative.handlers[handler] = fmt.Sprintf("it runs only if %q changes something", by)
		}
	}
}

// runTentativeHandler walks through a handler on the hosts where it only may have been notified.
func (b *batch) runTentativeHandler(handler *playbook.Task, hosts []*hostRun, run func([]*hostRun)) {
	var maybe []*hostRun
	reasons := map[*hostRun]string{}
	for _, h := range hosts {
		reason, noted := h.tentative.handlers[handler]
		delete(h.tentative.handlers, handler)
		if noted && !h.notified[handler] && h.active() {
			maybe = append(maybe, h)
			reasons[h] = reason
		}
	}
	if len(maybe) > 0 && !b.halted() {
		runTentatively(maybe, func(h *hostRun) string { return reasons[h] }, func() { run(maybe) })
	}
}

// runTentativeRescue walks through a `rescue` on the hosts that may have failed since the batch's count was before.
func (b *batch) runTentativeRescue(block *playbook.Block, hosts []*hostRun, before int) {
	if b.mayFailCount == before {
		return
	}
	maybe := filter(hosts, func(h *hostRun) bool { return h.active() && h.tentative.mayFailAt > before })
	reason := func(h *hostRun) string { return fmt.Sprintf("it runs only if %q fails", h.tentative.mayFail) }
	runTentatively(maybe, reason, func() { b.runSteps(block.Rescue, maybe) })
}

// tentativeInclude says why what a task includes may not run at all, or gives "".
func tentativeInclude(r *round, item *task.Result) string {
	if item.Uncertain == nil || !item.Uncertain.NotRun {
		return ""
	}
	return fmt.Sprintf("it runs only if %q includes it", r.event.Name)
}
