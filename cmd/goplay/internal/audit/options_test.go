//go:build conform

package audit

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// option is a setting or a plugin's option, as Ansible describes it.
type option struct {
	// kind and plugin are empty for a general setting.
	kind, plugin, name string

	Type               string
	Default, Choices   any
	Env, Vars, Keyword []struct{ Name string }
	INI                []struct{ Section, Key string }
}

func (o *option) String() string { return strings.TrimLeft(o.kind+"/"+o.plugin+"/"+o.name, "/") }

// place is where a source is written.
type place string

const (
	inFile        place = "ansible.cfg"
	inEnvironment place = "environment"
	inKeyword     place = "keyword"
	inVariable    place = "variable"
	// inCall is a lookup's argument, or a key of an inventory plugin's file.
	inCall place = "call"
)

type source struct {
	place place
	name  string
}

// sources lists them from the weakest to the strongest.
func (o *option) sources() []source {
	var sources []source
	for _, entry := range o.INI {
		sources = append(sources, source{inFile, entry.Section + "." + entry.Key})
	}
	for _, entry := range o.Env {
		sources = append(sources, source{inEnvironment, entry.Name})
	}
	for _, entry := range o.Keyword {
		sources = append(sources, source{inKeyword, entry.Name})
	}
	for _, entry := range o.Vars {
		sources = append(sources, source{inVariable, entry.Name})
	}
	if o.kind == "lookup" || o.kind == "inventory" && o.plugin != "script" && o.plugin != "yaml" {
		sources = append(sources, source{inCall, o.name})
	}
	return slices.DeleteFunc(sources, func(s source) bool {
		// A leading underscore marks Ansible's private ones. The others are the engine's own, and no user's.
		return strings.HasPrefix(s.name, "_") || s.name == "inventory_hostname" || strings.HasPrefix(s.name, "delegated_vars")
	})
}

func references(t *testing.T) []string {
	folders := filepath.SplitList(os.Getenv("GOPLAY_TEST_ANSIBLE"))
	if len(folders) == 0 {
		t.Fatal("run this through `make conform-settings`")
	}
	return folders
}

func releaseOf(t *testing.T, reference string) string {
	printed, err := exec.Command(filepath.Join(reference, "ansible-config"), "--version").Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(regexp.MustCompile(`\d+\.\d+`).Find(printed))
}

func ask(t *testing.T, answer any, program string, args ...string) {
	command := exec.Command(program, args...)
	command.Dir = t.TempDir()
	printed, err := command.Output()
	if err == nil {
		err = json.Unmarshal(printed, answer)
	}
	if err != nil {
		t.Fatalf("%s %s: %v", program, args, err)
	}
}

func named(kind, plugin string, options map[string]*option) []*option {
	var all []*option
	for _, name := range slices.Sorted(maps.Keys(options)) {
		o := options[name]
		o.kind, o.plugin, o.name = kind, plugin, name
		all = append(all, o)
	}
	return all
}

// foreignPlugins are those of Ansible's own that goplay refuses whole.
var foreignPlugins = []string{"winrm", "psrp", "runas", "cmd", "powershell"}

// builtInOptions are the general settings, and the options of the plugins that come with ansible-core.
func builtInOptions(t *testing.T, reference string) []*option {
	var listing map[string]json.RawMessage
	ask(t, &listing, filepath.Join(reference, "ansible-config"), "list", "-t", "all", "-f", "json")
	general := map[string]*option{}
	var ofPlugins map[string]map[string]map[string]*option
	for name, description := range listing {
		var target any = &ofPlugins
		if name != "PLUGINS" {
			general[name] = &option{}
			target = general[name]
		}
		if err := json.Unmarshal(description, target); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
	}
	all := named("", "", general)
	for kind, plugins := range ofPlugins {
		for plugin, options := range plugins {
			if !slices.Contains(foreignPlugins, plugin) {
				all = append(all, named(strings.ToLower(kind), strings.TrimPrefix(plugin, "_"), options)...)
			}
		}
	}
	return append(all, documentedOptions(t, reference, "strategy", "linear", "free", "host_pinned")...)
}

func documentedOptions(t *testing.T, reference, kind string, plugins ...string) []*option {
	var pages map[string]struct {
		Doc struct{ Options map[string]*option }
	}
	ask(t, &pages, filepath.Join(reference, "ansible-doc"), append([]string{"-j", "-t", kind}, plugins...)...)
	if len(pages) != len(plugins) {
		t.Fatalf("%s has only %q of %q", reference, slices.Collect(maps.Keys(pages)), plugins)
	}
	var all []*option
	for plugin, page := range pages {
		all = append(all, named(kind, plugin[strings.LastIndexByte(plugin, '.')+1:], page.Doc.Options)...)
	}
	return all
}

// collectionOptions are those of the collections' plugins that goplay has natively.
func collectionOptions(t *testing.T, reference string) []*option {
	return slices.Concat(
		documentedOptions(t, reference, "connection",
			"community.docker.docker", "containers.podman.podman", "kubernetes.core.kubectl", "community.general.chroot"),
		documentedOptions(t, reference, "become", "community.general.doas"),
		documentedOptions(t, reference, "callback", "ansible.posix.json", "ansible.posix.debug", "ansible.posix.timer",
			"ansible.posix.profile_tasks", "ansible.posix.profile_roles", "community.general.null"),
	)
}
