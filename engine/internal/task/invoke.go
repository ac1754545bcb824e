package task

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"goplay/engine/internal/catalog"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

// invoke runs the task's action, or else its module.
func (e *execution) invoke(ctx context.Context) (data *value.Dict, err error) {
	if e.Plan != nil {
		if err := e.admit(); err != nil {
			return nil, err
		}
	}
	switch a, file := e.entry.Action, e.actionFile(); {
	case e.call.Async > 0 && e.call.Check:
		return value.DictOf("skipped", true, "msg", "check mode and async cannot be used on same task."), nil
	case file != "":
		data, err = e.runPythonAction(ctx, file)
	case a == nil:
		data, err = e.runModule(ctx, e.entry, e.call.Name, e.call.Args, nil)
	case e.call.Async > 0 && !a.Async:
		return nil, fmt.Errorf("This action (%s) does not support async.", e.call.Name) //nolint:staticcheck // Ansible's wording
	case e.Plan != nil && slices.Contains(dryRunActions, e.shortName()):
		data, err = e.previewCluster(ctx)
	default:
		args := e.call.Args
		e.call.Args = args.Copy() // a retry starts from the same arguments
		data, err = a.Run(ctx, &e.call)
		e.call.Args = args
	}
	if err == nil && e.call.Async > 0 && data.Has("ansible_job_id") && !data.True("failed") {
		return e.poll(ctx, data)
	}
	return data, err
}

func (e *execution) unsupported(entry *catalog.Entry) error {
	why := "it is not one of goplay's native modules, and its collection is not installed"
	if parts := strings.Split(entry.Name, "."); len(parts) > 2 && parts[0]+"."+parts[1] != "ansible.builtin" {
		why += ". Install it with `ansible-galaxy collection install " + parts[0] + "." + parts[1] + "`"
	}
	if _, short, _ := strings.Cut(entry.Name, ".win_"); short != "" {
		why = "Windows hosts are not supported"
	}
	return &action.AbortError{Cause: diag.Errorf(e.Task.Pos, "goplay can't run the module %s: %s", entry.Name, why)}
}

func (e *execution) runModule(ctx context.Context, entry *catalog.Entry, name string, args *value.Dict, payload *module.Payload) (*value.Dict, error) {
	file := e.moduleFile(entry, name)
	if file == "" && entry.Module == nil || strings.Contains(entry.Name, ".win_") {
		return nil, e.unsupported(entry)
	}
	if file == "" && !slices.Contains(entry.Module.Names(), name) {
		name = entry.Module.Name
	}
	request, err := e.newRequest(name, args)
	if err != nil {
		return nil, err
	}
	request.Payload = payload
	if e.Plan != nil && file != "" {
		return nil, e.giveUp("its module is not one of goplay's own")
	} else if e.Plan != nil && e.forecast.Ran == "" {
		return e.preview(ctx, request, entry.Module)
	}
	if file != "" {
		if payload != nil {
			return nil, fmt.Errorf("goplay's %s action can't hand a file to the module %s", e.call.Name, file)
		}
		if err := e.Bridge.PrepareModule(request, file, e.targetVariable); err != nil {
			return nil, &action.AbortError{Cause: diag.Errorf(e.Task.Pos, "%w", err)}
		}
	}
	c, err := e.connect()
	if err != nil {
		return nil, &action.AbortError{Cause: err}
	}
	var data *value.Dict
	if e.series != nil {
		data, err = e.callInSeries(ctx, c, request)
	} else {
		data, err = c.Call(ctx, request)
	}
	if err != nil {
		return nil, err
	}
	return e.fromHost(data), nil
}

func (e *execution) newRequest(name string, args *value.Dict) (*module.Request, error) {
	settings := e.Settings
	request := &module.Request{
		Module: name, Args: args, Env: e.env, Check: e.call.Check, Diff: e.call.Diff, NoLog: e.call.NoLog,
		NoSyslog: settings.NoTargetSyslog, Verbosity: settings.Verbosity, AnsibleVersion: settings.Dialect.Version.String(),
	}
	if short := catalog.BuiltinName(name); short == "setup" || short == "pip" {
		python, found, err := e.targetVariable("ansible_python_interpreter")
		if err != nil && e.Plan != nil && short == "setup" && e.doubtPython(err) {
			found = false
		} else if err != nil {
			return nil, err
		}
		if found {
			request.Python = value.Str(python)
		}
	}
	if catalog.BuiltinName(name) == "shell" && !args.True("executable") {
		shell, found, err := e.targetVariable("ansible_shell_executable")
		if err != nil {
			return nil, err
		}
		if !found {
			shell = settings.Executable
		}
		if value.Truthy(shell) && value.Str(shell) != "/bin/sh" {
			request.Args = args.Copy().Set("executable", shell)
		}
	}
	if e.StreamOutput && !e.call.NoLog {
		request.Output = func(stderr bool, text []byte) {
			e.Emit(&event.CommandOutput{Task: e.Event, Host: e.Host.Name, Stderr: stderr, Text: string(text)})
		}
	}
	// An action that asks for facts on its way needs them now.
	if e.call.Async == 0 || catalog.BuiltinName(name) == "setup" && !e.gathersFacts() {
		return request, nil
	}
	var err error
	request.Async = e.call.Async
	request.AsyncDir, err = e.asyncDir()
	return request, err
}

func (e *execution) warn(text string) { e.Emit(&event.Warning{Text: text}) }
