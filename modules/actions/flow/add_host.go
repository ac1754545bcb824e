package flow

import (
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/inventory"
)

func addHost() *action.Action {
	return &action.Action{Offline: true, Once: true, Run: runAddHost, Spec: module.Spec{
		Name: "ansible.builtin.add_host", Summary: "Adds a host to the run's inventory. Other arguments become its variables.",
		CheckMode: true, FreeForm: true, OpenEnded: true,
		Traits: module.Traits{Preview: module.PreviewAction, Reach: module.ReachNothing, Stores: module.StoreInventory},
		Params: []module.Param{
			{Name: "name", Aliases: []string{"host", "hostname"}, Required: true, Doc: "The host, with a port if it needs one."},
			{Name: "groups", Type: module.List, Elements: module.Str, Aliases: []string{"group", "groupname"}, Doc: "The groups to put it in."},
		},
	}}
}

func runAddHost(_ context.Context, call *action.Call) (*value.Dict, error) {
	args := call.Args
	if raw, given := args.Delete("_raw_params"); given {
		more, ok := raw.(*value.Dict)
		if !ok {
			return nil, module.Failf(nil, "Invalid raw parameters passed, requires a dictionary/mapping got a %s", value.TypeName(raw))
		}
		args = more.Copy().Update(args)
	}
	given := firstOf(args, "name", "hostname", "host")
	if given == nil {
		return nil, module.Failf(nil, "name, host or hostname needs to be provided")
	}
	name, port := inventory.SplitPort(value.Str(given))
	if port != 0 {
		args.Put("ansible_ssh_port", port)
	}
	givenGroups := firstOf(args, "groupname", "groups", "group")
	listed := givenGroups
	if text, isText := value.AsString(listed); isText {
		listed = value.ListOf(strings.Split(text, ","))
	} else if listed != nil && value.TypeName(listed) != "list" {
		return nil, module.Failf(nil, "Groups must be specified as a list.")
	}
	groups := []string{}
	for _, group := range value.Strings(listed) {
		if group = strings.TrimSpace(group); group != "" && !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	for _, own := range []string{"name", "hostname", "groupname", "groups"} {
		args.Delete(own)
	}
	host := value.DictOf(
		"host_name", value.DerivedFrom(given, name), "groups", value.DerivedFrom(givenGroups, value.ListOf(groups)), "host_vars", args,
	)
	return value.DictOf("changed", false, "add_host", host), nil
}
