package task

import (
	"context"
	"errors"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/remote/connection"
	"goplay/internal/sdk/action"
)

// NeedsAnsible returns why only Ansible's own connection can carry out a prepared item, or nil.
func (e *Execution) NeedsAnsible() *connection.ForeignError {
	if native := e.Entry.Action; native != nil && native.Offline && e.Entry.ActionFile == "" {
		return nil
	}
	_, err := e.Target.Connect() // whoever uses the connection reports any other error
	return foreign(err)
}

// BypassesHostLoop reports whether a task's action runs for the first host alone, as pause does.
func (r *Runner) BypassesHostLoop(t *playbook.Task) bool {
	switch {
	case t.Entry == nil:
		return false
	case t.Entry.ActionFile != "":
		return r.Python.BypassesHostLoop(t.Action, searched(t), t.Entry.ActionFile)
	}
	return t.Entry.Action != nil && t.Entry.Action.Once
}

// searched is a task's `collections` as Ansible keeps it, which ends with its own plugins.
func searched(t *playbook.Task) []string {
	collections := t.Collections
	if len(collections) > 0 && !slices.Contains(collections, names.Builtin) && !slices.Contains(collections, names.Legacy) {
		return append(slices.Clip(collections), names.Legacy)
	}
	return collections
}

func foreign(err error) *connection.ForeignError {
	why, _ := errors.AsType[*connection.ForeignError](err)
	return why
}

// runThroughAnsible leaves the action, its modules, become and the connection to Ansible's own plugins.
func (v *invoker) runThroughAnsible(ctx context.Context, why *connection.ForeignError) (*value.Dict, error) {
	e := v.e
	send := func(ctx context.Context) (*value.Dict, error) {
		if err := e.Catalog.CheckPlugin(why.Kind, why.Name); err != nil {
			return nil, &action.AbortError{Cause: diag.Errorf(e.Task.Pos, "%w", why.Explain(err))}
		}
		plugin, err := v.plugin()
		if err != nil {
			return nil, &action.AbortError{Cause: err}
		}
		return e.Python.RunAction(ctx, plugin)
	}
	return e.interceptor().Module(ctx, e, &ModuleCall{ThroughAnsible: send, invoker: v})
}

// runPythonAction runs a project's or a collection's action plugin over goplay's connection.
func (v *invoker) runPythonAction(ctx context.Context, file string) (*value.Dict, error) {
	e := v.e
	plugin, err := v.plugin()
	if err != nil {
		return nil, &action.AbortError{Cause: err}
	}
	route := &action.Route{Module: func(name string, args *value.Dict, async, check bool) (*value.Dict, error) {
		defer func(async int, check bool) { e.Call.Async, e.Call.Check = async, check }(e.Call.Async, e.Call.Check)
		e.Call.Check = check
		if !async {
			e.Call.Async = 0
		}
		return v.runModuleForPlugin(ctx, name, args)
	}}
	if route.Elevated, err = v.Connection(); err != nil {
		return nil, err
	}
	if route.Login, err = e.Target.connectWithoutBecome(); err != nil {
		return nil, &action.AbortError{Cause: err}
	}
	plugin.File, plugin.Route = file, route
	return e.Python.RunAction(ctx, plugin)
}

// resetThroughAnsible carries out `meta: reset_connection`, with an action that needs the connection and is never run.
func (v *invoker) resetThroughAnsible(ctx context.Context) error {
	e := v.e
	e.Call.Task, e.Call.Name, e.Call.Host, e.Call.Args = services{v}, "ansible.builtin.raw", e.Host.Name, &value.Dict{}
	plugin, err := v.plugin()
	if err != nil {
		return err
	}
	return e.Python.ResetConnection(ctx, plugin)
}

// plugin describes the item to Ansible's executor, which works out the implied connection variables itself.
func (v *invoker) plugin() (action.Plugin, error) {
	e := v.e
	call, k := &e.Call, e.keywordsFor(ForControl)
	environment := value.NewDict(len(e.env))
	for _, entry := range e.env {
		name, text, _ := strings.Cut(entry, "=")
		environment.Put(name, text)
	}
	plugin := action.Plugin{
		Call: call, Definition: e.Task, Polled: v.reportPolled,
		Variables: PluginVariables{Templar: e.Templates.BindMonitored(e.explicit, e.interceptor().Monitor(ForContent))},
		Fields: value.DictOf(
			"action", call.Name, "args", call.Args, "collections", searched(e.Task), "environment", value.NewList(environment),
			"check_mode", call.Check, "diff", call.Diff, "no_log", call.NoLog, "async_val", call.Async, "delegate_to", nil,
			"poll", int(k.NumberOption(e.Task.Options, "poll", float64(e.Settings.PollInterval))),
		),
		LaterFields: value.DictOf("timeout", k.Int(playbook.Timeout, e.Settings.TaskTimeout), "name", e.ownName()),
	}
	for _, keyword := range []playbook.Keyword{
		playbook.Connection, playbook.RemoteUser, playbook.Port,
		playbook.Become, playbook.BecomeMethod, playbook.BecomeUser, playbook.BecomeExe, playbook.BecomeFlags,
	} {
		if given := k.Value(keyword); given != nil {
			plugin.Fields.Set(keyword.String(), given)
		}
	}
	for _, keyword := range []playbook.Keyword{playbook.RunOnce, playbook.IgnoreErrors, playbook.IgnoreUnreachable, playbook.DelegateFacts} {
		if given := k.Value(keyword); given != nil {
			plugin.LaterFields.Set(keyword.String(), k.AsBool(keyword.String(), given, false))
		}
	}
	if call.DelegateTo != "" {
		plugin.Fields.Set("delegate_to", call.DelegateTo)
		plugin.DelegateVariables = PluginVariables{Templar: e.Target.templar}
	}
	return plugin, k.Err
}

// ownName is the task's evaluated name, without its role's.
func (e *Execution) ownName() string {
	if e.Task.Name == nil {
		return ""
	}
	return strings.TrimPrefix(e.Event.Name, e.Event.Role+" : ")
}

func (v *invoker) reportPolled(status *value.Dict) {
	e := v.e
	visible := (&Result{Data: status, NoLog: e.Call.NoLog}).visible()
	e.Emit(&event.AsyncPoll{Task: e.Event, Host: e.Host.Name, JobID: status.Text("ansible_job_id"), State: event.AsyncRunning, Data: visible})
}
