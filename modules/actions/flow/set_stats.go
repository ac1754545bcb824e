package flow

import (
	"context"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

func setStats() *action.Action {
	a := &action.Action{Offline: true, Spec: module.Spec{
		Name: "ansible.builtin.set_stats", Summary: "Stores figures for the recap.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewAction, Reach: module.ReachNothing},
		Params: []module.Param{
			{Name: "data", Type: module.Dict, Required: true, Doc: "The figures, by name."},
			{Name: "per_host", Type: module.Bool, Default: false, Doc: "Keep them for this host rather than for the run."},
			{Name: "aggregate", Type: module.Bool, Default: true, Doc: "Add to earlier figures rather than replace them."},
		},
	}}
	a.Run = func(_ context.Context, call *action.Call) (*value.Dict, error) {
		if err := allowOnly(&a.Spec, call); err != nil {
			return nil, err
		}
		if call.Args.Has("data") && call.Args.Dict("data") == nil {
			return nil, module.Failf(nil, "The 'data' option needs to be a dictionary/hash")
		}
		data := &value.Dict{}
		for key, v := range call.Args.Dict("data").Named() {
			name, err := variableName(call, key)
			if err != nil {
				return nil, err
			}
			data.Put(name, v)
		}
		stats := value.DictOf("data", data, "per_host", flag(call.Args, "per_host", false), "aggregate", flag(call.Args, "aggregate", true))
		return value.DictOf("changed", false, "ansible_stats", stats), nil
	}
	return a
}
