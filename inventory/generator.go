package inventory

import (
	"fmt"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/templating"
)

// readGenerator makes a host, and its groups, for each combination of the layers' items.
func (r *reader) readGenerator(from source) error {
	config, err := r.pluginConfig("generator", from)
	if err != nil {
		return err
	}
	layers, shape := config.Dict("layers"), config.Dict("hosts")
	if layers == nil || !shape.Has("name") {
		return diag.Errorf(config.Pos, "the generator plugin needs layers, and hosts with a name")
	}
	count := 1
	for _, items := range layers.All() {
		if count *= len(value.Listed(items)); count > maxHosts {
			return fatalError{diag.Errorf(layers.Pos, "these layers are too large: an inventory can hold at most %d hosts", maxHosts)}
		}
	}
	for n := range count {
		vars, stride := value.NewDict(layers.Len()), count
		for name, listed := range layers.All() {
			items := value.Listed(listed)
			stride /= len(items)
			vars.Put(name, items[n/stride%len(items)])
		}
		templar := r.inv.options.Templates.Bind(dictScope{vars})
		name, err := templar.Resolve(shape.Value("name"))
		if err != nil {
			return err
		}
		h, err := r.addHost(value.Str(name), 0)
		if err != nil {
			return err
		}
		parents, err := r.generateParents(shape, templar)
		if err != nil {
			return fmt.Errorf("host %s: %w", h.Name, err)
		}
		for _, parent := range parents {
			r.join(h, parent)
		}
	}
	return nil
}

func (r *reader) generateParents(shape *value.Dict, templar *templating.Templar) (parents []*group, err error) {
	for _, entry := range value.Listed(shape.Value("parents")) {
		definition, _ := entry.(*value.Dict)
		if !definition.Has("name") {
			return nil, diag.Errorf(value.PosOf(entry), "a parent needs a name")
		}
		resolved, err := templar.Resolve(value.DictOf("name", definition.Value("name"), "vars", definition.Value("vars")))
		if err != nil {
			return nil, err
		}
		parent, err := r.addGroup(value.Str(resolved.(*value.Dict).Value("name")))
		if err != nil {
			return nil, err
		}
		if err := r.setGroupVars(parent, resolved.(*value.Dict).Dict("vars")); err != nil {
			return nil, err
		}
		above, err := r.generateParents(definition, templar)
		for i := 0; i < len(above) && err == nil; i++ {
			err = r.link(above[i], parent)
		}
		if err != nil {
			return nil, err
		}
		parents = append(parents, parent)
	}
	return parents, nil
}
