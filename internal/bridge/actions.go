package bridge

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/bridge/onhost"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

// RunAction runs an action through Ansible's own classes, as action.Action's Run does a native one.
func (b *Bridge) RunAction(ctx context.Context, a action.Plugin) (*value.Dict, error) {
	returned, err := b.callWithTask(ctx, "actions.run", a)
	if raised, ok := errors.AsType[*PluginError](err); ok {
		if raised.traceback != "" && raised.ErrorKind() == "" && exited(raised) == nil { // those two say more
			raised.message = "Unexpected failure during module execution: " + raised.text
		}
		return nil, &action.AbortError{Cause: raised}
	} else if err != nil {
		return nil, err
	}
	outcome := returned.(*value.Dict)
	if outcome.Has("unreachable") {
		return nil, &action.UnreachableError{Cause: errors.New(outcome.Text("unreachable"))}
	}
	result := outcome.Dict("result")
	if result == nil {
		return nil, errors.New("the action plugin " + a.Name + " returned a " + value.TypeName(outcome.Value("result")) + ", not a dict")
	}
	a.Unjudged = outcome.True("final")
	a.NoLog = a.NoLog || result.True("_ansible_no_log")
	a.AlwaysShow, a.NeverShow = result.True("_ansible_verbose_always"), result.True("_ansible_verbose_override")
	for _, key := range result.Names() {
		if strings.HasPrefix(key, "_ansible_") {
			result.Delete(key)
		}
	}
	return result, nil
}

// BypassesHostLoop reports whether the action plugin in that file asks to run for the first host alone. One that can't
// be loaded doesn't, and its task says why.
func (b *Bridge) BypassesHostLoop(name string, collections []string, file string) bool {
	if b.options.Settings.NativeOnly || !b.hasAnsible() {
		return false
	}
	ask, _ := b.bypassers.LoadOrStore(file, sync.OnceValue(func() bool {
		bypasses, _ := b.inMain(call{function: "actions.bypasses_host_loop", args: []value.Value{name, value.ListOf(collections)}})
		return value.Truthy(bypasses)
	}))
	return ask.(func() bool)()
}

// ResetConnection resets the connection of Ansible's that an action would use.
func (b *Bridge) ResetConnection(ctx context.Context, a action.Plugin) error {
	_, err := b.callWithTask(ctx, "actions.reset", a)
	return err
}

// ClosePersistent ends the sessions that Ansible's connections have left open for later tasks.
func (b *Bridge) ClosePersistent() {
	sockets := value.NewList()
	b.persistent.Range(func(path, _ any) bool {
		sockets.Append(path)
		b.persistent.Delete(path)
		return true
	})
	if len(sockets.Items) > 0 {
		_, _ = b.inMain(call{function: "actions.close_persistent", args: []value.Value{sockets}}) // they also time out
	}
}

func (b *Bridge) callWithTask(ctx context.Context, function string, a action.Plugin) (value.Value, error) {
	kind, name := "action plugin", a.Name
	if a.Route == nil {
		kind, name = "connection to", cmp.Or(a.DelegateTo, a.Host)
	}
	if err := b.require(kind, name, a.File); err != nil {
		return nil, &action.AbortError{Cause: err}
	}
	b.prepare("actions.prepare", a.Name, a.Fields.Value("collections"))
	process, err := b.forkOf(a.Variables.Session())
	if err != nil {
		return nil, err
	}
	process.connected = process.connected || a.Route == nil
	s := b.options.Settings
	details := value.DictOf(
		"host", a.Host, "fields", a.Fields, "later_fields", a.LaterFields, "search_path", a.SearchPath(), "route", nil,
		"passwords", value.DictOf("conn_pass", orNone(s.RemotePassword), "become_pass", orNone(s.BecomePassword)),
	)
	if a.Route != nil {
		end := a.Route.Elevated.Endpoint()
		details.Set("route", value.DictOf("connection", end.Kind, "become", end.BecomeMethod))
	}
	answers := &actionAnswers{bridge: b, ctx: ctx, plugin: a}
	args := []value.Value{b.run.Part(a.Definition), details, a.Variables, a.DelegateVariables}
	returned, err := process.call(ctx, call{function: function, trust: true, args: args, answer: answers.answer})
	if diag.KindOf(answers.failure) == diag.NeedsAnsible { // whatever the plugin made of that
		return nil, answers.failure
	}
	return returned, err
}

// actionAnswers serves the questions of one action.
type actionAnswers struct {
	bridge *Bridge
	ctx    context.Context // it lives within one call
	plugin action.Plugin
	// failure is the last error, of which Python sees only the text.
	failure error
}

func (a *actionAnswers) answer(question string, args []value.Value) (result value.Value, err error) {
	route := a.plugin.Route
	switch question {
	case "unreachable":
		_, unreachable := errors.AsType[*action.UnreachableError](a.failure)
		return unreachable, nil
	case "persistent":
		a.bridge.persistent.Store(value.Str(args[0]), true)
	case "polled":
		a.plugin.Polled(args[0].(*value.Dict))
	case "reset":
		route.Elevated.Reset()
	case "module":
		arguments, _ := args[1].(*value.Dict)
		result, err = route.Module(value.Str(args[0]), arguments.Copy(), value.Truthy(args[2]), value.Truthy(args[3]))
		result = value.MarkUnsafe(result)
	case "shell":
		connection := route.Login
		if value.Truthy(args[2]) {
			connection = route.Elevated
		}
		result, err = runShell(a.ctx, connection, value.Str(args[0]), value.Str(args[1]))
	default:
		return nil, errOtherQuestion
	}
	a.failure = err
	return result, err
}

func runShell(ctx context.Context, connection action.Connection, command, input string) (*value.Dict, error) {
	request := &module.Request{}
	onhost.FillShell(request, command, input)
	result, err := connection.Call(ctx, request)
	if err == nil && result.True("failed") {
		err = errors.New(result.Text("msg"))
	}
	return result, err
}

func orNone[T comparable](v T) value.Value {
	var zero T
	if v == zero {
		return nil
	}
	return v
}
