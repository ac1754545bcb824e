package task

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/format/searchpath"
	"goplay/templating"
)

// loopControl is an evaluated `loop_control`.
type loopControl struct {
	variable, indexVariable string
	pause                   float64
	extended, allItems      bool
}

func (e *execution) runLoop(ctx context.Context) (*Result, error) {
	items, err := e.loopItems()
	if e.Plan != nil && (err != nil || len(items) == 0) {
		if result := e.undecidedLoop(err); result != nil {
			return result, nil
		}
	}
	if templating.IsUndefined(err) {
		// `when: x is defined` may be there to guard the loop.
		if holds, condition, failed := e.When(); !holds && failed == nil {
			result := e.skipped(condition)
			e.describe(result)
			return result, nil
		}
	}
	if err != nil {
		return nil, diag.Errorf(e.Task.Pos, "%w", err)
	}
	control, err := e.loopControl()
	if err != nil {
		return nil, err
	}
	l := &loop{execution: e, control: control, items: items, running: e.scope}
	if l.merged = e.squash(items, control); l.merged != nil {
		l.items = []value.Value{l.merged}
	}
	return l.run(ctx)
}

// loop is a task's loop under way on one host.
type loop struct {
	*execution
	control *loopControl
	items   []value.Value
	// merged holds the package names of the whole loop, when that became one call.
	merged *value.List
	// next is the first item without an outcome, and running holds what those before it have registered.
	next    int
	running *vars.Scope
}

// itemOutcome is how one item ended. An error ends the loop, and so does last.
type itemOutcome struct {
	run    *execution
	result *Result
	last   bool
	err    error
}

func (l *loop) run(ctx context.Context) (*Result, error) {
	var postponed []itemOutcome
	results := make([]*Result, 0, len(l.items))
	for item := range l.outcomes(ctx) {
		if item.err != nil {
			return item.run.aborted(item.err, results), nil
		}
		if results = append(results, item.result); l.changesInventory() {
			postponed = append(postponed, item)
		} else {
			item.run.report(item.result)
		}
	}
	// Only now, so that every item saw the same inventory.
	for _, item := range postponed {
		err := item.run.changeInventory(item.result)
		if item.run.report(item.result); err != nil {
			return nil, err
		}
	}
	return l.summarize(results), nil
}

// outcomes runs the items in order.
func (l *loop) outcomes(ctx context.Context) iter.Seq[itemOutcome] {
	return func(yield func(itemOutcome) bool) {
		going, ahead := len(l.items) > 0, len(l.items) > 1 && l.mayGoAhead()
		deliver := func(item itemOutcome) bool {
			l.next, l.running = l.next+1, item.run.scope
			ahead = ahead && (item.run.connection == nil || item.run.connection.Far())
			going = yield(item) && !item.last && l.next < len(l.items)
			return going
		}
		for going {
			if ahead {
				l.runSeries(ctx, deliver)
			} else {
				deliver(l.runItem(ctx, l.Job, l.next))
			}
		}
	}
}

func (l *loop) runItem(ctx context.Context, job *Job, index int) (item itemOutcome) {
	variables := l.control.variables(l.items, index)
	item.run = l.begin(job, l.running.With(variables))
	item.run.loopVars, item.run.squashed = variables, l.merged
	if index > 0 && l.control.pause > 0 && l.Plan == nil {
		item.err = sleep(ctx, l.control.pause)
	}
	if item.err == nil {
		item.result, item.last, item.err = item.run.runAsItem(ctx, l.control)
	}
	return item
}

// aborted is the result of a loop that an error in one item ended.
func (e *execution) aborted(err error, earlier []*Result) *Result {
	result := e.failure(err)
	result.NoLog = slices.ContainsFunc(earlier, func(item *Result) bool { return item.NoLog })
	e.describe(result)
	return result
}

func (e *execution) loopItems() ([]value.Value, error) {
	loop := e.Task.Loop
	if strings.HasSuffix(loop.Lookup, "first_found") {
		where := value.DictOf(searchpath.SubfolderKey, searchpath.SubfolderFor(e.Task.Action))
		return e.Templar.Lookup(loop.Lookup, value.NewList(where, loop.Terms))
	}
	if loop.Lookup != "" {
		return e.Templar.Lookup(loop.Lookup, loop.Terms)
	}
	v, err := e.Templar.Resolve(loop.Terms)
	if err != nil {
		return nil, err
	}
	list, ok := v.(*value.List)
	if !ok && e.chainsErrors() {
		return nil, diag.Errorf(value.PosOf(loop.Terms), "The `loop` value must resolve to a 'list', not '%s'.", value.TypeName(v))
	}
	if !ok {
		return nil, diag.Errorf(value.PosOf(loop.Terms), "Invalid data passed to 'loop', it requires a list, got this instead: %s. "+
			"Hint: If you passed a list/dict of just one element, try adding wantlist=True to your lookup invocation "+
			"or use q/query instead of lookup.", value.Str(v))
	}
	return value.Listed(value.WithoutTuples(list)), nil
}

