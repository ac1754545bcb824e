package task

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/engine/internal/catalog"
	"goplay/engine/internal/playbook"
	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/templating"
)

// Execution is a job, for one item if it has a loop.
type Execution struct {
	*Runner
	*Job
	// Keywords evaluates with the item's variables, and with what the task has registered so far.
	Keywords
	// Entry is the module or the action. If a template names it, it is nil until the arguments are evaluated.
	Entry *catalog.Entry
	// Call is filled once the task is known to run. Until then its Args are nil.
	Call   action.Call
	Target Target
	// LoopVars holds the item's variables, or is nil.
	LoopVars *value.Dict
	// LoopItems are all the items of its loop.
	LoopItems []value.Value

	// scope is explicit, and the connection variables that are implied.
	scope, explicit *vars.Scope
	// squashed holds the package names of a whole loop, when that became one call.
	squashed *value.List
	env      []string
	invoker  invoker
}

func (r *Runner) begin(job *Job, scope *vars.Scope) *Execution {
	e := &Execution{Runner: r, Job: job, Entry: job.Task.Entry}
	e.Target.e = e
	e.invoker.e = e
	e.bind(scope)
	return e
}

func (e *Execution) bind(scope *vars.Scope) {
	e.explicit = scope.Implying(nil)
	e.scope = scope.Implying(e.Target.impliedVariable)
	monitor := e.interceptor().Monitor(ForContent)
	e.Keywords = Keywords{Step: &e.Task.Context, Templar: e.Templates.BindMonitored(e.scope, monitor)}
}

// Variables returns what the item's templates see.
func (e *Execution) Variables() *vars.Scope { return e.scope }

// Define shows variables and facts to the rest of the task, later items included. Either may be nil.
func (e *Execution) Define(variables, facts *value.Dict) {
	scope := e.scope
	if facts != nil {
		scope = scope.WithFacts(facts)
	}
	if variables != nil {
		scope = scope.With(variables)
	}
	if scope != e.scope {
		e.bind(scope)
	}
}

// keywordsFor evaluates for another purpose than content, and keeps its errors to itself.
func (e *Execution) keywordsFor(purpose Purpose) Keywords {
	keywords := Keywords{Step: e.Step, Templar: e.Templar}
	if monitor := e.interceptor().Monitor(purpose); monitor != nil {
		keywords.Templar = e.Templates.BindMonitored(e.scope, monitor)
	}
	return keywords
}

// When evaluates the task's conditions, and returns the one that is false, if any is.
func (e *Execution) When() (holds bool, falseCondition value.Value, err error) {
	keywords := e.keywordsFor(ForControl)
	return keywords.When()
}

// Environment gives the task's `environment` as NAME=value, once its arguments have been evaluated.
func (e *Execution) Environment() []string { return e.env }

// Traits are those of the task's module, as far as that is known.
func (e *Execution) Traits() *module.Traits { return &e.Entry.Spec().Traits }

func (e *Execution) wording() wording { return wording{e.Settings.Dialect, e.Task.Pos} }

// run takes the item through its stage.
func (e *Execution) run(ctx context.Context) (*Result, error) {
	e.scope.Session.NextItem()
	return e.interceptor().Item(ctx, e, e.carryOut)
}

func (e *Execution) carryOut(ctx context.Context) (*Result, error) {
	// A condition may read the delegate's variables, so that comes first. Its error counts only if the task is to run.
	var delegateErr error
	if e.Task.Kind == playbook.Module {
		delegateErr = e.Target.Delegate()
	}
	if errors.Is(delegateErr, errEmptyDelegate) {
		return nil, delegateErr
	}
	holds, condition, err := e.When()
	if err != nil {
		return nil, e.wording().conditionError(condition, err)
	}
	var result *Result
	switch {
	case !holds:
		e.Target.undelegate()
		result = e.Skipped(condition)
	case delegateErr != nil:
		err = delegateErr
	case e.Task.Kind != playbook.Module:
		result, err = e.IncludeResult()
	default:
		result, err = e.runAction(ctx)
	}
	if err == nil {
		e.Describe(result)
	}
	return result, err
}

func (e *Execution) runAction(ctx context.Context) (*Result, error) {
	err := e.prepare()
	if templating.IsArithmetic(err) { // this fails one item, and the loop goes on
		return e.wording().failure(err), nil
	}
	if err != nil {
		return nil, err
	}
	return attempts{e}.run(ctx)
}

