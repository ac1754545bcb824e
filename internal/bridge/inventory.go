package bridge

import (
	"goplay/internal/base/value"
)

// ReadSource runs an inventory plugin, and returns its hosts as an inventory script would, or nil if it declines.
func (b *Bridge) ReadSource(plugin, source string, soFar func() *value.Dict) (*value.Dict, error) {
	if err := b.require("inventory plugin", plugin, ""); err != nil {
		return nil, &Unavailable{err}
	}
	if _, err := b.inMain(call{function: "inventory.find", args: []value.Value{"inventory", plugin}}); err != nil {
		return nil, &Unavailable{err}
	}
	listing, err := b.inMain(call{function: "inventory.read_source", trust: true, args: []value.Value{plugin, source, soFar()}})
	hosts, _ := listing.(*value.Dict)
	return hosts, err
}

// Unavailable says that a plugin could not even be loaded, so that nothing is known of what it would have given.
type Unavailable struct{ Cause error }

func (e *Unavailable) Error() string { return e.Cause.Error() }
func (e *Unavailable) Unwrap() error { return e.Cause }

// Fatal tells the inventory not to go on without the source.
func (e *Unavailable) Fatal() {}
