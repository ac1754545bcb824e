package journal

import (
	"fmt"

	"goplay/engine/internal/task"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// storageNames are the format's names for what becomes of a result's facts.
var storageNames = map[module.Storage]string{
	module.StoreFacts: "", module.StoreVariables: "variables", module.StoreIncluded: "included",
	module.StoreInventory: "inventory", module.StoreNothing: "nothing",
}

// store gives a result its form in the journal, without what may not be kept.
func (j *job) store(result *task.Result, o *outcome) storedResult {
	data := result.Data.Copy()
	if o.Item == "" { // an item's is registered with it
		data.Delete("invocation")
	}
	if j.Task.Register == "" {
		data.Delete("diff")
	}
	conceal := func(v *value.Dict) *value.Dict { return v }
	switch sealed := j.journal.sealer != nil; {
	case !sealed && o.Secret && len(computedKeys(j.Task, result)) > 0:
		conceal = withoutKeys(computedKeys(j.Task, result))
	case !sealed && o.Secret && len(computedNames(j.Task, result)) > 0:
		conceal = withoutNames
	case !sealed && o.Secret || j.incomplete && o.Item == "":
		conceal = onlyStatus
	case !sealed:
		conceal = func(v *value.Dict) *value.Dict { return withoutEnvironment(v).(*value.Dict) }
	}
	whole := j.journal.sealer != nil || !o.Secret
	stored := storeOne(result, conceal(data), whole)
	stored.Assumed = j.assumed && (o.Item == "" || result.Uncertain != nil)
	for _, item := range result.Items {
		stored.Items = append(stored.Items, storeOne(item, conceal(withStandIns(item)), whole))
	}
	if j.journal.sealer == nil {
		j.concealNames(&stored, result, o)
	}
	return stored
}

// withStandIns puts back the names of the facts that an item was replayed without.
func withStandIns(item *task.Result) *value.Dict {
	if item.Uncertain == nil || item.Uncertain.Facts.Len() == 0 {
		return item.Data
	}
	return item.Data.Copy().Set(factsName, item.Data.Dict(factsName).Copy().Update(item.Uncertain.Facts))
}

func storeOne(r *task.Result, data *value.Dict, withItem bool) storedResult {
	stored := storedResult{
		Data: encode(data), Action: r.Action, Stores: storageNames[r.Stores], Notify: r.Notify,
		Delegate: r.Delegate, DelegateAddress: r.DelegateAddress, DelegateFacts: r.DelegateFacts, Cacheable: r.Cacheable,
		AllSkipped: r.AllSkipped, IgnoreErrors: r.IgnoreErrors, IgnoreUnreachable: r.IgnoreUnreachable,
		NoLog: r.NoLog, Diff: r.Diff, AlwaysShow: r.AlwaysShow, NeverShow: r.NeverShow,
	}
	if withItem {
		stored.LoopVars, stored.Label = encode(r.LoopVars), encode(r.Label)
	}
	return stored
}

// keptResult is an outcome that has been opened.
type keptResult struct {
	*outcome
	details
	result *task.Result
	// steers says that the run's course depends on more of it than variables.
	steers bool
}

func (j *job) restore(o *outcome) (*keptResult, error) {
	kept := &keptResult{outcome: o}
	d := &decoder{keys: j.journal.run.Files.Keyring(), missing: j.unknown(notKept)}
	d.err = j.journal.sealer.unpack(o.body, &kept.details, o.Step, o.Host, o.Item)
	result := d.result(kept.Result)
	if d.err != nil {
		return nil, j.journal.damaged(fmt.Errorf("the task '%s' on %s: %w", o.Title, o.Host, d.err))
	}
	kept.result = result
	for _, item := range result.Each() {
		loads := item.Stores == module.StoreIncluded || item.Stores == module.StoreInventory
		_, unnamed := item.Data.Value(factsName).(*value.Unknown)
		loads = loads || unnamed && item.Stores == module.StoreVariables && kept.Result.Lacks == ""
		kept.steers = kept.steers || item.Status() == event.OK && (loads || item.Data.Has("include_args") || item.Data.Has("ansible_stats"))
	}
	for _, item := range result.Items {
		separate(item, d.missing)
	}
	separate(result, d.missing)
	switch {
	case kept.Result.Assumed:
		standIn(result, j.unknown(neverAnswered), o.Status == rescued)
	case result.Uncertain != nil:
		standIn(result, result.Uncertain.Register, o.Status == rescued && o.Item == "")
	}
	return kept, nil
}

// steersWithSecret reports whether it included something, named a variable or changed the inventory by values that were not kept.
// Such a task changes no host, and is evaluated again.
func (k *keptResult) steersWithSecret() bool { return k.steers && k.result.Uncertain != nil }

func (d *decoder) result(stored storedResult) *task.Result {
	r := &task.Result{
		Data: d.dict(stored.Data).Copy(), LoopVars: d.dict(stored.LoopVars), Label: d.value(stored.Label),
		Action: stored.Action, Notify: stored.Notify,
		Delegate: stored.Delegate, DelegateAddress: stored.DelegateAddress, DelegateFacts: stored.DelegateFacts, Cacheable: stored.Cacheable,
		AllSkipped: stored.AllSkipped, IgnoreErrors: stored.IgnoreErrors, IgnoreUnreachable: stored.IgnoreUnreachable,
		NoLog: stored.NoLog, Diff: stored.Diff, AlwaysShow: stored.AlwaysShow, NeverShow: stored.NeverShow,
	}
	known := false
	for storage, name := range storageNames {
		if name == stored.Stores {
			r.Stores, known = storage, true
		}
	}
	if !known {
		d.fail(stored.Stores)
	}
	for _, item := range stored.Items {
		r.Items = append(r.Items, d.result(item))
	}
	return r
}
