package configout

import (
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
)

// List says where each setting can be given, in the format "json" or "yaml".
func (s *Selection) List(format string) (string, error) {
	listing := definitions(s.base)
	kinds := &value.Dict{}
	for _, p := range s.plugins {
		kinds.Put(p.kind, kinds.Dict(p.kind).Copy().Set(p.name, definitions(p.options)))
	}
	if s.kind != "base" {
		listing.Put("PLUGINS", kinds)
	}
	return Encode(listing, format)
}

func definitions(all []settings.Description) *value.Dict {
	byName := value.NewDict(len(all))
	for _, d := range all {
		definition := value.DictOf("default", d.Usual, "description", explanation(&d), "type", d.Type)
		keys := value.NewList()
		for _, key := range d.Keys {
			keys.Append(value.DictOf("key", key.Name, "section", key.Section))
		}
		lists := value.DictOf("ini", keys, "env", named(d.Variables), "vars", named(d.HostVariables), "choices", value.ListOf(d.Choices))
		for key, list := range lists.All() {
			if value.Truthy(list) {
				definition.Put(key, list)
			}
		}
		byName.Put(d.Name, definition)
	}
	return byName
}

func named(names []string) *value.List {
	list := value.NewList()
	for _, name := range names {
		list.Append(value.DictOf("name", name))
	}
	return list
}
