package vars

import (
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/internal/format/vault"
)

// FactCache keeps hosts' facts from one run to the next.
type FactCache interface {
	// Prepare comes before the first Write. It finds out early whether there is a place to write to.
	Prepare() error
	// Read returns a host's facts, or nil.
	Read(host string) *value.Dict
	Write(host string, facts *value.Dict) error
	Remove(host string) error
}

// CacheOptions are what a fact cache is opened with.
type CacheOptions struct {
	Settings *settings.Settings
	// Keys opens the secrets among the facts.
	Keys *vault.Keyring
	Warn func(string)
	// Plugin gives the cache that is written in Python, if the name is a project's own or goplay has no such cache.
	Plugin func(name string, native bool) FactCache
}

// factCaches opens each kind of cache, by the name that the setting fact_caching gives.
var factCaches = map[string]func(CacheOptions) (FactCache, error){
	"memory":   func(CacheOptions) (FactCache, error) { return NoFactCache{}, nil },
	"jsonfile": openJSONFiles,
}

// IsNativeCache reports whether goplay has a fact cache of that name.
func IsNativeCache(name string) bool {
	return name == "" || factCaches[names.Plugin(name).Within()] != nil
}

// OpenFactCache returns the cache that the settings ask for. It changes nothing.
func OpenFactCache(options CacheOptions) (FactCache, error) {
	name := options.Settings.FactCaching
	if name == "" {
		return NoFactCache{}, nil
	}
	open := factCaches[names.Plugin(name).Within()]
	if plugin := options.Plugin(name, open != nil); plugin != nil {
		return plugin, nil
	}
	return open(options)
}

// NoFactCache is the cache `memory`: facts last as long as the Store.
type NoFactCache struct{}

// Prepare implements FactCache.
func (NoFactCache) Prepare() error { return nil }

// Read implements FactCache.
func (NoFactCache) Read(string) *value.Dict { return nil }

// Write implements FactCache.
func (NoFactCache) Write(string, *value.Dict) error { return nil }

// Remove implements FactCache.
func (NoFactCache) Remove(string) error { return nil }
