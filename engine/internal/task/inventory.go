package task

import (
	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// ChangesInventory reports whether the task adds hosts or groups, so that its hosts must take turns.
func ChangesInventory(t *playbook.Task) bool {
	return t.Entry != nil && (t.Entry.Name == "ansible.builtin.add_host" || t.Entry.Name == "ansible.builtin.group_by")
}

func (e *execution) changesInventory() bool { return ChangesInventory(e.Task) }

// changeInventory carries out what an action's result asks for. Only then is it known whether anything changed.
func (e *execution) changeInventory(result *Result) error {
	host, group := result.Data.Dict("add_host"), result.Data.Value("add_group")
	if host == nil && group == nil || result.Status() != event.OK || e.entry.Name == Debug {
		return nil
	}
	var changed bool
	var err error
	if host != nil {
		changed, err = e.Inventory.AddHost(host.Text("host_name"), value.Strings(host.Value("groups")), host.Dict("host_vars"))
	} else {
		changed, err = e.Inventory.AddToGroup(e.Host.Name, value.Str(group), value.Strings(result.Data.Value("parent_groups")))
	}
	if err != nil {
		return diag.Errorf(e.Task.Pos, "%w", err)
	}
	result.Data = result.Data.Copy().Set("changed", changed)
	e.judge(result)
	return nil
}
