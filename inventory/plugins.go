package inventory

import (
	"goplay/internal/base/diag"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
)

// Plugins supplies the inventory and vars plugins that goplay doesn't have itself.
type Plugins interface {
	// ReadSource runs an inventory plugin, and returns what it added in the form of a script's --list output.
	// It returns nil if the source isn't one for that plugin. soFar gives the earlier sources in the same form.
	// An error that has a method Fatal() ends the run; any other counts as a source that could not be parsed.
	ReadSource(plugin, source string, soFar func() *value.Dict) (*value.Dict, error)
	// VarsPlugins names the vars plugins in the order in which they run, with host_group_vars if it is enabled.
	// It is called often.
	VarsPlugins() []string
	// VarsStage gives a plugin's own word on when it runs: "inventory", "task", "all", "never" or "". It is called often.
	VarsStage(plugin string) (string, error)
	// Vars runs a vars plugin for a host, or for some groups. listing describes the inventory, as of that revision.
	Vars(plugin, dir string, owners []string, areHosts bool, revision string, listing func() *value.Dict) (*value.Dict, error)
}

func (o *Options) varsPlugins() []string {
	if o.Plugins != nil {
		return o.Plugins.VarsPlugins()
	}
	return o.Settings.VarsPlugins
}

func builtinName(plugin string) string {
	return names.Plugin(plugin).Within()
}

func isNativeVarsPlugin(plugin string) bool { return builtinName(plugin) == "host_group_vars" }

// stagesOf reports whether a vars plugin runs as the inventory is read, and whether it runs for each task.
func (o *Options) stagesOf(plugin string) (withInventory, withTasks bool, err error) {
	var stage string
	switch {
	case isNativeVarsPlugin(plugin):
		if stage = o.Settings.VarsFilesStage; stage == "all" { // its files are read once
			stage = "task"
		}
	case o.Plugins == nil:
		err = diag.Errorf(diag.Pos{}, "the vars plugin %s is not supported", plugin)
	default:
		stage, err = o.Plugins.VarsStage(plugin)
	}
	if o.ForListing && !isNativeVarsPlugin(plugin) {
		return stage == "inventory", stage == "" || stage == "all", err
	}
	if stage == "" {
		atStart := o.Settings.RunVarsPlugins == "start"
		return atStart, !atStart, err
	}
	return stage == "inventory" || stage == "all", stage == "task" || stage == "all", err
}

// runEarlyPlugins asks the vars plugins that run with the inventory, before a task can change what they would find.
func (inv *Inventory) runEarlyPlugins(g *graph) error {
	for _, plugin := range inv.options.varsPlugins() {
		if isNativeVarsPlugin(plugin) || len(g.varsFiles.sourceDirs) == 0 {
			continue
		}
		if early, _, err := inv.options.stagesOf(plugin); !early || err != nil {
			continue // whoever needs a variable meets the error
		}
		stack := inv.newStack(g)
		stack.pushGroups(g.groupOrder)
		for _, h := range g.hostOrder {
			stack.pushEarlyFiles(varsOwner{name: h.Name, isHost: true})
		}
		return stack.err
	}
	return nil
}

// listing describes the graph as an inventory script would.
func (g *graph) listing() *value.Dict {
	hostvars := value.NewDict(len(g.hostOrder))
	for _, h := range g.hostOrder {
		hostvars.Put(h.Name, h.origin.Copy().Update(h.vars))
	}
	listing := value.DictOf("_meta", value.DictOf("hostvars", hostvars))
	for _, each := range g.groupOrder {
		hosts := value.NewList()
		for _, h := range each.directHosts() {
			hosts.Items = append(hosts.Items, h.nameValue)
		}
		listing.Put(each.name, value.DictOf(
			"hosts", hosts, "vars", each.vars.Copy(), "children", groupNames(each.children), "priority", each.priority,
		))
	}
	return listing
}

// ForgetPluginVars makes the vars plugins that run for each task be asked again.
func (inv *Inventory) ForgetPluginVars() {
	if inv.askedPlugins.Load() {
		inv.generation.Add(1)
	}
}
