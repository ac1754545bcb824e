package doctor

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"goplay/internal/base/diag"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/format/datafile"
	"goplay/internal/format/settings"
	"goplay/inventory"
	"goplay/templating"
)

// Inventory is what the run's own loader makes of some sources, if it may start no script, plugin or lookup.
type Inventory struct {
	sources []string
	hosts   *inventory.Inventory
	// plugins names the Python plugin that each source has asked for.
	plugins map[string]string
}

// ReadInventory reads sources as a run with those settings would.
func ReadInventory(s settings.Settings, loader *datafile.Loader, sources []string) *Inventory {
	read := &Inventory{plugins: map[string]string{}}
	s.Inventory, s.Limit, s.InventoryUnparsedFails, s.InventoryAnyUnparsedFails = sources, "", false, false
	s.InventoryPlugins = slices.DeleteFunc(slices.Clone(s.InventoryPlugins), func(name string) bool { return names.Plugin(name).Within() == "script" })
	templates := templating.New(templating.Options{Settings: &s, Loader: loader, Monitor: noEffects{}})
	// What fails to load counts as unread.
	read.hosts, _ = inventory.Load(inventory.Options{Settings: &s, Loader: loader, Templates: templates, Plugins: pluginNoter{read}})
	read.sources = sources
	return read
}

type noEffects struct{}

func (noEffects) Reads(_ string, raw value.Value) value.Value { return raw }
func (noEffects) Permit(templating.Reach) error               { return errNeedsRun }

// pluginNoter stands in for the bridge, and runs nothing.
type pluginNoter struct{ read *Inventory }

func (p pluginNoter) ReadSource(plugin, source string, _ func() *value.Dict) (*value.Dict, error) {
	p.read.plugins[source] = plugin
	return nil, errors.ErrUnsupported
}

func (pluginNoter) VarsPlugins() []string            { return nil }
func (pluginNoter) VarsStage(string) (string, error) { return "never", nil }

func (pluginNoter) Vars(string, string, []string, bool, string, func() *value.Dict) (*value.Dict, error) {
	return nil, nil
}

func (in *Inspector) inventory(read *Inventory) {
	for source, plugin := range read.plugins {
		in.plugin("inventory", plugin, diag.Pos{File: source})
	}
	for _, source := range read.sources {
		in.source(source)
	}
	if read.hosts == nil {
		return
	}
	for _, source := range read.hosts.Parsed() {
		in.markRead(source)
	}
	listing := read.hosts.Listing()
	for _, variables := range listing.Dict("_meta").Dict("hostvars").All() {
		in.variables(variables.(*value.Dict))
	}
	for name := range listing.Named() {
		in.variables(listing.Dict(name).Dict("vars"))
	}
}

func (in *Inspector) source(path string) {
	info, err := os.Stat(path)
	if err != nil { // a list of hosts
		return
	}
	if !info.IsDir() {
		in.hostAndGroupVars(filepath.Dir(path))
		in.present = append(in.present, path)
		return
	}
	in.hostAndGroupVars(path)
	in.walkFiles(path, func(file string) {
		if info, err := os.Stat(file); isYAML(file) || err == nil && info.Mode()&0o111 != 0 {
			in.present = append(in.present, file)
		}
	})
}
