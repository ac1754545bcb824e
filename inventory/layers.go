package inventory

import (
	"cmp"
	"slices"
	"strings"

	"goplay/internal/base/value"
)

// hostLayers is the last answer that Layers gave for a host.
type hostLayers struct {
	generation   uint64
	playbookDirs []string
	layers       []*value.Dict
}

// Layers returns a host's variables from the inventory and from group_vars and host_vars, lowest precedence first.
// The result is shared: change nothing in it.
func (inv *Inventory) Layers(h *Host, playbookDirs []string) ([]*value.Dict, error) {
	if last := h.layers.Load(); last != nil && last.generation == inv.Generation() && slices.Equal(last.playbookDirs, playbookDirs) {
		return last.layers, nil
	}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	current := inv.current(h)
	shared, err := inv.sharedLayers(current, playbookDirs)
	if err != nil {
		return nil, err
	}
	own, err := inv.ownLayers(current, playbookDirs)
	if err != nil {
		return nil, err
	}
	layers := slices.Clip(slices.Concat(shared, own))
	h.layers.Store(&hostLayers{inv.Generation(), slices.Clone(playbookDirs), layers})
	return layers, nil
}

// HostLayers is Layers without what comes from groups.
func (inv *Inventory) HostLayers(h *Host, playbookDirs []string) ([]*value.Dict, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.ownLayers(inv.current(h), playbookDirs)
}

// GroupLayers returns the variables that one group sets itself, lowest precedence first.
func (inv *Inventory) GroupLayers(name string, playbookDirs []string) ([]*value.Dict, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	g, stack := inv.graph.groups[name], inv.newStack(inv.graph)
	if g != nil {
		stack.pushGroups([]*group{g})
		stack.pushGroupFiles(slices.Concat(inv.graph.varsFiles.sourceDirs, playbookDirs), g)
	}
	return stack.layers, stack.err
}

func (inv *Inventory) ownLayers(h *Host, playbookDirs []string) ([]*value.Dict, error) {
	stack := inv.newStack(inv.graph)
	stack.push(h.origin, h.vars)
	stack.pushEarlyFiles(varsOwner{name: h.Name, isHost: true, late: h.late})
	stack.pushHostFiles(inv.graph.varsFiles.sourceDirs, h)
	stack.pushHostFiles(playbookDirs, h)
	return stack.layers, stack.err
}

// byPrecedence orders groups so that a child beats its parent, then by priority, then by name.
func byPrecedence(groups []*group) []*group {
	slices.SortFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.priority, b.priority), strings.Compare(a.name, b.name))
	})
	return groups
}

// sharedLayers gives what comes from groups, which is the same for every host that has the same ones.
func (inv *Inventory) sharedLayers(h *Host, playbookDirs []string) ([]*value.Dict, error) {
	key := strings.Join(groupNames(h.groups), "\x00") + "\x01" + strings.Join(playbookDirs, "\x00")
	if layers, ok := inv.derived.groupLayers[key]; ok {
		return layers, nil
	}
	all, groups := inv.graph.all, byPrecedence(h.ancestry())
	sourceDirs, stack := inv.graph.varsFiles.sourceDirs, inv.newStack(inv.graph)
	for _, level := range inv.options.Settings.VariablePrecedence {
		switch level {
		case "all_inventory":
			stack.pushGroups([]*group{all})
		case "groups_inventory":
			stack.pushGroups(groups)
		case "all_plugins_inventory":
			stack.pushGroupFiles(sourceDirs, all)
		case "all_plugins_play":
			stack.pushGroupFiles(playbookDirs, all)
		case "groups_plugins_inventory":
			stack.pushGroupFiles(sourceDirs, groups...)
		case "groups_plugins_play":
			stack.pushGroupFiles(playbookDirs, groups...)
		case "plugins_by_groups":
			for _, g := range groups {
				stack.pushGroupFiles(slices.Concat(sourceDirs, playbookDirs), g)
			}
		default:
			inv.warn("Ignoring unknown variable precedence entry: " + level)
		}
	}
	if stack.err != nil {
		return nil, stack.err
	}
	if stack.forOneTask {
		return stack.layers, nil
	}
	if inv.derived.groupLayers == nil {
		inv.derived.groupLayers = map[string][]*value.Dict{}
	}
	inv.derived.groupLayers[key] = stack.layers
	return stack.layers, nil
}

