package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/engine/plan"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/module"
	"goplay/internal/sdk/overlay"
)

// Forecast is what a plan knows of a result beyond its Data.
type Forecast struct {
	// Undecided says why nothing is known. WouldRun says that it would start a command, and Vague that only its status
	// is known.
	Undecided       string
	WouldRun, Vague bool
	// MayChange says that it isn't known whether the task would notify its handlers.
	MayChange bool
	// Ran is the command that was really run.
	Ran string
	// Unknown and UnknownFacts hold the variables and the facts that it may set.
	Unknown, UnknownFacts *value.Dict
}

// The controller actions that do nothing but steer the play, or call modules through the engine.
var previewedActions = []string{
	"add_host", "assert", "debug", "fail", "group_by", "include_vars", "set_fact", "set_stats", "validate_argument_spec",
	"assemble", "copy", "template", "unarchive", "gather_facts", "package", "service", "dnf",
}

var commandModules = []string{"command", "shell", "raw", "script"}

// errUndecided ends an action whose outcome is in the execution's forecast.
var errUndecided = errors.New("the plan can't decide this task")

func (e *execution) shortName() string {
	if e.entry == nil {
		return ""
	}
	return overlay.ShortName(e.entry.Name)
}

// giveUp keeps the first reason. An action may run modules side by side.
func (e *execution) giveUp(reason string) error {
	e.forecasting.Lock()
	defer e.forecasting.Unlock()
	e.forecast.Undecided = cmp.Or(e.forecast.Undecided, reason)
	return errUndecided
}

// planOnce stands in for runOnce.
func (e *execution) planOnce(ctx context.Context) (*Result, error) {
	doubt := e.Doubt
	if task := e.Plan.Lost(e.Host.Name); task != "" {
		doubt = plan.AfterLoss(task)
	} else if holds, _, err := e.When(); doubt != "" && !holds && err == nil {
		doubt = "" // it is skipped either way
	}
	if doubt != "" {
		return e.undecided(doubt), nil
	}
	result, err := e.carryOut(ctx)
	if ctx.Err() != nil {
		return result, err
	}
	if reason := e.reasonToDoubt(result, err); reason != "" {
		return e.undecided(reason), nil
	}
	if e.forecast.WouldRun {
		return e.withheld(), nil
	}
	if err == nil {
		if result.Status() == event.Skipped || strings.HasPrefix(result.Data.Text("stdout"), "skipped, since ") {
			e.forecast.Ran = "" // `creates` or `removes` held it back
		}
		e.doubtStaleFacts(result)
		result.Forecast = &e.forecast
	}
	return result, err
}

// reasonToDoubt says why what the task gave may not be what a run would give.
func (e *execution) reasonToDoubt(result *Result, err error) string {
	message := ""
	switch {
	case e.forecast.Undecided != "" || e.forecast.WouldRun:
		return e.forecast.Undecided
	case err != nil:
		message = err.Error()
	case result.Status() == event.Failed:
		message = fmt.Sprint(result.Error, result.Data.Text("msg"), result.Data.Text("message"))
	default:
		if e.forecast.Vague && e.Task.Register != "" && (e.Task.Options.Has("changed_when") || e.Task.Options.Has("failed_when")) {
			return "its conditions read a result that is only partly known"
		}
		return ""
	}
	if unknown := value.UnknownIn(message); unknown != nil {
		return unknown.Error()
	}
	if e.forecast.Ran != "" && e.machine().Pending() {
		return "its command fails now, but what is planned before it may change that"
	}
	return e.missingOnController(message)
}

// missingOnController doubts the failure to find a file that an earlier task may put on the controller.
func (e *execution) missingOnController(message string) string {
	for _, sign := range []string{"Could not find or access", "could not locate file", "No file was found", "Unable to access the file", "was not found"} {
		if strings.Contains(message, sign) && e.Plan.Controller().Pending() {
			return "it needs a file that an earlier task may put on the controller"
		}
	}
	return ""
}

// machine returns the overlay of the task's target, or of its own host where the target isn't known.
func (e *execution) machine() *plan.Machine {
	if e.call.DelegateTo == "" {
		_ = e.delegate() // then the host's own stands in
		e.Err = nil
	}
	name := cmp.Or(e.call.DelegateTo, e.Host.Name)
	if c, err := e.connect(); err == nil {
		return e.Plan.Machine(name, c.Endpoint())
	}
	e.Err = nil
	return e.Plan.Named(name)
}

