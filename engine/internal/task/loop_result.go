package task

import (
	"slices"

	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// summarize makes a loop's result from those of its items.
func (l *loop) summarize(items []*Result) *Result {
	e := l.e
	result := &Result{Items: items, censorEachItem: e.Settings.Dialect.CensorsEachItem}
	if len(items) == 0 {
		result.Items = nil
		result.Data = value.DictOf("changed", false, "skipped", true, "skipped_reason", "No items in the list", "results", value.NewList())
		e.Describe(result)
		return result
	}
	list := value.NewList()
	data := value.DictOf("results", list)
	saysSkipped := e.Settings.Dialect.LoopSaysSkipped
	if saysSkipped {
		data.Put("skipped", true)
	}
	skipped := true
	result.IgnoreErrors, result.IgnoreUnreachable = true, true
	for _, item := range items {
		skipped = skipped && item.Status() == event.Skipped
		result.NoLog = result.NoLog || item.NoLog
		if item.Changed() {
			data.Put("changed", true)
		}
		switch item.Status() {
		case event.Failed:
			data.Set("failed", true).Set("msg", "One or more items failed")
			result.IgnoreErrors = result.IgnoreErrors && item.IgnoreErrors
		case event.Unreachable:
			if e.Settings.Dialect.LoopSaysUnreachable {
				data.Put("unreachable", true)
			}
			result.IgnoreUnreachable = result.IgnoreUnreachable && item.IgnoreUnreachable
		}
		list.Items = append(list.Items, liftWarnings(item.Data, data))
	}
	if !data.Has("msg") {
		data.Put("msg", "All items completed")
	}
	if saysSkipped {
		data.Put("skipped", skipped)
	}
	if saysSkipped && skipped {
		data.Put("msg", "All items skipped")
	}
	if !data.Has("changed") {
		data.Put("changed", false)
	}
	result.Data, result.AllSkipped = data, skipped
	last := items[len(items)-1]
	result.Action, result.Delegate, result.DelegateAddress = last.Action, last.Delegate, last.DelegateAddress
	return result
}

// liftWarnings moves an item's warnings to its loop's result.
func liftWarnings(item, loop *value.Dict) *value.Dict {
	for _, key := range []string{"warnings", "deprecations"} {
		if item.Has(key) {
			item = item.Copy()
			warnings, _ := item.Delete(key)
			loop.Put(key, value.NewList(slices.Concat(value.Listed(loop.Value(key)), value.Listed(warnings))...))
		}
	}
	return item
}
