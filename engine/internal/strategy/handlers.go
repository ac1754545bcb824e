package strategy

import (
	"fmt"
	"slices"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

func (b *batch) notify(r *round, h *hostRun, notices []string) {
	for _, notice := range notices {
		if len(b.findHandlers(notice)) == 0 {
			missing := fmt.Sprintf("The requested handler '%s' was not found in either the main handlers list nor in the listening handlers list", notice)
			if b.Settings.ErrorOnMissingHandler {
				b.abort(diag.Errorf(r.task.Pos, "%s", missing).WithHint(diag.Suggest(notice, b.handlerNames())))
				return
			}
			b.Emit(&event.Warning{Text: missing})
		} else if r.task.Handler {
			b.makeDue(h, notice)
		} else if !h.notices.Has(notice) {
			h.notices.Put(notice, true) // an include may yet bring another handler of that name
			b.Emit(&event.Message{Text: "Notification for handler " + notice + " has been saved.", Verbosity: 2})
		}
	}
}

func (b *batch) handlerNames() (names []string) {
	for _, handler := range slices.Concat(b.handlers...) {
		names = append(names, handler.RawName())
	}
	return names
}

func (b *batch) makeDue(h *hostRun, notice string) {
	for _, handler := range b.findHandlers(notice) {
		if h.notified == nil {
			h.notified = map[*playbook.Task]bool{}
		}
		if !h.notified[handler] {
			h.notified[handler] = true
			scope, _ := b.vars.Scope(&handler.Context, nil) // as in handlerName
			b.Emit(&event.Notified{Host: h.Name, Handler: b.describe(handler, &task.Keywords{Step: &handler.Context, Templar: b.Templates.Bind(scope)})})
		}
	}
}

func (b *batch) makeNoticesDue(h *hostRun) {
	for notice := range h.notices.Named() {
		b.makeDue(h, notice)
	}
	h.notices = value.Dict{}
}

// flushHandlers runs the handlers that are due, in the order in which they were defined. Level and index give the
// flush's own address.
func (b *batch) flushHandlers(hosts []*hostRun, level playbook.Level, index int) {
	if b.halted() {
		return
	}
	for _, h := range hosts {
		b.makeNoticesDue(h)
	}
	hosts = filter(hosts, func(h *hostRun) bool { return len(h.notified)+len(h.tentative.handlers) > 0 })
	if len(hosts) == 0 {
		return
	}
	defer enter(hosts, func(h *hostRun) *playbook.Address { return h.within.Child(level, index) })()
	for i, handler := range slices.Concat(b.handlers...) {
		run := func(hosts []*hostRun) { b.runTask(handler, hosts, playbook.AtHandler, i) }
		b.runTentativeHandler(handler, hosts, run)
		due := filter(hosts, func(h *hostRun) bool { return h.notified[handler] && h.active() })
		for _, h := range due {
			delete(h.notified, handler)
		}
		if len(due) > 0 && !b.halted() {
			run(due)
		}
	}
}