var debuggerChoices = []string{"never", "on_skipped", "always", "on_failed", "on_unreachable"}

// prepare evaluates the task's module, arguments and keywords into a call.
func (e *Execution) prepare() error {
	task, settings := e.Task, e.Settings
	if task.Register != "" && !value.IsIdentifier(task.Register) {
		return diag.Errorf(task.Pos, "Invalid variable name in 'register' specified: '%s'", task.Register)
	}
	call := &e.Call
	call.Task = services{&e.invoker}
	call.Pos, call.Host, call.Settings = task.Pos, e.Host.Name, settings
	var err error
	if call.Name, e.Entry, err = (arguments{e}).module(); err != nil {
		return err
	}
	if call.Args, err = (arguments{e}).evaluate(); err != nil {
		return err
	}
	e.Entry = e.Catalog.Taking(e.Entry, call.Args)
	if e.env, err = evaluateEnvironment(e); err != nil {
		return err
	}
	call.Check = e.Bool(playbook.CheckMode, settings.Check)
	call.Diff = e.Bool(playbook.Diff, settings.Diff)
	call.NoLog = e.Bool(playbook.NoLog, settings.NoLog)
	call.Async = int(e.NumberOption(task.Options, "async", 0))
	for _, keyword := range []playbook.Keyword{playbook.Become, playbook.IgnoreErrors, playbook.IgnoreUnreachable} {
		e.Bool(keyword, false) // a bad value fails the task before it does anything
	}
	if when := e.Text(playbook.Debugger); when != "" && !slices.Contains(debuggerChoices, when) {
		return e.wording().placed(fmt.Errorf("'%s' is not a valid value for debugger. Must be one of %s", when, strings.Join(debuggerChoices, ", ")))
	}
	return e.Err
}

// Skipped is the result of an item whose condition is false.
func (e *Execution) Skipped(condition value.Value) *Result {
	data := value.DictOf("changed", false, "skipped", true, "skip_reason", "Conditional result was False")
	if e.Settings.Dialect.SkipNamesCondition {
		data.Put("false_condition", value.Plain(condition))
	}
	return &Result{Data: data}
}

// IncludeResult says what to include. The strategy does the rest.
func (e *Execution) IncludeResult() (*Result, error) {
	args, err := e.Templar.Resolve(e.Task.Args)
	if err != nil {
		return nil, e.wording().argumentError(err)
	}
	options := withoutOmitted(args).(*value.Dict).Copy()
	data := &value.Dict{}
	if file, isFile := options.Delete("_raw_params"); isFile {
		data.Put("include", file)
	}
	data.Put("include_args", options)
	if e.LoopVars == nil {
		data.Put("changed", false)
	}
	return &Result{Data: data}, nil
}

// failed is the described result of a task that an error kept from running.
func (e *Execution) failed(err error) *Result {
	result := e.wording().failure(err)
	e.Describe(result)
	return result
}

// Describe fills in what the strategy and the outputs need to know about how the task was set to run.
func (e *Execution) Describe(result *Result) {
	keywords := Keywords{Step: e.Step, Templar: e.Templar}
	result.IgnoreErrors = keywords.Bool(playbook.IgnoreErrors, false)
	result.IgnoreUnreachable = keywords.Bool(playbook.IgnoreUnreachable, false)
	keywords.Err = nil
	// A no_log that can't be evaluated was still meant to hide something.
	result.NoLog = result.NoLog || e.Call.NoLog || keywords.Bool(playbook.NoLog, e.Settings.NoLog) || keywords.Err != nil
	result.Args = e.Call.Args
	result.Diff = e.Call.Diff || e.Settings.Diff
	result.Delegate, result.DelegateAddress = e.Call.DelegateTo, e.Target.shownAddress()
	result.AlwaysShow, result.NeverShow = e.Call.AlwaysShow, e.Call.NeverShow
	if e.Entry != nil {
		result.Action, result.Stores = e.Entry.Name, e.Traits().Stores
	}
	if e.Settings.Dialect.ErrorsAreChained && result.Data.True("failed") && !result.Data.Has("exception") {
		result.Data = result.Data.Copy().Set("exception", noTraceback)
	}
}

// Notices evaluates `notify`.
func (e *Execution) Notices() []string {
	var notices []string
	for _, item := range value.Listed(e.Value(playbook.Notify)) {
		notices = append(notices, value.Strings(value.NewList(value.Listed(item)...))...)
	}
	return notices
}
