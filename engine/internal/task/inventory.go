package task

import (
	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/inventory"
)

// The keys by which an action's result asks for a change of the inventory. No host may send them.
const (
	AddHostKey  = "add_host"
	addGroupKey = "add_group"
)

var inventoryKeys = []string{AddHostKey, addGroupKey}

// ChangesInventory reports whether the task adds hosts or groups, so that its hosts must take turns.
func ChangesInventory(t *playbook.Task) bool { return t.Entry.Spec().Stores == module.StoreInventory }

// changeInventory carries out what an action's result asks for. Only then is it known whether anything changed.
func (e *Execution) changeInventory(result *Result) error {
	host, group := result.Data.Dict(AddHostKey), result.Data.Value(addGroupKey)
	if host == nil && group == nil || result.Status() != event.OK || result.Stores == module.StoreNothing {
		return nil
	}
	var changed bool
	var err error
	if host != nil {
		distrustUnsafe(e.Inventory, host.Value("host_name"), host.Value("groups"))
		changed, err = e.Inventory.AddHost(host.Text("host_name"), value.Strings(host.Value("groups")), host.Dict("host_vars"))
	} else {
		distrustUnsafe(e.Inventory, group, result.Data.Value("parent_groups"))
		changed, err = e.Inventory.AddToGroup(e.Host.Name, value.Str(group), value.Strings(result.Data.Value("parent_groups")))
	}
	if err != nil {
		return diag.Errorf(e.Task.Pos, "%w", err)
	}
	result.Data = result.Data.Copy().Set("changed", changed)
	attempts{e}.judge(result)
	return nil
}

// distrustUnsafe keeps a host's text from becoming trusted by serving as a name. Each of given is a name or a list of them.
func distrustUnsafe(inv *inventory.Inventory, given ...value.Value) {
	for _, names := range given {
		for _, name := range value.Listed(names) {
			if value.IsUnsafe(name) {
				inv.Distrust(value.Str(name))
			}
		}
	}
}
