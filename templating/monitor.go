package templating

import (
	"cmp"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// Monitor follows what templates take from outside themselves, also through `hostvars` and other templates.
type Monitor interface {
	// Reads hears of each variable that is asked for. raw is its value as it was written, or nil. The template gets
	// what it returns, which is raw or a view of it.
	Reads(name string, raw value.Value) value.Value
	// Permit is asked before a template reaches for anything but a variable. Its error becomes the template's.
	Permit(Reach) error
}

// Reach is one thing that a template takes from the world, or does to it.
type Reach struct {
	Kind ReachKind
	// Name is a file's path, or a plugin's name.
	Name string
	Pos  diag.Pos
}

// ReachKind sorts the things that a template can reach for.
type ReachKind uint8

// The kinds.
const (
	// ReachNames lists the variables, and ReachClock reads the time.
	ReachNames ReachKind = iota
	ReachClock
	// ReachRandom is a filter that draws without a seed or takes the time, and ReachSalt makes a salt or a password that nothing keeps.
	ReachRandom
	ReachSalt
	// ReachEnvironment reads the controller's environment or settings.
	ReachEnvironment
	// ReachPath looks whether a path exists, or at what a folder holds.
	ReachPath
	// ReachSource reads a file that the task copies or renders, and ReachFile one that a lookup names.
	ReachSource
	ReachFile
	// ReachVault comes after either of those, when the file was encrypted.
	ReachVault
	// ReachFunction calls a filter or a test that is not goplay's own, and so may do anything.
	ReachFunction
	// ReachService is a lookup that uses the network, keeps a password or is not goplay's own.
	ReachService
	// ReachCluster comes after that, when the lookup reads Kubernetes objects.
	ReachCluster
	// ReachEffect is a lookup that runs a command or writes a file.
	ReachEffect
)

// MayAct reports whether reaching for it runs somebody's code, or asks another machine.
func (k ReachKind) MayAct() bool {
	return k == ReachFunction || k == ReachService || k == ReachCluster || k == ReachEffect
}

// BindMonitored is Bind, with a Monitor in place of the Engine's. With nil the Engine's stays.
func (e *Engine) BindMonitored(scope Scope, monitor Monitor) *Templar {
	t := e.Bind(scope)
	if monitor != nil {
		t.monitor = monitor
	}
	return t
}

// Reaches asks the Monitor on behalf of whoever works with this Templar, as an action or a plugin does.
func (t *Templar) Reaches(kind ReachKind, name string) error {
	if t.monitor == nil {
		return nil
	}
	return t.monitor.Permit(Reach{Kind: kind, Name: name})
}

func (r *render) reaches(kind ReachKind, name string) error {
	if r.monitor == nil {
		return nil
	}
	return r.monitor.Permit(Reach{Kind: kind, Name: name, Pos: r.position()})
}

// VariableNames lists the variables.
func (t *Templar) VariableNames() []string {
	_ = t.Reaches(ReachNames, "") // a Monitor that objects has to remember it
	return t.scope.Names()
}

func (t *Templar) rawVariable(name string) (raw value.Value, found bool) {
	raw, found = t.scope.Lookup(name)
	if t.monitor != nil {
		raw = t.monitor.Reads(name, raw)
	}
	return raw, found
}

func (t *Templar) readFile(path string) (content []byte, wasVault bool, err error) {
	if err := t.Reaches(ReachSource, path); err != nil {
		return nil, false, err
	}
	content, wasVault, err = t.engine.read(path)
	if wasVault {
		err = cmp.Or(err, t.Reaches(ReachVault, path))
	}
	return content, wasVault, err
}

func (r *render) Permit(lookup string, acts bool) error {
	if acts {
		return r.reaches(ReachEffect, lookup)
	}
	return r.reaches(ReachService, lookup)
}

func (r *render) PermitEnvironment() error { return r.reaches(ReachEnvironment, "") }

// A Monitor that objects to one of these has to remember it.
func (r *render) NoteChance() { _ = r.reaches(ReachRandom, "") }
func (r *render) NoteSalt()   { _ = r.reaches(ReachSalt, "") }
