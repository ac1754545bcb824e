package system

import (
	"context"
	"errors"
	"slices"
	"strings"

	"goplay/internal/base/event"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/modules"
)

func serviceAction() *action.Action {
	spec := modules.Find("service").Spec
	spec.Params = append([]module.Param{
		{Name: "use", Default: "auto", Doc: "The module to hand the task to. By default, the one named after the host's service_mgr fact."},
	}, spec.Params...)
	spec.OpenEnded = true
	return &action.Action{Spec: spec, Run: runService, Async: true, ChoosesModule: true}
}

func runService(ctx context.Context, call *action.Call) (*value.Dict, error) {
	manager := "auto"
	if use, given := call.Args.Delete("use"); given {
		name, isText := value.AsString(use)
		if !isText {
			return nil, module.Failf(nil, "use must name a service module, and is %s", value.Repr(use))
		}
		manager = strings.ToLower(name)
	}
	if manager == "auto" {
		var err error
		if manager, err = targetFact(ctx, call, "service_mgr"); err != nil {
			return nil, err
		}
		// A host names its manager, so that name must not be able to pick just any module.
		if !slices.Contains([]string{"systemd", "sysvinit", "openwrt_init", "runit"}, manager) {
			manager = "service"
		}
	}
	if collection, short := names.Plugin(manager).Split(); collection == names.Builtin {
		manager = short
	}
	if manager == "systemd" || manager == "systemd_service" {
		for _, unused := range []string{"pattern", "runlevel", "sleep", "arguments", "args"} {
			if _, given := call.Args.Delete(unused); given {
				call.Emit(&event.Warning{Text: `Ignoring "` + unused + `" as it is not used in "` + manager + `"`})
			}
		}
	}
	if !strings.Contains(manager, ".") {
		manager = "ansible.legacy." + manager
	}
	result, err := call.RunModule(ctx, manager, call.Args, nil)
	if errors.Is(err, action.ErrNoModule) {
		return call.RunModule(ctx, "ansible.legacy.service", call.Args, nil)
	}
	return result, err
}

// targetFact returns a fact of the host that the task runs on, and asks the host only if facts weren't gathered.
func targetFact(ctx context.Context, call *action.Call, name string) (string, error) {
	if known, _, err := call.TargetVariable("ansible_facts"); err == nil {
		if facts, ok := known.(*value.Dict); ok && facts.Text(name) != "" {
			return facts.Text(name), nil
		}
	}
	request, err := call.NewRequest(setupModule, value.DictOf("gather_subset", []string{"!all", "!min", name}, "filter", name))
	if err != nil {
		return "", err
	}
	request.Async = 0
	connection, err := call.Connection()
	if err != nil {
		return "", err
	}
	result, err := connection.Call(ctx, request)
	if err == nil && result.True("failed") {
		err = module.Failf(nil, "Could not find the host's %s: %s", name, result.Text("msg"))
	}
	return result.Dict("ansible_facts").Text("ansible_" + name), err
}
