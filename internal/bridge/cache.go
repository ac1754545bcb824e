package bridge

import (
	"fmt"

	"goplay/internal/base/value"
)

// FactCache keeps facts in a cache plugin. Ansible can't go on once that fails, so a failure stops the run.
type FactCache struct {
	bridge *Bridge
	name   string
}

// FactCache returns the cache plugin of that name. It loads nothing yet.
func (b *Bridge) FactCache(name string) *FactCache { return &FactCache{b, name} }

func (c *FactCache) call(function string, args ...value.Value) (value.Value, error) {
	if err := c.bridge.require("fact cache", c.name, ""); err != nil {
		c.bridge.stopRun(err)
		return nil, err
	}
	v, err := c.bridge.inMain(call{function: function, args: append([]value.Value{c.name}, args...), exclusive: true})
	if err != nil {
		err = fmt.Errorf("the fact cache %s failed: %w", c.name, err)
		c.bridge.stopRun(err)
	}
	return v, err
}

// Prepare implements vars.FactCache.
func (c *FactCache) Prepare() error {
	_, err := c.call("cache.prepare")
	return err
}

// Read implements vars.FactCache.
func (c *FactCache) Read(host string) *value.Dict {
	stored, _ := c.call("cache.read", host) // the run has been stopped
	facts, _ := value.MarkUnsafe(stored).(*value.Dict)
	return facts
}

// Write implements vars.FactCache.
func (c *FactCache) Write(host string, facts *value.Dict) error {
	_, err := c.call("cache.write", host, facts)
	return err
}

// Remove implements vars.FactCache.
func (c *FactCache) Remove(host string) error {
	_, err := c.call("cache.remove", host)
	return err
}
