package connection

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"goplay/internal/base/diag"
	"goplay/internal/base/names"
)

// ForeignError says that only Ansible's own connection reaches a host. Nothing has been run there.
type ForeignError struct {
	// Kind is "connection", "become" or "shell", and Name that plugin's. For a host that no agent fits, Kind is "system".
	Kind, Name string
	// Reason says what goplay itself has, or would need.
	Reason string
}

func (e *ForeignError) Error() string { return e.Reason }

// ErrorKind gives diag.NeedsAnsible.
func (e *ForeignError) ErrorKind() diag.Kind { return diag.NeedsAnsible }

// Explain joins the reason to why Ansible can't step in either. For nil it gives nil.
func (e *ForeignError) Explain(lack error) error {
	if lack == nil {
		return nil
	}
	return &diag.Error{Message: e.Reason + "; " + lack.Error(), Kind: diag.Unavailable}
}

// PluginVariables are those that choose a plugin, with its kind.
var PluginVariables = []struct{ Variable, Kind string }{
	{"ansible_connection", "connection"}, {"ansible_become_method", "become"}, {"ansible_shell_type", "shell"},
}

// Has reports whether goplay itself serves a plugin of one of those kinds.
func (p Providers) Has(kind, name string) bool {
	plugin := names.Plugin(name)
	var native bool
	switch kind {
	case "connection":
		native = find(nativeConnections, plugin) != nil
	case "become":
		native = find(nativeBecomeMethods, plugin) != nil
	case "shell":
		native = slices.Contains([]string{"sh", "csh", "fish"}, plugin.Within("ansible.posix"))
	}
	return native && !p.overridden(kind, name)
}

// agentless remembers where the agent has turned out not to run: on a machine's system, or under a become plugin.
type agentless struct {
	any     atomic.Bool
	reasons sync.Map // agentlessKey → *ForeignError
}

type agentlessKey struct {
	destination Destination
	// method is nil for the whole machine.
	method BecomeMethod
}

func (a *agentless) add(key agentlessKey, why *ForeignError) error {
	a.reasons.Store(key, why)
	a.any.Store(true)
	return why
}

func (a *agentless) check(key agentlessKey) error {
	if !a.any.Load() {
		return nil
	}
	if why, known := a.reasons.Load(key); known {
		return why.(*ForeignError)
	}
	return nil
}

func (m *machine) hasNoAgent(system string, cause error) error {
	return m.pool.agentless.add(agentlessKey{destination: m.destination}, &ForeignError{Kind: "system", Name: system, Reason: cause.Error()})
}

func (m *machine) startsNoAgent(b *Become) error {
	why := &ForeignError{Kind: "become", Name: b.traits().Plugin, Reason: "goplay's agent doesn't start under " + b.Method.Name()}
	return m.pool.agentless.add(agentlessKey{m.destination, b.Method}, why)
}

// checkShell refuses a shell plugin that isn't goplay's own.
func (p *Pool) checkShell(t *Target) error {
	o := t.options()
	name := cmp.Or(o.text("", "ansible_shell_type"), "sh")
	if o.err == nil && !p.options.Providers.Has("shell", name) {
		return &ForeignError{Kind: "shell", Name: name, Reason: "goplay's own connections need a POSIX shell, csh or fish"}
	}
	return o.err
}
