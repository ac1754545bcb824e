package templating

import (
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// Monitor follows what templates take from outside themselves, also through `hostvars` and other templates.
type Monitor interface {
	// Reads hears of each variable that is asked for. raw is its value as it was written, or nil.
	Reads(name string, raw value.Value)
	// ReadsVault hears of each file that is decrypted.
	ReadsVault()
	// Permit is asked before a lookup reaches beyond the project. Its error becomes the template's.
	Permit(Reach) error
}

// Reach is a lookup that runs a command, uses the network, keeps a password or is a plugin from outside.
type Reach struct {
	Lookup string
	Pos    diag.Pos
	// Acts says that it would run a command or write a file.
	Acts bool
}

// BindMonitored is Bind, with a Monitor in place of the Engine's.
func (e *Engine) BindMonitored(scope Scope, monitor Monitor) *Templar {
	t := e.Bind(scope)
	t.monitor = monitor
	return t
}

func (t *Templar) rawVariable(name string) (raw value.Value, found bool) {
	if raw, found = t.scope.Lookup(name); t.monitor != nil {
		t.monitor.Reads(name, raw)
	}
	return raw, found
}

func (t *Templar) readFile(path string) (content []byte, wasVault bool, err error) {
	if content, wasVault, err = t.engine.read(path); wasVault && t.monitor != nil {
		t.monitor.ReadsVault()
	}
	return content, wasVault, err
}

func (r *render) Permit(lookup string, acts bool) error {
	if r.monitor == nil {
		return nil
	}
	return r.monitor.Permit(Reach{Lookup: lookup, Pos: r.position(), Acts: acts})
}
