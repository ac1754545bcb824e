package journal

import (
	"cmp"
	"fmt"
	"slices"

	"goplay/engine/internal/task"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// What the journal has not kept must not pass for empty or undefined. It comes back as a value.Unknown, inside views
// that give the rest, and a task that asks for it fails.

// The reasons for which a value is missing.
const (
	notKept       = "may be a secret, which a journal keeps only under a vault password"
	neverAnswered = "never came"
)

func (j *job) unknown(why string) *value.Unknown {
	title := j.journal.titleOf(j.Task)
	message := fmt.Sprintf("it needs a result of the task '%s' that %s. To run that task again, resume with %s", title, why, rerunFlag(j.Task))
	if j.journal.Review != nil {
		message = fmt.Sprintf("it is a result of the task '%s' that %s", title, why)
	}
	return &value.Unknown{Task: title, Message: message}
}

// statusKeys say how a task ended, and nothing of what it was given.
var statusKeys = []string{"changed", "failed", "skipped", "unreachable", "failed_when_result"}

// onlyStatus withholds the rest of a result, but for the names of its keys and of the variables that it sets.
func onlyStatus(data *value.Dict) *value.Dict {
	kept := value.NewDict(data.Len())
	for name, v := range data.Named() {
		facts, isDict := v.(*value.Dict)
		switch {
		case slices.Contains(statusKeys, name):
			kept.Put(name, value.Truthy(v))
		case name == factsName && isDict:
			kept.Put(name, facts.Map(func(value.Value) value.Value { return withheld }))
		default:
			kept.Put(name, withheld)
		}
	}
	return kept
}

// partial is a dict of which some items may be unknown.
type partial struct{ items *value.Dict }

func (partial) TypeName() string { return "dict" }
func (p partial) Keys() []string { return p.items.Names() }

func (p partial) Item(key string) (value.Value, bool, error) {
	if !p.items.Has(key) { // it may be the key that was not kept
		key = secretName
	}
	return value.KnownItem(p.items.Get(key))
}

func isStandIn(v value.Value) bool {
	switch v.(type) {
	case *value.Unknown, partial:
		return true
	}
	return false
}

// guarded makes a view of each dict that holds an unknown value, at any depth. A list that does is unknown itself.
func guarded(v value.Value, missing *value.Unknown) value.Value {
	if dict, isDict := v.(*value.Dict); isDict {
		items := dict.Map(func(item value.Value) value.Value { return guarded(item, missing) })
		for _, item := range items.All() {
			if isStandIn(item) {
				return partial{items}
			}
		}
		return v
	}
	items, _ := value.AsItems(v)
	if _, unknown := v.(*value.Unknown); unknown || slices.ContainsFunc(items, func(item value.Value) bool { return isStandIn(guarded(item, missing)) }) {
		return missing
	}
	return v
}

// separate leaves in a result what is known, for the outputs, and gives the rest to the variables as stand-ins.
func separate(result *task.Result, missing *value.Unknown) {
	whole, isPartial := guarded(result.Data, missing).(partial)
	if !isPartial {
		return
	}
	uncertain := &task.Uncertainty{Register: whole, Variables: &value.Dict{}, Facts: &value.Dict{}}
	var unknown *value.Dict
	result.Data, _ = apart(whole.items)
	if facts, ok := whole.items.Value(factsName).(partial); ok {
		var known *value.Dict
		known, unknown = apart(facts.items)
		result.Data.Put(factsName, known)
	}
	switch {
	case result.Status() != event.OK || result.Stores == module.StoreNothing:
	case result.Stores == module.StoreFacts:
		uncertain.Facts = unknown
	case result.Cacheable:
		uncertain.Variables, uncertain.Facts = unknown, unknown
	default:
		uncertain.Variables = unknown
	}
	result.Uncertain = uncertain
}

func apart(items *value.Dict) (known, unknown *value.Dict) {
	known, unknown = items.Copy(), &value.Dict{}
	for key, item := range items.All() {
		if isStandIn(item) {
			known.Delete(key)
			unknown.Put(key, item)
		}
	}
	return known, unknown
}

// standIn registers v in place of a result, as which a `rescue` gets it too.
func standIn(result *task.Result, v value.Value, rescued bool) {
	for _, item := range result.Each() {
		item.Uncertain = cmp.Or(item.Uncertain, &task.Uncertainty{})
		item.Uncertain.Register = v
	}
	if first := result.Each()[0].Uncertain; rescued {
		first.Variables = first.Variables.Copy().Set("ansible_failed_result", v)
	}
}

// standInForLoop is for a task that ran now, but for items whose results are missing.
func (j *job) standInForLoop(result *task.Result) {
	var v value.Value = j.unknown(neverAnswered)
	if !j.assumed {
		v = guarded(onlyStatus(result.Data), j.unknown(notKept))
	}
	standIn(result, v, j.statusOf(result) == rescued)
}
