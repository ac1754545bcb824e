package strategy

import (
	"fmt"
	"slices"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// handlerIndex finds the handlers that answer to a name in `notify`.
type handlerIndex struct {
	named     map[string]*playbook.Task
	listening map[string][]*playbook.Task
	// listed holds each topic with the name of each of its listeners.
	listed map[[2]string]bool
	// templated says that a name may come out differently another time.
	templated bool
}

// findHandlers returns the handler that has a name, and those that listen to it.
func (b *batch) findHandlers(notice string) []*playbook.Task {
	if b.index == nil || b.index.templated && len(b.index.find(notice)) == 0 {
		b.index = b.indexHandlers()
	}
	return b.index.find(notice)
}

func (x *handlerIndex) find(notice string) []*playbook.Task {
	if named := x.named[notice]; named != nil {
		return slices.Concat([]*playbook.Task{named}, x.listening[notice])
	}
	return x.listening[notice]
}

// indexHandlers goes backwards, since of two handlers with one name the one in the later group counts.
func (b *batch) indexHandlers() *handlerIndex {
	x := &handlerIndex{named: map[string]*playbook.Task{}, listening: map[string][]*playbook.Task{}, listed: map[[2]string]bool{}}
	for _, group := range slices.Backward(b.handlers) {
		for _, handler := range group {
			x.templated = x.templated || value.Inspect(handler.Name) != 0
			name, usable := b.handlerName(handler)
			if usable && name != "" {
				x.addName(handler, name)
			}
			x.addTopics(handler, name)
		}
	}
	return x
}

func (x *handlerIndex) addName(handler *playbook.Task, name string) {
	for _, notice := range withRoleNames(handler, name) {
		if x.named[notice] == nil {
			x.named[notice] = handler
		}
	}
}

func (x *handlerIndex) addTopics(handler *playbook.Task, name string) {
	notices := withRoleNames(handler, value.Strings(value.NewList(handler.Listen...))...)
	for _, notice := range notices {
		if name == "" || !x.listed[[2]string{notice, name}] {
			x.listed[[2]string{notice, name}] = true
			x.listening[notice] = append(x.listening[notice], handler)
		}
	}
}

// withRoleNames gives each way to spell these names of a handler, once.
func withRoleNames(handler *playbook.Task, names ...string) (spellings []string) {
	for _, name := range names {
		spellings = append(spellings, name, handler.Title(name))
		if handler.Role != nil {
			spellings = append(spellings, handler.Role.Name+" : "+name)
		}
	}
	slices.Sort(spellings)
	return slices.Compact(spellings)
}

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
