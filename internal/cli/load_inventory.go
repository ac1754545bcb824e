package cli

import (
	"goplay/engine"
	"goplay/internal/datafile"
	"goplay/internal/value"
	"goplay/inventory"
	"goplay/templating"
)

// loadInventory reads the vault passwords, and then the inventory.
func (a *app) loadInventory(vaults *vaultFlags, extraVars []string) (*datafile.Loader, *inventory.Inventory, error) {
	s := a.settings
	keyring, err := vaults.keyring(a)
	if err != nil {
		return nil, nil, err
	}
	loader := datafile.NewLoader(keyring, a.console.WarnAt)
	loader.RefuseDuplicateKeys, loader.IgnoreDuplicateKeys = s.DuplicateDictKey == "error", s.DuplicateDictKey == "ignore"
	cachedFacts, err := engine.CachedFacts(s, a.console.Warn)
	if err != nil {
		return nil, nil, err
	}
	hosts, err := inventory.Load(inventory.Options{
		Settings: s, Loader: loader, Warn: a.console.Warn, Verbose: a.console.Verbose,
		Templates:   templating.New(templating.Options{Settings: s, Loader: loader, Warn: a.console.Warning}),
		CachedFacts: cachedFacts,
		ExtraVars:   func() (*value.Dict, error) { return loader.ExtraVars(extraVars, s.HashBehaviour == "merge") },
	})
	return loader, hosts, err
}
