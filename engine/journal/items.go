package journal

import (
	"context"
	"errors"
	"fmt"

	"goplay/engine/internal/task"
	"goplay/engine/origin"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// itemKeys tells a loop's items apart by their values, so that the list may be edited. Secret ones go by position.
type itemKeys struct {
	secret bool
	// all has each item's key, and position is that of the item under way.
	all      []string
	position int
	// loop is as in drawnItem, and drawn says that evaluating it has drawn something.
	loop  string
	drawn bool
	// earlier has, by position, the items that had passed and that have now been drawn otherwise.
	earlier map[int]*passedItem
}

func loopVariable(e *task.Execution) string { return e.LoopVars.Text("ansible_loop_var") }

func itemDigest(e *task.Execution) string { return digestOf(e.LoopVars.Value(loopVariable(e))) }

// keyItems is called when the loop has been evaluated, and nothing else.
func (j *job) keyItems(items []value.Value) {
	keys := &j.items
	keys.secret = j.Event.NoLog || j.has(origin.Secret) || j.journal.origins.IsEncrypted(j.Task.Loop.Terms)
	keys.drawn, keys.loop = j.hasDrawn(), j.loopDigest(len(items))
	terms, seen := digestOf(j.Task.Loop.Terms), map[string]int{}
	for position, item := range items {
		if keys.secret {
			keys.all = append(keys.all, fmt.Sprintf("%s at %d", terms, position+1))
			continue
		}
		digest := digestOf(item)
		seen[digest]++
		keys.all = append(keys.all, fmt.Sprintf("%s %d", digest, seen[digest]))
	}
}

func (j *job) enterItem(e *task.Execution) (err error) {
	if j.items.all == nil {
		j.keyItems(e.LoopItems)
		j.items.earlier, err = j.matchDrawnItems(e.LoopItems)
	} else {
		j.items.position++
	}
	j.item = j.items.all[j.items.position]
	if earlier := j.items.earlier[j.items.position]; earlier != nil {
		j.takeDrawnItem(e, earlier)
	}
	j.loopVars.Store(e.LoopVars)
	return err
}

// Item implements task.Interceptor. Within a loop, it records and replays each item that goes to the host.
func (j *job) Item(ctx context.Context, e *task.Execution, next func(context.Context) (*task.Result, error)) (*task.Result, error) {
	if err := j.journal.Err(); err != nil { // a loop may outlast an item's error
		return nil, err
	}
	j.item, j.started = "", false
	if e.LoopVars != nil {
		if err := j.enterItem(e); err != nil {
			return nil, err
		}
	}
	result, err := j.replayItem(e)
	if result != nil || err != nil {
		return result, err
	}
	if j.entry != nil && j.entry.unanswered[j.item] != nil && j.journal.assumed[j.step.path] {
		result, j.started = j.assume(e), true
	} else {
		result, err = next(ctx)
	}
	switch {
	case j.item == "" || !j.started || err != nil && ctx.Err() != nil:
		return result, err
	case err != nil:
		return nil, errors.Join(err, j.journal.write(&record{Outcome: &outcome{subject: j.subject(j.item), Status: failed}}))
	}
	d := details{Chained: j.hasRead(j.Task.Register)}
	if j.items.secret && j.journal.sealer != nil {
		d.Item = itemDigest(e)
	}
	o := j.outcome(j.item, result)
	d.Drawn = j.describeDrawn(e, o)
	return result, j.record(o, d, result)
}

// replayItem gives nil for an item that has to run.
func (j *job) replayItem(e *task.Execution) (*task.Result, error) {
	if j.entry == nil || j.again {
		return nil, nil
	}
	o := j.entry.items[j.item]
	if o == nil || o.Status != done || j.entry.unanswered[j.item] != nil || j.isOvertaken(o) {
		return nil, nil
	}
	kept, err := j.restore(o)
	switch {
	case err != nil || kept.Item != "" && kept.Item != itemDigest(e) && j.items.earlier == nil:
		return nil, err
	case kept.Result.Lacks != "":
		return nil, j.journal.fail(j.refuseForLack(kept))
	case kept.Chained && j.touched:
		j.warnf("reads its own result, so the items after one that has run again do so too")
		return nil, nil
	case j.items.secret && kept.Item == "":
		j.warnf("has secret items, so those that had passed are taken to be the ones at the same positions")
	case o.Digest != j.step.digest:
		j.warnf("has been edited, and the items that had passed keep their results")
	}
	if o.Secret {
		j.note(origin.Secret)
	}
	result := kept.result
	j.assumed = j.assumed || kept.Result.Assumed
	j.incomplete = j.incomplete || result.Uncertain != nil
	if facts := result.Data.Dict("ansible_facts"); facts != nil && result.Stores == module.StoreFacts && !result.DelegateFacts {
		e.Define(nil, facts)
	}
	return result, nil
}

// assume is the result of an item that was never answered. It may have changed something, so its handlers are due.
func (j *job) assume(e *task.Execution) *task.Result {
	j.assumed = true
	result := &task.Result{Data: value.DictOf("changed", true, "failed", false), Notify: e.Notices()}
	result.Uncertain = &task.Uncertainty{Register: j.unknown(neverAnswered)}
	e.Describe(result)
	return result
}