// admit decides whether the task's action may start in a plan.
func (e *execution) admit() error {
	name := e.shortName()
	isCommand := slices.Contains(commandModules, name)
	switch {
	case e.actionFile() != "" || e.entry.ModuleFile != "" || e.entry.Action == nil && e.entry.Module == nil:
		return e.giveUp("its module is not one of goplay's own")
	case e.call.Async > 0:
		return e.giveUp("it would start a background job")
	case isCommand && !e.call.Check && e.Value(playbook.CheckMode) != nil:
		if e.machine().Affects(e.words()) {
			return e.giveUp("its command would meet something that is only planned, so it was not run")
		}
		if e.forecast.Ran = e.commandLine(); e.call.NoLog {
			e.forecast.Ran = "(hidden by no_log)"
		}
	case name == "raw" || name == "script" && !e.call.Args.Has("creates") && !e.call.Args.Has("removes"):
		e.forecast.WouldRun = !e.call.Check
		if !e.call.Check {
			return errUndecided
		}
		return e.giveUp("the plan doesn't simulate " + name)
	case e.entry.Action != nil && !slices.Contains(previewedActions, name) && !slices.Contains(dryRunActions, name):
		return e.giveUp("the plan doesn't simulate " + name)
	}
	return nil
}

// commandLine is the command as it was written, since a variable in it may hold a secret.
func (e *execution) commandLine() string {
	args := e.Task.Args
	return cmp.Or(args.Text("_raw_params"), args.Text("cmd"), shlex.Join(value.Strings(args.Value("argv"))), e.call.Name)
}

// preview runs a module against the overlay. Every module's request passes through here in a plan.
func (e *execution) preview(ctx context.Context, request *module.Request, native *module.Module) (*value.Dict, error) {
	if native == nil || overlay.KindOf(native.Name) == overlay.Opaque {
		return nil, e.giveUp("the plan doesn't simulate " + overlay.ShortName(request.Module))
	}
	c, err := e.connect()
	if err != nil {
		return nil, err
	}
	target := cmp.Or(e.call.DelegateTo, e.Host.Name)
	machine := e.Plan.Machine(target, c.Endpoint())
	hide := e.call.NoLog || e.Step.Setting(playbook.Diff) != nil && !e.call.Diff || e.holdsSecret() && !e.Plan.ShowSecrets
	var data *value.Dict
	reply, err := machine.Preview(target, e.Event.Name, hide, func(state string) (string, error) {
		request.Plan = state
		if data, err = c.Call(ctx, request); err != nil {
			return "", err
		}
		text, replied := data.Delete(overlay.ReplyKey)
		if !replied { // the agent did not start
			return "", errors.New(strings.TrimSpace(data.Text("msg") + "\n" + data.Text("module_stderr")))
		}
		answer, _ := value.AsString(text)
		return answer, nil
	})
	switch {
	case err != nil && machine.Pending():
		return nil, e.giveUp("it can't connect as its user now, but what is planned before it may change that")
	case err != nil:
		return nil, err
	case reply.Undecided != "":
		return nil, e.giveUp(reply.Undecided)
	}
	if reply.ReadHidden {
		e.noteSecret()
	}
	e.forecasting.Lock()
	defer e.forecasting.Unlock()
	e.forecast.Vague = e.forecast.Vague || reply.Vague
	if e.forecast.WouldRun = reply.WouldRun; reply.WouldRun {
		return nil, errUndecided
	}
	return e.fromHost(data), nil
}

// Foreseen is a task's outcome as the plan reports it.
func (r *Result) Foreseen() plan.Outcome {
	outcome := plan.Outcome{Status: plan.OK}
	var undecided string
	wouldRun := false
	for _, item := range r.Each() {
		if f := item.Forecast; f != nil {
			undecided, wouldRun = cmp.Or(undecided, f.Undecided), wouldRun || f.WouldRun
			if f.Ran != "" {
				outcome.Commands = append(outcome.Commands, f.Ran)
			}
		}
		if status := item.Status(); outcome.Reason == "" && (status == event.Failed || status == event.Unreachable) {
			if outcome.Reason = item.Data.Text("msg"); r.NoLog {
				outcome.Reason = "(hidden by no_log)"
			}
		}
	}
	switch status := r.Status(); {
	case status == event.Failed && r.IgnoreErrors || status == event.Unreachable && r.IgnoreUnreachable:
		outcome.Status = plan.Ignored
	case status == event.Failed:
		outcome.Status = plan.Failed
	case status == event.Unreachable:
		outcome.Status = plan.Unreachable
	case undecided != "":
		outcome.Status, outcome.Reason = plan.Undecided, undecided
	case wouldRun:
		outcome.Status = plan.WouldRun
	case status == event.Skipped:
		outcome.Status = plan.Skipped
	case outcome.Commands != nil:
		outcome.Status = plan.Ran
	case r.Changed():
		outcome.Status = plan.Changed
	}
	return outcome
}
