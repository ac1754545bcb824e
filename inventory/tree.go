package inventory

import (
	"errors"
	"fmt"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// readYAML reads groups that are nested mappings, in YAML or JSON.
func (r *reader) readYAML(from source) error {
	if !from.hasExtension("") && !from.hasExtension(r.inv.options.Settings.InventoryYAMLExtensions...) {
		return errNotMine
	}
	content, _, err := r.inv.options.Loader.Load(from.name)
	if err != nil {
		return err
	}
	groups, isDict := content.(*value.Dict)
	switch {
	case !value.Truthy(content):
		return errors.New("Parsed empty YAML file")
	case !isDict:
		return fmt.Errorf("YAML inventory has invalid structure, it should be a dictionary, got: %s", value.TypeName(content))
	case groups.True("plugin"):
		return errors.New("Plugin configuration YAML file, not YAML inventory")
	}
	return r.addTrees(groups, nil)
}

// addTrees adds each group of a mapping, under parent if there is one.
func (r *reader) addTrees(groups *value.Dict, parent *group) error {
	for key, definition := range groups.All() {
		name, isText := value.AsString(key)
		if !isText {
			return diag.Errorf(groups.Pos, "Invalid group name supplied, expected a string but got %s for %s", value.TypeName(key), value.Str(key))
		}
		sections, isDict := definition.(*value.Dict)
		if !isDict && definition != nil {
			r.warn(fmt.Sprintf("Skipping '%s' as this is not a valid group definition", name))
			if parent != nil && r.groups[name] == nil {
				return diag.Errorf(groups.KeyPos(name), "%s is not a known host nor group", name)
			} else if parent == nil {
				continue
			}
		}
		added, err := r.addGroup(name)
		if err == nil {
			err = r.addSections(added, sections)
		}
		if err == nil && parent != nil {
			err = r.link(parent, added)
		}
		if err != nil {
			return diag.Errorf(groups.KeyPos(name), "%w", err)
		}
	}
	return nil
}

func (r *reader) addSections(target *group, sections *value.Dict) error {
	for key, content := range sections.Named() {
		known := key == "vars" || key == "children" || key == "hosts"
		if only, isText := value.AsString(content); isText && known {
			content = value.DictOf(only, nil)
		}
		entries, isDict := content.(*value.Dict)
		var err error
		switch {
		case content == nil:
		case !isDict && known:
			err = diag.Errorf(sections.KeyPos(key), `Invalid "%s" entry for "%s" group, requires a dictionary, found "%s" instead.`,
				key, target.name, value.TypeName(content))
		case !isDict:
			r.warn(fmt.Sprintf("Skipping key (%s) in group (%s) as it is not a mapping, it is a %s", key, target.name, value.TypeName(content)))
		case key == "vars":
			err = r.setGroupVars(target, entries)
		case key == "children":
			err = r.addTrees(entries, target)
		case key == "hosts":
			err = r.addHostEntries(entries, target)
		default:
			r.warn(fmt.Sprintf(`Skipping unexpected key (%s) in group (%s), only "vars", "children" and "hosts" are valid`, key, target.name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) addHostEntries(entries *value.Dict, target *group) error {
	for key, content := range entries.All() {
		pattern, isText := value.AsString(key)
		if !isText {
			return diag.Errorf(entries.Pos, "Host pattern %s must be a string. Enclose integers/floats in quotation marks.", value.Str(key))
		}
		vars, isDict := content.(*value.Dict)
		if !isDict && value.Truthy(content) {
			return diag.Errorf(entries.KeyPos(pattern), "Invalid data from file, expected dictionary and got a %s for the host %s",
				value.TypeName(content), pattern)
		}
		if err := r.addHosts(pattern, target, vars); err != nil {
			return diag.Errorf(entries.KeyPos(pattern), "%w", err)
		}
	}
	return nil
}