func (e *execution) loopControl() (*loopControl, error) {
	options := e.Task.Loop.Control
	control := &loopControl{
		variable: "item", pause: e.NumberOption(options, "pause", 0),
		extended: e.BoolOption(options, "extended", false), allItems: e.BoolOption(options, "extended_allitems", true),
	}
	if name := e.Option(options, "loop_var"); name != nil {
		control.variable = value.Str(name)
	}
	if name := e.Option(options, "index_var"); name != nil {
		control.indexVariable = value.Str(name)
	}
	if _, taken := e.scope.Lookup(control.variable); taken {
		e.warn(fmt.Sprintf("TASK: %s: The loop variable '%s' is already in use. You should set the `loop_var` value in the "+
			"`loop_control` option for the task to something else to avoid variable collisions and unexpected behavior.", e.Event.Name, control.variable))
	}
	return control, e.Err
}

func (c *loopControl) variables(items []value.Value, i int) *value.Dict {
	variables := value.NewDict(2)
	variables.Put(c.variable, items[i])
	variables.Put("ansible_loop_var", c.variable)
	if c.indexVariable != "" {
		variables.Set(c.indexVariable, i).Set("ansible_index_var", c.indexVariable)
	}
	if c.extended {
		n := len(items)
		loop := value.DictOf("index", i+1, "index0", i, "first", i == 0, "last", i == n-1, "length", n, "revindex", n-i, "revindex0", n-i-1)
		if c.allItems {
			loop.Put("allitems", value.NewList(items...))
		}
		if i+1 < n {
			loop.Put("nextitem", items[i+1])
		}
		if i > 0 {
			loop.Put("previtem", items[i-1])
		}
		variables.Put("ansible_loop", loop)
	}
	return variables
}

// runAsItem runs one item, and reports whether break_when ends the loop there.
func (e *execution) runAsItem(ctx context.Context, control *loopControl) (result *Result, stop bool, err error) {
	if result, err = e.runOnce(ctx); err != nil {
		if ctx.Err() != nil || !e.Settings.Dialect.LoopSurvivesItemErrors {
			return nil, false, err
		}
		result = e.failure(err)
		e.describe(result)
	}
	result.Data, result.LoopVars = result.Data.Copy().Update(e.loopVars), e.loopVars
	if name := e.Task.Register; name != "" && (result.Status() != event.Skipped || e.Settings.Dialect.RegistersSkippedItems) {
		registered := value.Value(result.Data.Copy())
		if result.Vague() {
			registered = e.unknown()
		}
		e.bind(e.scope.With(value.DictOf(name, registered)))
	}
	if result.Vague() { // its label and break_when may read what is unknown
		return result, false, nil
	}
	options := e.Task.Loop.Control
	if result.Label = e.loopVars.Value(control.variable); options.Value("label") != nil {
		if result.Label, err = e.Templar.Resolve(options.Value("label")); err != nil {
			result.Error = diag.Errorf(options.KeyPos("label"), "Failed to template loop_control.label: %w", err)
			result.Data.Set("failed", true).Set("msg", value.Unsafe(result.Error.Error()))
		}
	}
	if conditions := options.Value("break_when"); conditions != nil {
		var condition value.Value
		if stop, condition, err = e.All(conditions); err != nil {
			return nil, false, e.conditionError(condition, err)
		}
		result.Data.Put("break_when_result", stop)
	}
	return result, stop, nil
}

func (e *execution) report(item *Result) {
	if diff := item.Diffs(e.Job); diff != nil {
		e.Emit(diff)
	}
	report := &event.ItemResult{Outcome: item.Outcome(e.Job)}
	if !item.NoLog {
		report.Label = item.Label
	}
	e.Emit(report)
}

// summarize makes a loop's result from those of its items.
func (e *execution) summarize(items []*Result) *Result {
	result := &Result{Items: items, censorEachItem: e.Settings.Dialect.CensorsEachItem}
	if len(items) == 0 {
		result.Items = nil
		result.Data = value.DictOf("changed", false, "skipped", true, "skipped_reason", "No items in the list", "results", value.NewList())
		e.describe(result)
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
			data.Put("unreachable", true)
			result.IgnoreUnreachable = result.IgnoreUnreachable && item.IgnoreUnreachable
		}
		list.Items = append(list.Items, liftWarnings(item.Data, data))
	}
	if !data.Has("msg") {
		data.Put("msg", "All items completed")
	}
	if saysSkipped {
		if data.Put("skipped", skipped); skipped {
			data.Put("msg", "All items skipped")
		}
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
