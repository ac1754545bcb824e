// Package templating evaluates Jinja templates and conditions as Ansible does.
//
// Only a *value.Literal, which the user wrote, is ever evaluated. A render that reads text from a host or from a
// lookup gives value.Unsafe text, which stays text for good.
package templating

import (
	"os"
	"sync"

	"goplay/internal/base/diag"
	"goplay/internal/base/dialect"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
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
	// Warn hears each warning once, from any goroutine.
	Warn func(*event.Warning)
	// SelectHosts returns the names that match an inventory pattern.
	SelectHosts func(pattern string) ([]string, error)
	Plugins     PluginSource
	// Monitor, if set, follows every template.
	Monitor Monitor
}

// PluginSource supplies filters, tests and lookups from outside.
type PluginSource interface {
	// Plugin returns the "filter", "test" or "lookup" of that name, or nil. It is asked about built-in names too,
	// where the dialect lets a project override them, so a miss must be cheap.
	Plugin(kind, name string, builtIn bool) (Plugin, error)
}

// Plugin is a filter or a test, whose input is args[0], or a lookup, whose terms are args.
// It gets plain data, except that a filter's or a test's arguments may be *value.Undefined.
type Plugin func(t *Templar, args []value.Value, keywords *value.Dict) (value.Value, error)

// Engine compiles each text once. It is safe for concurrent use.
type Engine struct {
	options Options
	dialect dialect.Templates
	style   style
	// pending has the marks of a value that can't be read as it is.
	pending  value.Marks
	texts    [textKinds]cache[string, *program]
	files    cache[fileKey, *program]
	lines    cache[string, []string]
	reported sync.Map
	idle     sync.Pool // of *render
}

// New makes an Engine.
func New(options Options) *Engine {
	e := &Engine{options: options, dialect: options.Settings.Dialect.Templates, style: convertedText}
	if e.dialect.NativeValues {
		e.style = nativeValue
	} else if options.Settings.Jinja2Native {
		e.style = evaluatedText
	}
	e.pending = value.HoldsTemplate | value.HoldsVault | value.HoldsLazy
	if e.dialect.ReadsTuplesAsLists {
		e.pending |= value.HoldsTuple
	}
	return e
}

func (e *Engine) read(path string) (content []byte, wasVault bool, err error) {
	if e.options.Loader != nil {
		return e.options.Loader.Read(path)
	}
	content, err = os.ReadFile(path)
	return content, false, err
}

func (e *Engine) warn(pos diag.Pos, text string, deprecated bool) {
	warning := event.Warning{Text: text, Pos: pos, Deprecated: deprecated}
	if _, repeated := e.reported.LoadOrStore(warning, true); !repeated && e.options.Warn != nil {
		e.options.Warn(&warning)
	}
}

// Templar evaluates templates against one Scope. It is safe for concurrent use if the Scope is.
type Templar struct {
	engine  *Engine
	scope   Scope
	monitor Monitor
	// caller is the render that is waiting for this Templar, if any.
	caller *render
	// keeper is the outermost render in the same Scope, which remembers the variables that were evaluated.
	keeper *render
	// bare holds the results of "{{ name }}", where the dialect keeps them.
	bare *sync.Map
}

// Bind returns a Templar for the variables of scope. It is cheap.
func (e *Engine) Bind(scope Scope) *Templar {
	t := &Templar{engine: e, scope: scope, monitor: e.options.Monitor}
	if e.dialect.CacheBareVariables {
		t.bare = &sync.Map{}
	}
	return t
}

// Scope returns the variables that t evaluates against.
func (t *Templar) Scope() Scope { return t.scope }

// OutermostScope returns the variables of the template that led to t, through `hostvars` or a file, or else t's own.
func (t *Templar) OutermostScope() Scope {
	if t.caller == nil {
		return t.scope
	}
	return t.caller.root.scope
}

// RawVariable returns a variable as it was written, for a plugin that evaluates it itself.
func (t *Templar) RawVariable(name string) (raw value.Value, found bool) { return t.rawVariable(name) }

// Monitored reports whether a Monitor follows t.
func (t *Templar) Monitored() bool { return t.monitor != nil }

// Resolve evaluates every template in v, at any depth, and opens its secrets. If there are none it returns v itself.
func (t *Templar) Resolve(v value.Value) (value.Value, error) {
	policy := failOnUndefined
	if !t.engine.options.Settings.ErrorOnUndefinedVars && !t.engine.dialect.NativeValues {
		policy = keepUndefinedSource
	}
	resolved, err := t.resolve(v, policy)
	return resolved, t.report(err)
}

// Variable evaluates one variable.
func (t *Templar) Variable(name string) (v value.Value, found bool, err error) {
	v, found = t.scope.Lookup(name)
	if t.monitor != nil {
		t.monitor.Reads(name, v) // the caller is no template, and gets the value rather than a view of it
	}
	if found {
		if unknown, ok := v.(*value.Unknown); ok {
			return nil, true, unknown
		}
		v, err = t.resolve(v, failOnUndefined)
	}
	return v, found, t.report(err)
}
