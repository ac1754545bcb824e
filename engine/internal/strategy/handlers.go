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

// handlerName evaluates a handler's name without any host. It reports false for one that can't be.
func (b *batch) handlerName(handler *playbook.Task) (string, bool) {
	if value.Inspect(handler.Name) == 0 {
		return handler.RawName(), true
	}
	scope, _ := b.vars.Scope(&handler.Context, nil) // a bad vars file has been reported with the play
	name, err := b.Templates.Bind(scope).Resolve(handler.Name)
	if err != nil && len(handler.Listen) == 0 {
		b.Emit(&event.Warning{Text: fmt.Sprintf("Handler '%s' is unusable because it has no listen topics and the name could not be "+
			"templated (host-specific variables are not supported in handler names). The error: %v", handler.RawName(), err)})
	}
	return value.Str(name), err == nil
}

// findHandlers returns the handler that has a name, and those that listen to it. Of two with one name, the one in the
// later group counts.
func (b *batch) findHandlers(notice string) []*playbook.Task {
	if found, known := b.handlersByNotice[notice]; known {
		return found
	}
	var named, listening []*playbook.Task
	var seen []string
	for _, group := range slices.Backward(b.handlers) {
		for _, handler := range group {
			name, usable := b.handlerName(handler)
			answers := func(name string) bool {
				return name == notice || handler.Title(name) == notice || handler.Role != nil && handler.Role.Name+" : "+name == notice
			}
			if usable && name != "" && named == nil && answers(name) {
				named = append(named, handler)
			}
			if slices.ContainsFunc(value.Strings(value.NewList(handler.Listen...)), answers) && (name == "" || !slices.Contains(seen, name)) {
				listening = append(listening, handler)
				seen = append(seen, name)
			}
		}
	}
	if b.handlersByNotice == nil {
		b.handlersByNotice = map[string][]*playbook.Task{}
	}
	b.handlersByNotice[notice] = append(named, listening...)
	return b.handlersByNotice[notice]
}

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
		} else if !slices.Contains(h.notices, notice) {
			h.notices = append(h.notices, notice) // an include may yet bring another handler of that name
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
	for _, notice := range h.notices {
		b.makeDue(h, notice)
	}
	h.notices = nil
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
