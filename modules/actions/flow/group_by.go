package flow

import (
	"context"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

func groupBy() *action.Action {
	a := &action.Action{Offline: true, Spec: module.Spec{
		Name: "ansible.builtin.group_by", Summary: "Puts the host in a group, which it makes if need be.", CheckMode: true, FreeForm: true,
		Traits: module.Traits{Preview: module.PreviewAction, Reach: module.ReachNothing, Stores: module.StoreInventory},
		Params: []module.Param{
			{Name: "key", Required: true, Doc: "The group's name."},
			{Name: "parents", Type: module.List, Elements: module.Str, Default: "all", Doc: "The groups to put that group in."},
		},
	}}
	a.Run = func(_ context.Context, call *action.Call) (*value.Dict, error) {
		if err := allowOnly(&a.Spec, call); err != nil {
			return nil, err
		}
		if !call.Args.Has("key") {
			return nil, module.Failf(nil, "the 'key' param is required when using group_by")
		}
		parents := []string{"all"}
		if call.Args.Has("parents") {
			parents = value.Strings(call.Args.Value("parents"))
		}
		for i, parent := range parents {
			parents[i] = strings.ReplaceAll(parent, " ", "-")
		}
		group := strings.ReplaceAll(value.Str(call.Args.Value("key")), " ", "-")
		return value.DictOf(
			"changed", false, "add_group", value.DerivedFrom(call.Args.Value("key"), group),
			"parent_groups", value.DerivedFrom(call.Args.Value("parents"), value.ListOf(parents)),
		), nil
	}
	return a
}
