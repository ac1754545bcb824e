package journal

import (
	"maps"
	"slices"

	"goplay/engine/internal/task"
	"goplay/engine/origin"
	"goplay/internal/base/value"
)

// An item that holds a salt, a random number or the time has another value in each sitting. Where its loop is as it
// was, it is known by its position. Where that leaves a doubt, the user has to say.

// passedItem is a drawn item of an earlier attempt.
type passedItem struct {
	*keptResult
	// value is withheld if it has not been kept.
	value value.Value
}

func (j *job) hasDrawn() bool { return j.has(origin.Chance | origin.Salt) }

func (j *job) loopDigest(length int) string {
	if !j.hasDrawn() {
		return ""
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	parts := []value.Value{j.Task.Loop.Terms, length}
	hosts := slices.Sorted(maps.Keys(j.hosts))
	for _, name := range slices.Sorted(maps.Keys(j.variables)) {
		if sourceOf(j.Scope, name) != fromController {
			parts = append(parts, name, j.journal.variableDigest(j.Scope, name), j.elsewhere(hosts, name).digest)
		}
	}
	return digestOf(parts...)
}

// describeDrawn gives nil for secret items in clear, which go by position anyway.
func (j *job) describeDrawn(e *task.Execution, o *outcome) *drawnItem {
	sealed := j.journal.sealer != nil
	if !j.items.drawn || j.items.secret && !sealed {
		return nil
	}
	item := e.LoopVars.Value(loopVariable(e))
	if o.Secret && !sealed {
		item = withheld
	}
	return &drawnItem{Loop: j.items.loop, Position: j.items.position, Value: encode(item)}
}

// matchDrawnItems gives nothing if each item that had passed is found by its value.
func (j *job) matchDrawnItems(items []value.Value) (map[int]*passedItem, error) {
	if j.entry == nil || j.again {
		return nil, nil
	}
	doubt := func() error {
		return j.journal.fail(j.journal.refusal(j.Task,
			"has items with drawn values, such as a salt, and those that had passed can't be told from the others"))
	}
	for key := range j.entry.unanswered {
		if j.items.drawn && j.journal.assumed[j.step.path] && !slices.Contains(j.items.all, key) {
			return nil, doubt()
		}
	}
	passed, err := j.passedDrawnItems()
	isLost := func(p *passedItem) bool {
		at := slices.Index(j.items.all, p.outcome.Item)
		return at < 0 || p.details.Item != "" && p.details.Item != digestOf(items[at])
	}
	if err != nil || !slices.ContainsFunc(passed, isLost) {
		return nil, err
	}
	byPosition := map[int]*passedItem{}
	for _, p := range passed {
		if p.Drawn.Loop != j.items.loop || !p.isInPlace(items) {
			return nil, doubt()
		}
		if other := byPosition[p.Drawn.Position]; other == nil || other.sitting < p.sitting {
			byPosition[p.Drawn.Position] = p
		}
	}
	j.warnf("has items with drawn values, so those that had passed are taken to be the ones at the same positions")
	return byPosition, nil
}

func (j *job) passedDrawnItems() (passed []*passedItem, err error) {
	for _, o := range j.entry.items {
		if o.Status != done || j.isOvertaken(o) {
			continue
		}
		kept, err := j.restore(o)
		if err != nil {
			return nil, err
		}
		if kept.Drawn == nil {
			continue
		}
		d := &decoder{keys: j.journal.run.Files.Keyring(), missing: withheld}
		passed = append(passed, &passedItem{kept, d.value(kept.Drawn.Value)})
		if d.err != nil {
			return nil, j.journal.damaged(d.err)
		}
	}
	return passed, nil
}

// isInPlace reports whether no item is more like it than the one at its position, as one would be after a shuffle.
func (p *passedItem) isInPlace(items []value.Value) bool {
	if p.Drawn.Position < 0 || p.Drawn.Position >= len(items) {
		return false
	}
	own := likeness(p.value, items[p.Drawn.Position])
	return !slices.ContainsFunc(items, func(item value.Value) bool { return likeness(p.value, item) > own })
}

// likeness counts the scalars that two values have in the same places.
func likeness(a, b value.Value) (count int) {
	if dict, isDict := a.(*value.Dict); isDict {
		others, _ := b.(*value.Dict)
		for key, item := range dict.Named() {
			if other, has := others.Get(key); has {
				count += likeness(item, other)
			}
		}
		return count
	}
	if items, isList := value.AsItems(a); isList {
		others, _ := value.AsItems(b)
		for i := range min(len(items), len(others)) {
			count += likeness(items[i], others[i])
		}
		return count
	}
	if digestOf(a) == digestOf(b) {
		return 1
	}
	return 0
}

// takeDrawnItem makes the item under way the earlier one, with what that had drawn.
func (j *job) takeDrawnItem(e *task.Execution, earlier *passedItem) {
	j.item = earlier.outcome.Item
	if !isStandIn(guarded(earlier.value, withheld)) {
		e.LoopVars.Put(loopVariable(e), earlier.value)
	}
}
