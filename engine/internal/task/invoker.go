package task

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"goplay/engine/internal/catalog"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

// invoker starts a prepared item's action, and sends the modules that this asks for to the target.
type invoker struct {
	e *Execution
	// moduleErr keeps the kind of the last module's failure, which an action passes on only as a result.
	moduleErr atomic.Pointer[error]
}

// invoke makes one attempt, over goplay's connection or else over Ansible's.
func (v *invoker) invoke(ctx context.Context) (*value.Dict, error) {
	if call := &v.e.Call; call.Async > 0 && call.Check && !v.e.Settings.Dialect.AsyncInCheckMode {
		call.Unjudged = true
		return value.DictOf("failed", true, "msg", "check mode and async cannot be used on same task."), nil
	}
	if why := v.e.NeedsAnsible(); why != nil {
		return v.runThroughAnsible(ctx, why)
	}
	data, err := v.runAction(ctx)
	if why := foreign(err); why != nil { // the first call has found that no agent fits the host
		return v.runThroughAnsible(ctx, why)
	}
	return data, err
}

// runAction runs the task's action, or else its module.
func (v *invoker) runAction(ctx context.Context) (data *value.Dict, err error) {
	e := v.e
	call, native := &e.Call, e.Entry.Action
	if !e.isOffline() {
		if err := e.pace.awaitDaemon(ctx, e.Task); err != nil {
			return nil, err
		}
		if !e.Traits().Batchable { // those only read and write files and accounts
			defer e.pace.noteProgram()
		}
	}
	switch file := e.Catalog.ActionFile(e.Entry); {
	case file != "":
		data, err = v.runPythonAction(ctx, file)
	case native == nil:
		data, err = v.runModule(ctx, e.Entry, call.Name, call.Args, nil)
	case call.Async > 0 && !native.Async:
		return nil, fmt.Errorf("This action (%s) does not support async.", call.Name)
	default:
		args := call.Args
		call.Args = args.Copy() // a retry starts from the same arguments
		data, err = native.Run(ctx, call)
		call.Args = args
	}
	v.takeDaemonMark(data) // an action may have used the connection itself
	if err == nil && call.Async > 0 && data.Has("ansible_job_id") && !data.True("failed") {
		return v.poll(ctx, data)
	}
	return data, err
}

// isOffline reports whether the task's action is sure to reach no host.
func (e *Execution) isOffline() bool { return e.Entry.Action != nil && e.Entry.Action.Offline }

// Connection implements action.Task.
func (v *invoker) Connection() (action.Connection, error) {
	c, err := v.e.Target.Connect()
	if err != nil {
		return nil, &action.AbortError{Cause: err}
	}
	return c, nil
}

// RunModule implements action.Task.
func (v *invoker) RunModule(ctx context.Context, name string, args *value.Dict, payload *module.Payload) (*value.Dict, error) {
	entry, err := v.resolve(name, nil)
	if err != nil {
		return nil, err
	}
	if v.e.Entry.Action.ChoosesModule {
		defaults, err := moduleDefaults{v.e}.of(entry, args)
		if err != nil {
			return nil, err
		}
		args = defaults.Update(args)
	}
	return v.runModule(ctx, entry, name, args, payload)
}

// resolve finds a module that an action asks for.
func (v *invoker) resolve(name string, collections []string) (*catalog.Entry, error) {
	entry, err := v.e.Catalog.Resolve(name, collections)
	if entry == nil && err == nil {
		err = fmt.Errorf("%w for %s.", action.ErrNoModule, name)
	}
	return entry, err
}

func (v *invoker) runModule(ctx context.Context, entry *catalog.Entry, name string, args *value.Dict, payload *module.Payload) (*value.Dict, error) {
	e := v.e
	call := &ModuleCall{File: v.moduleFile(entry, name), invoker: v}
	if call.File == "" && entry.Module == nil {
		return nil, v.unsupported(entry)
	}
	if call.File == "" {
		call.Native = entry.Module
		if !slices.Contains(entry.Module.Names(), name) {
			name = entry.Module.Name
		}
	}
	var err error
	if call.Request, err = v.NewRequest(name, args); err != nil {
		return nil, err
	}
	call.Request.Payload = payload
	data, err := e.interceptor().Module(ctx, e, call)
	if err != nil {
		return nil, err
	}
	return v.fromHost(data), nil
}

