package output

import (
	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// withoutEnvironment returns an event whose result lacks the fact ansible_env. A job's credentials are in its
// environment, and events are kept where more people can read them.
func withoutEnvironment(e event.Event) event.Event {
	switch e := e.(type) {
	case *event.Result:
		copied := *e
		copied.Data = dropEnvironment(e.Data)
		return &copied
	case *event.ItemResult:
		copied := *e
		copied.Data = dropEnvironment(e.Data)
		return &copied
	case *event.Retry:
		copied := *e
		copied.Data = dropEnvironment(e.Data)
		return &copied
	case *event.AsyncPoll:
		copied := *e
		copied.Data = dropEnvironment(e.Data)
		return &copied
	}
	return e
}

func dropEnvironment(result *value.Dict) *value.Dict {
	if facts := result.Dict("ansible_facts"); facts.Has("ansible_env") {
		result = result.Copy().Set("ansible_facts", without(facts, "ansible_env"))
	}
	items, isLoop := result.Value("results").(*value.List)
	if !isLoop {
		return result
	}
	kept := value.NewList()
	for _, item := range items.Items {
		if itemResult, ok := item.(*value.Dict); ok {
			item = dropEnvironment(itemResult)
		}
		kept.Items = append(kept.Items, item)
	}
	return result.Copy().Set("results", kept)
}