// layerStack collects layers, and keeps the first error.
type layerStack struct {
	inv    *Inventory
	graph  *graph
	layers []*value.Dict
	err    error
	// loading says that the sources are still being read, so that no vars plugin has had its turn.
	loading bool
	// forOneTask says that a vars plugin was asked, which the next task and the next host must ask again.
	forOneTask bool
}

func (inv *Inventory) newStack(g *graph) *layerStack {
	return &layerStack{inv: inv, graph: g, loading: !g.loaded}
}

func (s *layerStack) push(layers ...*value.Dict) {
	for _, layer := range layers {
		if layer.Len() > 0 {
			s.layers = append(s.layers, layer)
		}
	}
}

func (s *layerStack) pushGroups(groups []*group) {
	for _, g := range groups {
		s.push(g.vars)
		s.pushEarlyFiles(varsOwner{name: g.name, late: g.late})
	}
}

func (s *layerStack) pushGroupFiles(dirs []string, groups ...*group) {
	owners := make([]varsOwner, len(groups))
	for i, g := range groups {
		owners[i] = varsOwner{name: g.name, late: g.late}
	}
	s.pushFiles(dirs, owners...)
}

func (s *layerStack) pushHostFiles(dirs []string, h *Host) {
	s.pushFiles(dirs, varsOwner{name: h.Name, isHost: true, late: h.late})
}

func (s *layerStack) pushFiles(dirs []string, owners ...varsOwner) {
	for _, dir := range dirs {
		for _, plugin := range s.inv.options.varsPlugins() {
			early, late := s.stagesOf(plugin)
			switch {
			case !late && (!early || !s.loading):
			case isNativeVarsPlugin(plugin) || s.loading:
				s.pushRemembered(plugin, dir, owners...)
			case len(owners) > 0:
				s.forOneTask = true
				s.inv.askedPlugins.Store(true)
				s.push(s.askPlugin(plugin, dir, owners...))
			}
		}
	}
}

// pushEarlyFiles adds what the plugins that run with the inventory give. That counts as the owner's own variables.
// They never see a playbook's folder, nor what a task adds.
func (s *layerStack) pushEarlyFiles(owner varsOwner) {
	if s.loading || owner.late {
		return
	}
	for _, dir := range s.graph.varsFiles.sourceDirs {
		for _, plugin := range s.inv.options.varsPlugins() {
			if early, _ := s.stagesOf(plugin); early {
				s.pushRemembered(plugin, dir, owner)
			}
		}
	}
}

func (s *layerStack) stagesOf(plugin string) (withInventory, withTasks bool) {
	if s.err == nil {
		withInventory, withTasks, s.err = s.inv.options.stagesOf(plugin)
	}
	return withInventory && s.err == nil, withTasks && s.err == nil
}

// pushRemembered adds what a plugin gave when it was first asked.
func (s *layerStack) pushRemembered(plugin, dir string, owners ...varsOwner) {
	files := &s.graph.varsFiles
	for _, owner := range owners {
		folder, key := varsFolder{dir, owner.isHost}, varsKey{plugin, dir, owner}
		if s.err != nil || isNativeVarsPlugin(plugin) && !files.mayHold(folder, owner) {
			continue
		}
		layers, known := files.loaded[key]
		if !known && isNativeVarsPlugin(plugin) {
			layers, s.err = readVarsFiles(&s.inv.options, folder.path(), owner.name)
		} else if !known {
			layers = []*value.Dict{s.askPlugin(plugin, dir, owner)}
		}
		if s.err == nil {
			files.loaded[key] = layers
		}
		s.push(layers...)
	}
}

func (s *layerStack) askPlugin(plugin, dir string, owners ...varsOwner) (layer *value.Dict) {
	names := make([]string, len(owners))
	for i, owner := range owners {
		names[i] = owner.name
	}
	layer, s.err = s.inv.options.Plugins.Vars(plugin, dir, names, owners[0].isHost, s.graph.revision(), s.graph.listing)
	return layer
}
