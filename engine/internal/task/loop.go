package task

import (
	"cmp"
	"context"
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

// loop is a task's loop under way on one host.
type loop struct {
	// e is the task outside any item.
	e       *Execution
	control *loopControl
	items   []value.Value
	// squashed holds the package names of the whole loop, when that became one call.
	squashed *value.List
	// next is the first item without an outcome, and running holds what those before it have registered.
	next    int
	running *vars.Scope
}

// itemOutcome is how one item ended. An error ends the loop, and so does last.
type itemOutcome struct {
	run    *Execution
	result *Result
	last   bool
	err    error
}

func runLoop(ctx context.Context, e *Execution) (*Result, error) {
	items, err := loopItems(e)
	if err != nil || len(items) == 0 {
		if result := e.interceptor().NoItems(e, err); result != nil {
			return result, nil
		}
	}
	if templating.IsUndefined(err) {
		// `when: x is defined` may be there to guard the loop.
		if holds, condition, failed := e.When(); !holds && failed == nil {
			result := e.Skipped(condition)
			e.Describe(result)
			return result, nil
		}
	}
	if err != nil {
		return nil, diag.Errorf(e.Task.Pos, "%w", err)
	}
	control, err := readLoopControl(e)
	if err != nil {
		return nil, err
	}
	l := &loop{e: e, control: control, items: items, running: e.scope}
	l.squashed = l.squash()
	if l.squashed != nil {
		l.items = []value.Value{l.squashed}
	}
	return l.run(ctx)
}

func loopItems(e *Execution) ([]value.Value, error) {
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
	if !ok && e.Settings.Dialect.ErrorsAreChained {
		return nil, diag.Errorf(value.PosOf(loop.Terms), "The `loop` value must resolve to a 'list', not '%s'.", value.TypeName(v))
	}
	if !ok {
		return nil, diag.Errorf(value.PosOf(loop.Terms), "Invalid data passed to 'loop', it requires a list, got this instead: %s. "+
			"Hint: If you passed a list/dict of just one element, try adding wantlist=True to your lookup invocation "+
			"or use q/query instead of lookup.", value.Str(v))
	}
	return value.Listed(value.WithoutTuples(list)), nil
}

func (l *loop) run(ctx context.Context) (*Result, error) {
	var postponed []itemOutcome
	results := make([]*Result, 0, len(l.items))
	for item := range l.outcomes(ctx) {
		if item.err != nil {
			aborted := item.run.failed(item.err)
			aborted.NoLog = aborted.NoLog || slices.ContainsFunc(results, func(earlier *Result) bool { return earlier.NoLog })
			return aborted, nil
		}
		results = append(results, item.result)
		if ChangesInventory(l.e.Task) {
			postponed = append(postponed, item)
		} else {
			item.run.reportItem(item.result)
		}
	}
	// Only now, so that every item saw the same inventory.
	for _, item := range postponed {
		err := item.run.changeInventory(item.result)
		item.run.reportItem(item.result)
		if err != nil {
			return nil, err
		}
	}
	return l.summarize(results), nil
}

// outcomes runs the items in order.
func (l *loop) outcomes(ctx context.Context) iter.Seq[itemOutcome] {
	return func(yield func(itemOutcome) bool) {
		going := len(l.items) > 0
		ahead := len(l.items) > 1 && l.mayGoAhead()
		deliver := func(item itemOutcome) bool {
			l.next++
			// An item that went ahead knows less than running does, but for what it has registered itself.
			if !ahead || item.err != nil || l.registers(item.result) {
				l.running = item.run.scope
			}
			ahead = ahead && isFar(&item.run.Target)
			going = yield(item) && !item.last && l.next < len(l.items)
			return going
		}
		for going {
			if ahead {
				l.runSeries(ctx, deliver)
			} else {
				deliver(l.runItem(ctx, l.e.Job, l.next))
			}
		}
	}
}

// registers reports whether the following items see this item's result.
func (l *loop) registers(item *Result) bool {
	return l.e.Task.Register != "" && (item.Status() != event.Skipped || l.e.Settings.Dialect.RegistersSkippedItems)
}

func (l *loop) runItem(ctx context.Context, job *Job, index int) (item itemOutcome) {
	variables := l.control.variables(l.items, index)
	e := l.e.begin(job, l.running.With(variables))
	e.LoopVars, e.LoopItems, e.squashed = variables, l.items, l.squashed
	item.run = e
	if index > 0 && l.control.pause > 0 {
		if item.err = job.interceptor().Wait(ctx, Wait{For: seconds(l.control.pause)}); item.err != nil {
			return item
		}
	}
	item.result, item.err = e.run(ctx)
	if item.err != nil && ctx.Err() == nil && e.Settings.Dialect.LoopSurvivesItemErrors {
		item.result, item.err = e.failed(item.err), nil
	}
	if item.err == nil {
		item.last, item.err = l.finishItem(e, item.result)
	}
	return item
}

// finishItem registers and labels an item's result, and reports whether break_when ends the loop there.
func (l *loop) finishItem(e *Execution, result *Result) (last bool, err error) {
	result.Data = result.Data.Copy().Update(e.LoopVars)
	result.LoopVars = e.LoopVars
	standIn := result.standIn()
	if l.registers(result) {
		registered := cmp.Or(standIn, value.Value(result.Data.Copy()))
		e.Define(value.DictOf(e.Task.Register, registered), nil)
	}
	if standIn != nil { // its label and break_when may read what isn't known
		return false, nil
	}
	options := e.Task.Loop.Control
	result.Label = e.LoopVars.Value(l.control.variable)
	if label := options.Value("label"); label != nil {
		if result.Label, err = e.Templar.Resolve(label); err != nil {
			result.Error = diag.Errorf(options.KeyPos("label"), "Failed to template loop_control.label: %w", err)
			result.Data.Set("failed", true).Set("msg", value.Unsafe(result.Error.Error()))
		}
	}
	conditions := options.Value("break_when")
	if conditions == nil {
		return false, nil
	}
	last, condition, err := e.All(conditions)
	if err != nil {
		return false, e.wording().conditionError(condition, err)
	}
	result.Data.Put("break_when_result", last)
	return last, nil
}

func (j *Job) reportItem(result *Result) {
	if diff := result.Diffs(j); diff != nil {
		j.Emit(diff)
	}
	report := &event.ItemResult{Outcome: result.Outcome(j)}
	if !result.NoLog {
		report.Label = result.Label
	}
	j.Emit(report)
}
