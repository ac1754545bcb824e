package tests

import (
	"cmp"
	"fmt"
	"slices"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

type resultCheck = func(result *value.Dict) bool

// statusView keeps these tests to the keys that they need, since a view's other items may not be known.
type statusView struct{ value.Mapping }

func (s statusView) Keys() []string {
	keys := s.Mapping.Keys()
	needed := []string{"changed", "failed", "skipped", "unreachable", "timedout", "started", "finished"}
	if !slices.Contains(keys, "changed") {
		needed = append(needed, "results")
	}
	return slices.DeleteFunc(needed, func(key string) bool { return !slices.Contains(keys, key) })
}

func resultOf(name string, input Value, args Args) (*value.Dict, error) {
	if view, isView := input.(value.Mapping); isView {
		input = statusView{view}
	}
	result, ok, err := py.AsDict(input)
	if err == nil && !ok {
		err = fmt.Errorf("The '%s' test expects a dictionary", name)
	}
	return result, cmp.Or(err, args.Bind())
}

func onResult(name string, holds resultCheck) test {
	return func(_ Context, input Value, args Args) (bool, error) {
		result, err := resultOf(name, input, args)
		return err == nil && holds(result), err
	}
}

func flag(key string) resultCheck { return func(result *value.Dict) bool { return result.True(key) } }

func not(holds resultCheck) resultCheck {
	return func(result *value.Dict) bool { return !holds(result) }
}

func hasFailed(result *value.Dict) bool { return result.True("failed") }

func hasTimedOut(result *value.Dict) bool { return result.Dict("timedout").True("period") }

func hasChanged(result *value.Dict) bool {
	if result.Has("changed") {
		return result.True("changed")
	}
	return slices.ContainsFunc(value.Listed(result.Value("results")), func(item Value) bool {
		inner, _ := item.(*value.Dict)
		return inner.True("changed")
	})
}

// jobState makes started and finished, which both hold for a task that wasn't asynchronous.
func jobState(key string) test {
	return func(c Context, input Value, args Args) (bool, error) {
		result, err := resultOf(key, input, args)
		if err != nil {
			return false, err
		}
		if state, isJob := result.Get(key); isJob {
			return value.Equal(state, 1), nil
		}
		c.Warn(fmt.Sprintf("The '%s' test expects an async task, but a non-async task was tested", key))
		return true, nil
	}
}
