package bridge

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/bridge/onhost"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

// RunAction runs an action plugin, as action.Action's Run does a native one.
func (b *Bridge) RunAction(ctx context.Context, a action.Plugin) (*value.Dict, error) {
	name := actionName(a.File)
	if err := b.admit("action plugin", name, a.File); err != nil {
		return nil, err
	}
	connection, err := a.Connection()
	if err != nil {
		return nil, err
	}
	// Python sees an error's text alone, so one that is more than a failure is kept here.
	var unreachable error
	answer := func(question string, args []value.Value) (result value.Value, err error) {
		if question == "module" {
			arguments, _ := args[1].(*value.Dict)
			result, err = a.Module(value.Str(args[0]), arguments.Copy(), value.Truthy(args[2]), value.Truthy(args[3]))
			result = value.MarkUnsafe(result)
		} else {
			result, err = runShell(ctx, connection, value.Str(args[0]), value.Str(args[1]))
		}
		if _, lost := errors.AsType[*action.UnreachableError](err); lost {
			unreachable = err
		}
		return result, err
	}
	returned, err := b.run(ctx, call{function: "actions.run", trust: true, answer: answer, args: []value.Value{
		name, pluginTaskFields(a), playContext(a, connection.Endpoint()), value.ListOf(a.SearchPath()), a.Variables,
	}})
	if raised, ok := errors.AsType[*PluginError](err); ok && unreachable != nil {
		return nil, unreachable
	} else if ok {
		if raised.traceback != "" && raised.class != "ModuleNotFoundError" && !exited(raised) { // those two say more
			raised.message = "Unexpected failure during module execution: " + raised.text
		}
		return nil, &action.AbortError{Cause: raised}
	} else if err != nil {
		return nil, err
	}
	result, isDict := returned.(*value.Dict)
	if !isDict {
		return nil, errors.New("the action plugin " + a.File + " returned a " + value.TypeName(returned) + ", not a dict")
	}
	a.AlwaysShow, a.NeverShow = result.True("_ansible_verbose_always"), result.True("_ansible_verbose_override")
	for _, key := range result.Names() {
		if strings.HasPrefix(key, "_ansible_") {
			result.Delete(key)
		}
	}
	return result, nil
}

// actionName is the name by which Ansible's loader finds the file.
func actionName(file string) string {
	stem := strings.TrimSuffix(file, ".py")
	if at := strings.LastIndex(stem, "/ansible_collections/"); at >= 0 && strings.Contains(stem[at:], "/plugins/action/") {
		return strings.NewReplacer("/ansible_collections/", "", "/plugins/action/", ".", "/", ".").Replace(stem[at:])
	}
	return filepath.Base(stem)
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

func pluginTaskFields(a action.Plugin) *value.Dict {
	return value.DictOf(
		"action", a.Name, "name", a.Title(), "args", a.Args, "check_mode", a.Check, "diff", a.Diff, "no_log", a.NoLog,
		"async_val", a.Async, "delegate_to", orNone(a.DelegateTo),
	).Update(a.Keywords)
}

func playContext(a action.Plugin, e action.Endpoint) *value.Dict {
	return value.DictOf(
		"connection", e.Kind, "remote_addr", e.Address, "remote_user", orNone(e.User), "port", orNone(e.Port),
		"private_key_file", orNone(e.PrivateKeyFile), "check_mode", a.Check, "diff", a.Diff, "no_log", a.NoLog,
		"become", e.BecomeMethod != "", "become_method", orNone(e.BecomeMethod), "become_user", orNone(e.BecomeAccount),
		"executable", a.Settings.Executable,
	)
}
