// Package plugin declares what filters, tests and lookups are, and what the evaluator lends to them.
package plugin

import (
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/internal/sdk/action"
	"goplay/templating/internal/py"
)

// Args are the arguments of a call. Their slices are reused afterwards, so copy what you keep.
type Args = py.Args

// Filter transforms a value. It never changes its input, and gives a *value.List where Python would give a generator.
type Filter struct {
	Run func(c Context, input value.Value, args Args) (value.Value, error)
	// TakesUndefined lets *value.Undefined through as the input or an argument. Otherwise that is an error.
	TakesUndefined bool
	// TakesSealed lets a secret that can't be opened through as a *value.Vaulted. Otherwise that is an error.
	TakesSealed bool
	// SeesIdentity says that it calls the Context's HasIdentity, which then has to be kept track of.
	SeesIdentity bool
	// Volatile says that the same call may give another result next time.
	Volatile bool
	// Textual says that a template which ends in this filter stays text, even if it reads as a list or a dict.
	Textual bool
}

// Test answers a question about a value.
type Test struct {
	Run func(c Context, input value.Value, args Args) (bool, error)
	// TakesUndefined and TakesSealed are as for Filter.
	TakesUndefined, TakesSealed bool
}

// Lookup fetches values from outside. The evaluator handles `wantlist`, `errors` and `allow_unsafe`, and the marking.
type Lookup struct {
	// Run gets evaluated terms, and options that are never nil.
	Run func(c Context, terms []value.Value, options *value.Dict) ([]value.Value, error)
	// TakesUndefined lets terms be or hold *value.Undefined.
	TakesUndefined bool
}

// Context is one render in progress.
type Context interface {
	Settings() *settings.Settings
	// Variable evaluates one of the task's variables.
	Variable(name string) (v value.Value, found bool, err error)
	// VariableNames lists them.
	VariableNames() []string
	// Resolve evaluates every template in v. Only a *value.Literal can be one.
	Resolve(v value.Value) (value.Value, error)
	// RenderFile renders a template file, with extra variables (which may be nil) on top of the task's.
	// With convert, text that reads as a list, a dict or a boolean becomes one, where the dialect does that.
	RenderFile(path string, options action.RenderOptions, extra *value.Dict, convert bool) (value.Value, error)
	// SearchPath lists the folders in which the task looks for files.
	SearchPath() []string
	// ReadFile reads a file of the controller's, and decrypts it if it is a vault.
	ReadFile(path string) (content []byte, wasVault bool, err error)
	// Settled gives an error, in a plan, if the controller's disk doesn't show what the run would find at the path.
	// A lookup fails with that error, whatever it makes of it.
	Settled(path string) error
	// Permit comes before a lookup reaches beyond the project. acts says that it would run a command or write a file.
	Permit(lookup string, acts bool) error
	// PermitEnvironment comes before a plugin reads the controller's environment, or the settings made from it.
	PermitEnvironment() error
	// NoteChance says that a plugin has read the clock or drawn without a seed, and NoteSalt that it has made up a salt or
	// a password that nothing keeps.
	NoteChance()
	NoteSalt()
	// SelectHosts returns the names that match an inventory pattern.
	SelectHosts(pattern string) ([]string, error)

	// CallFilter applies a filter by its name, as `map` does.
	CallFilter(name string, input value.Value, args Args) (value.Value, error)
	// CallTest applies a test by its name, as `select` does.
	CallTest(name string, input value.Value, args Args) (bool, error)
	// CallLookup runs another lookup on evaluated terms.
	CallLookup(name string, terms []value.Value, options *value.Dict) ([]value.Value, error)
	// CallPython runs Ansible's own "filter" or "lookup" in place of a built-in one, if the bridge has an Ansible.
	CallPython(kind, name string, positional []value.Value, keywords *value.Dict) (v value.Value, found bool, err error)
	// HasIdentity reports whether v, if it is met twice, is the same object in Ansible too.
	HasIdentity(v value.Value) bool
	HasFilter(name string) bool
	HasTest(name string) bool
	// InLoop reports whether a lookup was called by `with_NAME`, and not from a template.
	InLoop() bool

	Warn(text string)
	Deprecate(text string)
}
