package engine

import (
	"goplay/engine/internal/vars"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/internal/format/vault"
)

// CachedFacts opens the fact cache for what needs it before a run, such as a constructed inventory.
// The function gives nil for a host of which nothing is known.
func CachedFacts(s *settings.Settings, keys *vault.Keyring, warn func(string)) (func(host string) *value.Dict, error) {
	cache, err := vars.OpenFactCache(vars.CacheOptions{Settings: s, Keys: keys, Warn: warn})
	if err != nil {
		return nil, err
	}
	return cache.Read, nil
}