func (v *invoker) unsupported(entry *catalog.Entry) error {
	err := v.e.Catalog.CheckEntry(&catalog.Entry{Name: entry.Name})
	if err == nil {
		err = fmt.Errorf("The module %s was not found in configured module paths", entry.Name)
	}
	return &action.AbortError{Cause: diag.Errorf(v.e.Task.Pos, "%w", err)}
}

// NewRequest implements action.Task.
func (v *invoker) NewRequest(name string, args *value.Dict) (*module.Request, error) {
	e := v.e
	call, settings := &e.Call, e.Settings
	request := &module.Request{
		Module: name, Args: args, Env: e.env, Check: call.Check, Diff: call.Diff, NoLog: call.NoLog,
		Verbosity: settings.Verbosity, AnsibleVersion: settings.Dialect.Version.String(), ProgramAge: e.pace.programAge(),
	}
	if err := v.addSettings(request); err != nil {
		return nil, err
	}
	spec := e.Catalog.BuiltinSpec(name)
	if err := v.addInterpreters(request, &spec.Traits); err != nil {
		return nil, err
	}
	if e.StreamOutput && !call.NoLog {
		request.Output = func(stderr bool, text []byte) {
			e.Emit(&event.CommandOutput{Task: e.Event, Host: e.Host.Name, Stderr: stderr, Text: string(text)})
		}
	}
	// An action that asks for facts on its way needs them now.
	if call.Async == 0 || spec.GathersFacts && !e.Traits().GathersFacts {
		return request, nil
	}
	var err error
	request.Async = call.Async
	request.AsyncDir, err = v.asyncDir()
	return request, err
}

// addSettings applies those that every module gets. The task's own variables decide, even under delegate_to.
func (v *invoker) addSettings(request *module.Request) error {
	s := v.e.Settings.For(v.e.Templar.Variable)
	s.Refuse("PYTHON_MODULE_RLIMIT_NOFILE")
	request.NoSyslog = s.Bool("DEFAULT_NO_TARGET_SYSLOG")
	request.SyslogFacility = s.Text("DEFAULT_SYSLOG_FACILITY")
	request.SyslogPrefix = s.Text("TARGET_LOG_INFO")
	return s.Err()
}

// addInterpreters tells a module that asks for them which Python and which shell the target's variables name.
func (v *invoker) addInterpreters(request *module.Request, traits *module.Traits) error {
	target := &v.e.Target
	if traits.NeedsPython {
		s := v.e.Settings.For(target.Variable)
		request.Python = s.Text("INTERPRETER_PYTHON")
		request.PythonCandidates = append(target.discoveredPython(), s.List("INTERPRETER_PYTHON_FALLBACK")...)
		if s.Err() != nil {
			return s.Err()
		}
	}
	if traits.ShellParam == "" || request.Args.True(traits.ShellParam) {
		return nil
	}
	shell, found, err := target.Variable("ansible_shell_executable")
	if err != nil {
		return err
	}
	if !found {
		shell = v.e.Settings.Executable
	}
	if value.Truthy(shell) && value.Str(shell) != "/bin/sh" {
		request.Args = request.Args.Copy().Set(traits.ShellParam, shell)
	}
	return nil
}

// fromHost makes a module's result safe to keep, and adds what Ansible's controller adds.
func (v *invoker) fromHost(data *value.Dict) *value.Dict {
	if err := module.TakeError(data); err != nil {
		v.moduleErr.Store(new(err))
	}
	v.takeDaemonMark(data)
	for _, name := range data.Names() {
		if strings.HasPrefix(name, "_ansible_") || slices.Contains(inventoryKeys, name) {
			data.Delete(name)
		}
	}
	if results, has := data.Get("results"); has && value.TypeName(results) != "list" {
		data.Delete("results")
		data.Put("ansible_module_results", results)
		v.e.warn("Found internal 'results' key in module return, renamed to 'ansible_module_results'.")
	}
	for _, stream := range []string{"stdout", "stderr"} {
		if data.Has(stream) && !data.Has(stream+"_lines") {
			data.Put(stream+"_lines", value.UnsafeLines(data.Text(stream)))
		}
	}
	return data
}

func (v *invoker) takeDaemonMark(data *value.Dict) {
	if data.Has(module.StartedDaemonKey) {
		data.Delete(module.StartedDaemonKey)
		v.e.pace.noteDaemon(v.e.Task)
	}
}

func (v *invoker) takeModuleError() error {
	if err := v.moduleErr.Swap(nil); err != nil {
		return *err
	}
	return nil
}
