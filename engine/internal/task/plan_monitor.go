package task

import (
	"goplay/engine/internal/playbook"
	"goplay/engine/plan"
	"goplay/internal/base/value"
	"goplay/internal/sdk/overlay"
	"goplay/templating"
)

// PlanMonitor keeps templates from acting in a plan, and from reading a cluster that would have changed.
type PlanMonitor struct{ Plan *plan.Plan }

// Reads implements templating.Monitor.
func (PlanMonitor) Reads(string, value.Value) {}

// ReadsVault implements templating.Monitor.
func (PlanMonitor) ReadsVault() {}

// Permit implements templating.Monitor.
func (m PlanMonitor) Permit(reach templating.Reach) error {
	if overlay.ShortName(reach.Lookup) == "k8s" && (m.Plan.ClusterDoubt() != "" || len(m.Plan.PlannedObjects()) > 0) {
		return &value.Unknown{Task: "lookup('k8s')"}
	}
	if !reach.Acts {
		return nil
	}
	return m.Plan.AdmitLookup(reach.Lookup, reach.Pos)
}

// secretMonitor also notes that a task has read a secret. What it writes may hold that in any form, so a plan hides it.
type secretMonitor struct{ e *execution }

func (m secretMonitor) Reads(name string, raw value.Value) {
	if m.e.loopVars.Has(name) { // the task's own item is as secret as its loop, whatever else has had that name
		return
	}
	if m.e.Plan.IsSecret(name) || m.e.Files.IsVaultVariable(name) || m.e.isVaulted(raw) {
		m.e.noteSecret()
	}
}

func (m secretMonitor) ReadsVault() { m.e.noteSecret() }

func (m secretMonitor) Permit(reach templating.Reach) error {
	m.e.noteSecret() // this is how secrets come from password managers
	return PlanMonitor{m.e.Plan}.Permit(reach)
}

func (e *execution) isVaulted(raw value.Value) bool {
	_, isView := raw.(value.Mapping)
	return !isView && (value.Inspect(raw)&value.HoldsVault != 0 || e.Files.IsVault(value.PosOf(raw).File))
}

func (e *execution) noteSecret() {
	if e.Plan != nil && e.loggingIn.Load() == 0 {
		e.readSecret.Store(true)
	}
}

// overlookSecrets covers the evaluation of passwords and tokens that only serve to run the task, until done is called.
func (e *execution) overlookSecrets() (done func()) {
	e.loggingIn.Add(1)
	return func() { e.loggingIn.Add(-1) }
}

func (e *execution) holdsSecret() bool {
	return e.readSecret.Load() || e.isVaulted(e.Task.Args) || e.Task.Loop != nil && e.isVaulted(e.Task.Loop.Terms)
}

// passOnSecrets makes secrets of the variables that a task sets after it has read one.
func (e *execution) passOnSecrets(result *Result) {
	if !result.NoLog && !e.holdsSecret() {
		return
	}
	e.Plan.MarkSecret(e.Task.Register)
	for _, item := range result.Each() {
		if name := e.shortName(); name == "set_fact" || name == "include_vars" {
			e.Plan.MarkSecret(item.Data.Dict("ansible_facts").Names()...)
		}
		e.Plan.MarkSecret(item.Data.Dict("add_host").Dict("host_vars").Names()...)
		if e.Task.Kind != playbook.Module {
			e.Plan.MarkSecret(item.LoopVars.Text("ansible_loop_var"))
		}
	}
}
