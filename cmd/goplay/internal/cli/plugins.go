package cli

import (
	"cmp"
	"os"
	"strconv"

	"github.com/spf13/pflag"

	"goplay/internal/bridge"
	"goplay/internal/format/datafile"
	"goplay/internal/format/settings"
)

// defaultPluginTimeout, in seconds, is far beyond any filter or lookup that is still working.
const defaultPluginTimeout = "600"

// plugins is the app's share of the Python bridge.
type plugins struct {
	nativeOnly, listsInventory bool
	// flags are the running command's.
	flags *pflag.FlagSet
	// playbookDirs are known before the inventory is read, since its plugins may lie beside a playbook.
	playbookDirs []string
	bridge       *bridge.Bridge
	callbacks    *bridge.Callbacks
}

func (p *plugins) configureBridge(s *settings.Settings) (err error) {
	s.NativeOnly = p.nativeOnly
	if s.PluginTimeout, err = strconv.Atoi(cmp.Or(os.Getenv("GOPLAY_PLUGIN_TIMEOUT"), defaultPluginTimeout)); err != nil {
		return usageErrorf("GOPLAY_PLUGIN_TIMEOUT must be a number of seconds: %w", err)
	}
	return nil
}

func (a *app) openBridge(loader *datafile.Loader) {
	a.bridge = bridge.New(a.ctx, bridge.Options{
		Settings: a.settings, Loader: loader, CommandLine: a.ansibleCommandLine,
		Warn: a.console.Warn, Verbose: a.console.Verbose, Print: a.console.Relay,
	})
	a.files = append(a.files, a.bridge)
	if a.playbookDirs == nil && a.settings.PlaybookDir != "" {
		a.playbookDirs = []string{a.settings.PlaybookDir}
	}
	for _, dir := range a.playbookDirs {
		a.bridge.AddFolder(dir, true)
	}
}
