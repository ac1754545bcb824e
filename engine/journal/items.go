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
	count  int
	seen   map[string]int
}

func itemDigest(e *task.Execution) string {
	return digestOf(e.LoopVars.Value(e.LoopVars.Text("ansible_loop_var")))
}

func (j *job) nextItemKey(e *task.Execution) string {
	keys := &j.items
	if keys.count == 0 { // by now the loop has been evaluated, and nothing else
		keys.secret = j.Event.NoLog || j.has(origin.Secret) || j.journal.origins.IsEncrypted(j.Task.Loop.Terms)
		keys.seen = map[string]int{}
	}
	keys.count++
	if keys.secret {
		return fmt.Sprintf("%s at %d", digestOf(j.Task.Loop.Terms), keys.count)
	}
	digest := itemDigest(e)
	keys.seen[digest]++
	return fmt.Sprintf("%s %d", digest, keys.seen[digest])
}

// Item implements task.Interceptor. Within a loop, it records and replays each item that goes to the host.
func (j *job) Item(ctx context.Context, e *task.Execution, next func(context.Context) (*task.Result, error)) (*task.Result, error) {
	j.item, j.started = "", false
	if e.LoopVars != nil {
		j.item = j.nextItemKey(e)
		j.loopVars.Store(e.LoopVars)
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
	return result, j.record(j.outcome(j.item, result), d, result)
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
	case err != nil || kept.Item != "" && kept.Item != itemDigest(e):
		return nil, err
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
