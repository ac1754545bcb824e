package cli

import (
	"goplay/engine"
	"goplay/internal/base/value"
	"goplay/internal/format/datafile"
	"goplay/inventory"
	"goplay/templating"
)

// loadInventory reads the vault passwords, and then the inventory.
func (a *app) loadInventory(vaults *vaultFlags, extraVars []string) (*datafile.Loader, *inventory.Inventory, error) {
	s := a.settings
	if err := a.readKeyring(vaults); err != nil {
		return nil, nil, err
	}
	keyring := a.keyring
	loader := datafile.NewLoader(keyring, a.console.WarnAt)
	loader.RefuseDuplicateKeys, loader.IgnoreDuplicateKeys = s.DuplicateDictKey == "error", s.DuplicateDictKey == "ignore"
	a.openBridge(loader)
	cachedFacts, err := engine.CachedFacts(s, keyring, a.bridge, a.console.Warn)
	if err != nil {
		return nil, nil, err
	}
	hosts, err := inventory.Load(inventory.Options{
		Settings: s, Loader: loader, Warn: a.console.Warn, Verbose: a.console.Verbose, Plugins: a.bridge, ForListing: a.listsInventory,
		Templates:   templating.New(templating.Options{Settings: s, Loader: loader, Warn: a.console.Warning, Plugins: engine.TemplatePlugins(a.bridge)}),
		CachedFacts: cachedFacts,
		ExtraVars:   func() (*value.Dict, error) { return loader.ExtraVars(extraVars, s.HashBehaviour == "merge") },
	})
	return loader, hosts, err
}
