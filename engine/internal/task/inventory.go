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
	if !result.asksForInventory() {
		return nil
	}
	changed, err := e.addToInventory(e.Job, result)
	if err != nil {
		return err
	}
	result.Data = result.Data.Copy().Set("changed", changed)
	attempts{e}.judge(result)
	return nil
}

func (r *Result) asksForInventory() bool {
	asks := r.Data.Dict(AddHostKey) != nil || r.Data.Value(addGroupKey) != nil
	return asks && r.Status() == event.OK && r.Stores != module.StoreNothing
}

func (r *Runner) addToInventory(job *Job, result *Result) (changed bool, err error) {
	host, group := result.Data.Dict(AddHostKey), result.Data.Value(addGroupKey)
	if host != nil {
		distrustUnsafe(r.Inventory, host.Value("host_name"), host.Value("groups"))
		changed, err = r.Inventory.AddHost(host.Text("host_name"), value.Strings(host.Value("groups")), host.Dict("host_vars"))
	} else {
		distrustUnsafe(r.Inventory, group, result.Data.Value("parent_groups"))
		changed, err = r.Inventory.AddToGroup(job.Host.Name, value.Str(group), value.Strings(result.Data.Value("parent_groups")))
	}
	if err != nil {
		return false, diag.Errorf(job.Task.Pos, "%w", err)
	}
	return changed, nil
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
