package inventory

import (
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
	// Vars runs a vars plugin for one host or group, and returns layers of variables. The answer is remembered.
	Vars(plugin, dir, name string, isHost bool) ([]*value.Dict, error)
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

// runsWithInventory reports whether a vars plugin runs only once, as the inventory is read, and not for each task.
func (o *Options) runsWithInventory(plugin string) bool {
	if stage := o.Settings.VarsFilesStage; stage != "" && builtinName(plugin) == "host_group_vars" {
		return stage == "inventory"
	}
	return o.Settings.RunVarsPlugins == "start"
}

// listing describes the graph as an inventory script would.
func (g *graph) listing() *value.Dict {
	hostvars := value.NewDict(len(g.hostOrder))
	for _, h := range g.hostOrder {
		hostvars.Put(h.Name, h.vars.Copy())
	}
	listing := value.DictOf("_meta", value.DictOf("hostvars", hostvars))
	for _, each := range g.groupOrder {
		hosts := value.NewList()
		for _, h := range each.directHosts() {
			hosts.Items = append(hosts.Items, h.nameValue)
		}
		listing.Put(each.name, value.DictOf("hosts", hosts, "vars", each.vars.Copy(), "children", groupNames(each.children)))
	}
	return listing
}

// ForgetPluginVars makes the vars plugins that run for each task be asked again.
func (inv *Inventory) ForgetPluginVars() {
	if inv.askedPlugins.Load() {
		inv.generation.Add(1)
	}
}
