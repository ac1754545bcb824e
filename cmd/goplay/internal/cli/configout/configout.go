// Package configout lays settings out as `ansible-config` does, for the tools that read that.
package configout

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/internal/format/yamlout"
)

// Kinds are the values of --type.
var Kinds = []string{
	"all", "base", "become", "cache", "callback", "cliconf", "connection", "httpapi", "inventory", "lookup", "netconf", "shell", "vars",
}

// pluginsByKind names the plugins whose options goplay reads itself.
var pluginsByKind = map[string][]string{
	"become":     {"doas", "su", "sudo"},
	"cache":      {"jsonfile"},
	"callback":   {"default"},
	"connection": {"chroot", "docker", "kubectl", "local", "paramiko_ssh", "podman", "ssh"},
	"inventory":  {"constructed", "script", "yaml"},
	"shell":      {"sh"},
	"vars":       {"host_group_vars"},
}

// Selection is the settings that a command is about.
type Selection struct {
	settings *settings.Settings
	// kind is the value of --type.
	kind    string
	base    []settings.Description
	plugins []plugin
}

type plugin struct {
	kind, name string
	options    []settings.Description
}

// Select takes the settings of a kind, and of the named plugins alone if there are any.
func Select(s *settings.Settings, kind string, named []string) (*Selection, error) {
	byPlugin := map[string][]settings.Description{}
	for _, d := range s.Describe() {
		byPlugin[d.Plugin] = append(byPlugin[d.Plugin], d)
	}
	selection := &Selection{settings: s, kind: kind}
	if selection.hasBase() {
		selection.base, named = byPlugin[""], nil
	}
	var wanted []string
	for _, name := range named {
		short := names.Plugin(name).Short()
		if !slices.Contains(pluginsByKind[kind], short) {
			return nil, fmt.Errorf("goplay has no %s plugin named '%s'", kind, name)
		}
		wanted = append(wanted, short)
	}
	for _, each := range Kinds {
		for _, name := range pluginsByKind[each] {
			if (kind == each || kind == "all") && (wanted == nil || slices.Contains(wanted, name)) {
				selection.plugins = append(selection.plugins, plugin{each, name, byPlugin[name]})
			}
		}
	}
	return selection, nil
}

func (s *Selection) hasBase() bool { return s.kind == "base" || s.kind == "all" }

// Encode writes data in the format "json" or "yaml".
func Encode(data value.Value, format string) (string, error) {
	if format == "json" {
		return value.JSON(data, value.JSONOptions{Indent: "    ", SortKeys: true})
	}
	text, err := yamlout.Dump(data, yamlout.Options{SortKeys: true, AllowUnicode: true})
	return strings.TrimSuffix(text, "\n"), err
}

//go:embed purposes.txt
var purposesText string

// purposes says what each setting is for, by its name.
var purposes = sync.OnceValue(func() map[string]string {
	byName := map[string]string{}
	for line := range strings.Lines(purposesText) {
		name, purpose, _ := strings.Cut(strings.TrimSpace(line), " ")
		byName[name] = purpose
	}
	return byName
})

// explanation is one line about a setting.
func explanation(d *settings.Description) string {
	switch purpose := purposes()[d.Name]; {
	case d.Limit != "":
		return d.Topic + ": " + d.Limit + "."
	case d.Plugin != "":
		return "The option " + d.Name + " of the plugin " + d.Plugin + "."
	case purpose != "":
		return purpose
	}
	return d.Topic + "."
}
