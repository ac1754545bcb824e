package configout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/format/settings"
)

// dump is the state of one `config dump`.
type dump struct {
	*Selection
	onlyChanged bool
}

// Dump gives each setting's value and origin, in the format "display", "json" or "yaml".
func (s *Selection) Dump(format string, onlyChanged bool) (string, error) {
	d := dump{s, onlyChanged}
	if format == "display" {
		return strings.Join(d.lines(), "\n"), nil
	}
	return Encode(d.data(), format)
}

func (d dump) shown(all []settings.Description) []settings.Description {
	return slices.DeleteFunc(slices.Clone(all), func(each settings.Description) bool { return d.onlyChanged && !each.Changed() })
}

// baseShown has the file in use among the settings, in the releases that list it.
func (d dump) baseShown() []settings.Description {
	shown := d.shown(d.base)
	if !d.hasBase() || !d.settings.Dialect.DumpNamesFile {
		return shown
	}
	file := settings.Description{Name: "CONFIG_FILE"}
	file.Value, _, _ = d.settings.Lookup(file.Name)
	at, _ := slices.BinarySearchFunc(shown, file, func(a, b settings.Description) int { return cmp.Compare(a.Name, b.Name) })
	return slices.Insert(shown, at, file)
}

func (d dump) hasServers() bool { return d.hasBase() && d.settings.Dialect.DumpListsServers }

func (d dump) lines() []string {
	lines := settingLines(d.baseShown())
	if d.hasServers() {
		lines = append(lines, "\nGALAXY_SERVERS:\n")
		for _, server := range d.settings.GalaxyServers {
			lines = append(lines, heading(server, "", "="))
			lines = append(lines, slices.Sorted(slices.Values(settingLines(d.shown(d.settings.DescribeServer(server)))))...)
		}
	}
	kind := d.kind
	for _, p := range d.plugins {
		options := d.shown(p.options)
		if len(options) == 0 {
			continue
		}
		if p.kind != kind {
			kind = p.kind
			lines = append(lines, heading(strings.ToUpper(kind), ":", "="))
		}
		lines = append(lines, heading(p.name, ":", "_"))
		lines = append(lines, settingLines(options)...)
	}
	return lines
}

func heading(title, ending, underline string) string {
	return "\n" + title + ending + "\n" + strings.Repeat(underline, len(title))
}

func settingLines(all []settings.Description) (lines []string) {
	for _, each := range all {
		lines = append(lines, fmt.Sprintf("%s(%s) = %s", each.Name, each.Origin, value.Str(each.Value)))
	}
	return lines
}

func (d dump) data() *value.List {
	typed := d.settings.Dialect.DumpHasType
	data := records(d.baseShown(), typed)
	if d.hasServers() {
		servers := &value.Dict{}
		for _, server := range d.settings.GalaxyServers {
			servers.Put(server, records(d.settings.DescribeServer(server), true))
		}
		data.Append(value.DictOf("GALAXY_SERVERS", servers))
	}
	listByKind := map[string]*value.List{d.kind: data}
	for _, p := range d.plugins {
		options := d.shown(p.options)
		if len(options) == 0 {
			continue
		}
		if listByKind[p.kind] == nil {
			listByKind[p.kind] = value.NewList()
			data.Append(value.DictOf(strings.ToUpper(p.kind)+"_PLUGINS", listByKind[p.kind]))
		}
		listByKind[p.kind].Append(value.DictOf(p.name, records(options, typed)))
	}
	return data
}

// records may have the key `type`, which Ansible leaves empty.
func records(all []settings.Description, typed bool) *value.List {
	list := value.NewList()
	for _, each := range all {
		record := value.DictOf("name", each.Name, "origin", each.Origin, "value", each.Value)
		if typed {
			record.Put("type", nil)
		}
		list.Append(record)
	}
	return list
}
