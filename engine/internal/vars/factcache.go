package vars

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"goplay/engine/internal/catalog"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/internal/format/vault"
	"goplay/internal/py/pypath"
)

// FactCache is Ansible's `jsonfile` cache: a file of JSON for each host. A nil one stores nothing.
type FactCache struct {
	dir, prefix string
	maxAge      time.Duration
	// enveloped says to write the layout of Ansible 2.19 and later. Both layouts are read.
	enveloped bool
	warn      func(string)
	keys      *vault.Keyring
	// ReadOnly keeps a plan from changing it.
	ReadOnly bool
}

const (
	envelopePrefix = "s1_"
	envelopeKey    = "__payload__"
)

// OpenFactCache returns the cache that the settings ask for, or nil for `memory`.
func OpenFactCache(s *settings.Settings, keys *vault.Keyring, warn func(string)) (*FactCache, error) {
	switch catalog.BuiltinName(s.FactCaching) {
	case "", "memory":
		return nil, nil
	case "jsonfile":
	default:
		return nil, fmt.Errorf("goplay does not support the fact cache '%s'; it has memory and jsonfile", s.FactCaching)
	}
	if s.FactCachingConnection == "" {
		return nil, errors.New("the 'jsonfile' cache requires the 'fact_caching_connection' setting, which names a writable folder")
	}
	cache := &FactCache{
		dir: pypath.Expand(pypath.Local, s.FactCachingConnection), prefix: s.FactCachingPrefix,
		maxAge: time.Duration(s.FactCachingTimeout) * time.Second, enveloped: s.Dialect.FactCacheIsEnveloped, warn: warn, keys: keys,
	}
	return cache, os.MkdirAll(cache.dir, 0o777)
}

func (c *FactCache) path(host string, enveloped bool) string {
	name := strings.ReplaceAll(host, "/", "_")
	if enveloped {
		name = envelopePrefix + name
	}
	return filepath.Join(c.dir, c.prefix+name)
}

// Read returns a host's cached facts, or nil.
func (c *FactCache) Read(host string) *value.Dict {
	if c == nil {
		return nil
	}
	for _, enveloped := range []bool{c.enveloped, !c.enveloped} {
		path := c.path(host, enveloped)
		if info, err := os.Stat(path); err != nil || c.maxAge > 0 && time.Since(info.ModTime()) > c.maxAge {
			continue
		}
		facts, err := c.readFacts(path)
		if err == nil {
			return facts
		}
		c.warn(fmt.Sprintf("The fact cache %s is ignored, since it can't be read: %v", path, err))
	}
	return nil
}

func (c *FactCache) readFacts(path string) (*value.Dict, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data, err := value.ParseJSON(text)
	if envelope, ok := data.(*value.Dict); ok && envelope.Has(envelopeKey) {
		data, err = value.ParseJSON([]byte(envelope.Text(envelopeKey)))
	}
	if err != nil {
		return nil, err
	}
	facts, ok := value.MarkUnsafe(untag(data, path, c.keys)).(*value.Dict)
	if !ok {
		return nil, errors.New("it holds no mapping")
	}
	return facts, nil
}

func (c *FactCache) write(host string, facts *value.Dict) error {
	if c == nil || c.ReadOnly {
		return nil
	}
	stored := value.Value(facts)
	if c.enveloped {
		stored = value.MapSecrets(facts, tagSecret)
	}
	text, err := value.JSON(stored, value.JSONOptions{Indent: "    ", SortKeys: true, ASCII: true, KeepVault: true})
	if err == nil && c.enveloped {
		text, err = value.JSON(value.DictOf(envelopeKey, text), value.JSONOptions{ASCII: true})
	}
	if err != nil {
		return err
	}
	return renameio.WriteFile(c.path(host, c.enveloped), []byte(text), 0o644)
}

func (c *FactCache) remove(host string) error {
	if c == nil || c.ReadOnly {
		return nil
	}
	for _, enveloped := range []bool{false, true} {
		if err := os.Remove(c.path(host, enveloped)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
