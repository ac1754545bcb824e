// Package templating evaluates Jinja templates and conditions as Ansible does.
package templating

import (
	"errors"

	"goplay/internal/action"
	"goplay/internal/diag"
	"goplay/internal/event"
	"goplay/internal/settings"
	"goplay/internal/value"
)

// Scope holds variables as they were written. A Templar evaluates them when they are read.
type Scope interface {
	Lookup(name string) (value.Value, bool)
	Names() []string
}

// Loader reads the controller's files, and decrypts those that are vaults.
type Loader interface {
	Read(path string) (content []byte, wasVault bool, err error)
}

// Options configure an Engine. Only Settings is required.
type Options struct {
	Settings *settings.Settings
	Loader   Loader
	Warn     func(*event.Warning)
	// SelectHosts returns the names that match an inventory pattern.
	SelectHosts func(pattern string) ([]string, error)
	Plugins     PluginSource
}

// PluginSource supplies filters, tests and lookups from outside.
type PluginSource interface {
	// Plugin returns the "filter", "test" or "lookup" of that name, or nil. It is asked about built-in names too,
	// where the dialect lets a project override them, so a miss must be cheap.
	Plugin(kind, name string) (Plugin, error)
}

// Plugin is a filter or a test, whose input is args[0], or a lookup, whose terms are args.
// It gets plain data, except that a filter's or a test's arguments may be *value.Undefined.
type Plugin func(t *Templar, args []value.Value, keywords *value.Dict) (value.Value, error)

// Engine compiles each text once. It is safe for concurrent use.
type Engine struct{}

// Templar evaluates templates against one Scope. It is safe for concurrent use if the Scope is.
type Templar struct{}

// Usage lists what a template names.
type Usage struct{ Filters, Tests, Lookups, Variables []Use }

// Use is one mention of a name.
type Use struct {
	Name string
	Pos  diag.Pos
}

var errPending = errors.New("templates are not supported yet")

func New(Options) *Engine                                                { return &Engine{} }
func (*Engine) Bind(Scope) *Templar                                      { return &Templar{} }
func (*Engine) Check(text *value.Literal, condition bool) (Usage, error) { return Usage{}, errPending }
func IsUndefined(err error) bool                                         { return false }
func (*Templar) Scope() Scope                                            { return nil }
func (*Templar) Resolve(v value.Value) (value.Value, error) {
	if value.Inspect(v)&^value.HoldsUnsafe == 0 {
		return v, nil
	}
	return nil, errPending
}
func (*Templar) Condition(v value.Value) (bool, error)            { return false, errPending }
func (*Templar) Expression(text value.Value) (value.Value, error) { return nil, errPending }
func (*Templar) Variable(name string) (v value.Value, found bool, err error) {
	return nil, false, errPending
}
func (*Templar) RenderFile(path string, options action.RenderOptions) (string, error) {
	return "", errPending
}
func (*Templar) Lookup(name string, terms value.Value) ([]value.Value, error) { return nil, errPending }
func (*Templar) View(names Scope) value.Mapping                               { return nil }
