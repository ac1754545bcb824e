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

	"goplay/internal/base/value"
	"goplay/internal/format/vault"
	"goplay/internal/py/pypath"
)

// jsonFiles is Ansible's `jsonfile` cache: a file of JSON for each host.
type jsonFiles struct {
	dir, prefix string
	maxAge      time.Duration
	// enveloped says to write the layout of Ansible 2.19 and later. Both layouts are read.
	enveloped bool
	keys      *vault.Keyring
	warn      func(string)
}

const (
	envelopePrefix = "s1_"
	envelopeKey    = "__payload__"
)

func openJSONFiles(options CacheOptions) (FactCache, error) {
	s := options.Settings
	if s.FactCachingConnection == "" {
		return nil, errors.New("the 'jsonfile' cache requires the 'fact_caching_connection' setting, which names a writable folder")
	}
	return &jsonFiles{
		dir: pypath.Expand(pypath.Local, s.FactCachingConnection), prefix: s.FactCachingPrefix,
		maxAge: time.Duration(s.FactCachingTimeout) * time.Second, enveloped: s.Dialect.FactCacheIsEnveloped,
		keys: options.Keys, warn: options.Warn,
	}, nil
}

func (c *jsonFiles) Prepare() error { return os.MkdirAll(c.dir, 0o777) }

func (c *jsonFiles) path(host string, enveloped bool) string {
	name := strings.ReplaceAll(host, "/", "_")
	if enveloped {
		name = envelopePrefix + name
	}
	return filepath.Join(c.dir, c.prefix+name)
}

func (c *jsonFiles) Read(host string) *value.Dict {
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

func (c *jsonFiles) readFacts(path string) (*value.Dict, error) {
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

func (c *jsonFiles) Write(host string, facts *value.Dict) error {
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

func (c *jsonFiles) Remove(host string) error {
	for _, enveloped := range []bool{false, true} {
		if err := os.Remove(c.path(host, enveloped)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
