// Package inventoryout writes an inventory in the forms of ansible-inventory.
package inventoryout

import (
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/inventory"
)

// View arranges an inventory for showing. Templates in it are left as they are written.
type View struct {
	Inventory    *inventory.Inventory
	Settings     *settings.Settings
	PlaybookDirs []string
	ExtraVars    *value.Dict
	// Export keeps a group's variables with the group. Otherwise each host shows all that it inherits.
	Export bool
}

func (v *View) flatten(layers []*value.Dict) *value.Dict {
	vars := value.NewDict(0)
	for _, layer := range layers {
		if v.Settings.HashBehaviour == "merge" {
			vars = value.Merged(vars, layer)
			continue
		}
		for key, item := range layer.All() {
			if key != "inventory_file" && key != "inventory_dir" {
				vars.Put(key, item)
			}
		}
	}
	vars.Delete("inventory_file")
	vars.Delete("inventory_dir")
	return vars
}

// HostVars returns the variables that are shown for a host.
func (v *View) HostVars(h *inventory.Host) (*value.Dict, error) {
	if v.Export {
		layers, err := v.Inventory.HostLayers(h, v.PlaybookDirs)
		return v.flatten(layers), err
	}
	layers, err := v.Inventory.Layers(h, v.PlaybookDirs)
	return v.flatten(append(layers, v.ExtraVars)), err
}

func (v *View) groupVars(g *inventory.Group) (*value.Dict, error) {
	var dirs []string
	if v.Settings.PlaybookDir != "" {
		dirs = v.PlaybookDirs
	}
	layers, err := v.Inventory.GroupLayers(g.Name, dirs)
	vars := v.flatten(layers)
	if g.Priority != 1 {
		vars.Set("ansible_group_priority", g.Priority)
	}
	return vars, err
}

// group lists a group's members as they are shown. Hosts that are directly in all also stand in ungrouped.
func (v *View) group(name string) *inventory.Group {
	g := v.Inventory.Group(name)
	if name == "all" {
		g.Hosts = nil
	}
	if v.Settings.Dialect.ListingSortsNames {
		slices.Sort(g.Children)
		slices.SortFunc(g.Hosts, func(a, b *inventory.Host) int { return strings.Compare(a.Name, b.Name) })
	}
	return g
}

// Graph draws a group and all that is below it.
func (v *View) Graph(name string, withVars bool) (string, error) {
	var lines []string
	add := func(depth int, text string) {
		if depth > 0 {
			text = strings.Repeat("  |", depth) + "--" + text
		}
		lines = append(lines, text)
	}
	var failure error
	addVars := func(depth int, load func() (*value.Dict, error)) {
		if !withVars || failure != nil {
			return
		}
		var vars *value.Dict
		vars, failure = load()
		for _, name := range slices.Sorted(slices.Values(vars.Names())) {
			add(depth, "{"+name+" = "+value.Str(vars.Value(name))+"}")
		}
	}
	var draw func(g *inventory.Group, depth int)
	draw = func(g *inventory.Group, depth int) {
		add(depth, "@"+g.Name+":")
		for _, child := range g.Children {
			draw(v.group(child), depth+1)
		}
		for _, h := range g.Hosts {
			add(depth+1, h.Name)
			addVars(depth+2, func() (*value.Dict, error) { return v.HostVars(h) })
		}
		addVars(depth+1, func() (*value.Dict, error) { return v.groupVars(g) })
	}
	draw(v.group(name), 0)
	return strings.Join(lines, "\n"), failure
}
