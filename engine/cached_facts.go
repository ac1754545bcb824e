package engine

import (
	"goplay/engine/internal/vars"
	"goplay/internal/base/value"
	"goplay/internal/bridge"
	"goplay/internal/format/settings"
	"goplay/internal/format/vault"
)

// CachedFacts opens the fact cache for what needs it before a run, such as a constructed inventory.
// The function gives nil for a host of which nothing is known.
func CachedFacts(s *settings.Settings, keys *vault.Keyring, b *bridge.Bridge, warn func(string)) (func(host string) *value.Dict, error) {
	cache, err := openFactCache(s, keys, b, warn)
	if err != nil {
		return nil, err
	}
	return cache.Read, nil
}

func openFactCache(s *settings.Settings, keys *vault.Keyring, b *bridge.Bridge, warn func(string)) (vars.FactCache, error) {
	plugin := func(name string, native bool) vars.FactCache {
		if native && b.ProjectPlugin("cache", name) == "" {
			return nil
		}
		return b.FactCache(name)
	}
	return vars.OpenFactCache(vars.CacheOptions{Settings: s, Keys: keys, Warn: warn, Plugin: plugin})
}
