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

// NativeShell reports whether goplay's own connections work with that value of ansible_shell_type.
func NativeShell(name string) bool {
	return slices.Contains([]string{"sh", "csh", "fish"}, names.Plugin(name).Within("ansible.posix"))
}

// agentless remembers the machines that have turned out to run a system for which there is no agent.
type agentless struct {
	any     atomic.Bool
	systems sync.Map // Destination → *ForeignError
}

func (a *agentless) add(d Destination, system string, cause error) error {
	why := &ForeignError{Kind: "system", Name: system, Reason: cause.Error()}
	a.systems.Store(d, why)
	a.any.Store(true)
	return why
}

func (a *agentless) check(d Destination) error {
	if !a.any.Load() {
		return nil
	}
	if why, known := a.systems.Load(d); known {
		return why.(*ForeignError)
	}
	return nil
}

// checkShell refuses a shell plugin that isn't goplay's own.
func (p *Pool) checkShell(t *Target) error {
	o := t.options()
	name := cmp.Or(o.text("", "ansible_shell_type"), "sh")
	if o.err == nil && (!NativeShell(name) || p.options.Providers.overridden("shell", name)) {
		return &ForeignError{Kind: "shell", Name: name, Reason: "goplay's own connections need a POSIX shell, csh or fish"}
	}
	return o.err
}
