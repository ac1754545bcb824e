package plan

import (
	"fmt"

	"goplay/engine/internal/task"
	"goplay/engine/origin"
	"goplay/internal/base/value"
	"goplay/templating"
)

// jobMonitor follows the templates that a job evaluates for one purpose.
type jobMonitor struct {
	job     *job
	purpose task.Purpose
}

// Monitor implements task.Interceptor.
func (j *job) Monitor(purpose task.Purpose) templating.Monitor { return jobMonitor{j, purpose} }

func (m jobMonitor) note(origins origin.Set) { m.job.note(origins.For(m.purpose)) }

// Reads implements templating.Monitor.
func (m jobMonitor) Reads(name string, raw value.Value) value.Value {
	j, p := m.job, m.job.plan
	if unknown, ok := raw.(*value.Unknown); ok {
		j.lastUnknown.Store(unknown)
	}
	if j.item != nil && j.item.LoopVars.Has(name) { // it has its loop's origins, whatever else has had that name
		return raw
	}
	m.note(p.origins.OfVariable(name, raw))
	if raw != nil && !value.PosOf(raw).Known() { // a number doesn't know its file
		m.note(p.origins.OfFile(j.Scope.DefinedAt(name).File))
	}
	j.inheritAssumption(name)
	if name == "ansible_facts" && raw != nil {
		return watchedFacts{raw, m}
	}
	return raw
}

// Permit implements templating.Monitor.
func (m jobMonitor) Permit(reach templating.Reach) error {
	j := m.job
	m.note(j.plan.origins.OfReach(reach, j.Scope.SearchPath))
	switch {
	case reach.Kind == templating.ReachEffect: // its command may well print the time
		m.note(origin.Salt)
	case j.plan.ForSaving && (reach.Kind == templating.ReachSource || reach.Kind == templating.ReachFile):
		j.plan.inputs.add(reach.Name)
	}
	unknown := j.plan.refuse(reach, j.dependsOnCheckMode())
	if unknown == nil {
		return nil
	}
	j.lastUnknown.Store(unknown)
	return unknown
}

// watchedFacts is `ansible_facts`, whose keys each have their own origins.
type watchedFacts struct {
	// facts is a *value.Dict or a value.Mapping.
	facts   value.Value
	monitor jobMonitor
}

func (watchedFacts) TypeName() string { return "dict" }

func (w watchedFacts) Keys() []string {
	if view, ok := w.facts.(value.Mapping); ok {
		return view.Keys()
	}
	known, _ := w.facts.(*value.Dict)
	return known.Names()
}

func (w watchedFacts) Item(name string) (value.Value, bool, error) {
	origins := &w.monitor.job.plan.origins
	w.monitor.note(origins.OfName(name) | origins.OfName("ansible_"+name))
	w.monitor.job.inheritAssumption(name)
	w.monitor.job.inheritAssumption("ansible_" + name)
	if view, ok := w.facts.(value.Mapping); ok {
		return view.Item(name)
	}
	known, _ := w.facts.(*value.Dict)
	v, found := known.Get(name)
	return v, found, nil
}

// playMonitor follows the templates that belong to no task, such as a play's hosts and the names of imports.
type playMonitor struct{ plan *Plan }

// Reads implements templating.Monitor.
func (m playMonitor) Reads(name string, raw value.Value) value.Value {
	if m.plan.origins.OfName(name)&origin.CheckMode != 0 {
		m.plan.checkMode.markHosts(Everyone)
	}
	return raw
}

// Permit implements templating.Monitor.
func (m playMonitor) Permit(reach templating.Reach) error {
	if reach.Kind == templating.ReachEnvironment {
		m.plan.playReadsEnvironment.Store(true)
	}
	if unknown := m.plan.refuse(reach, m.plan.checkMode.has(hostPart{host: Everyone})); unknown != nil {
		return unknown
	}
	return nil
}

// refuse keeps a template from acting, and from reading a cluster that would have changed. Code that isn't goplay's
// own may do anything, so it runs only where --check would run it too. It gives nil where the template may go on.
func (p *Plan) refuse(reach templating.Reach, dependsOnCheckMode bool) *value.Unknown {
	var allowed bool
	switch reach.Kind {
	case templating.ReachFunction:
		if dependsOnCheckMode {
			return &value.Unknown{Task: reach.Name}
		}
		return nil
	case templating.ReachService:
		allowed = !dependsOnCheckMode
	case templating.ReachEffect:
		allowed = !dependsOnCheckMode && p.admitLookup(reach)
	case templating.ReachCluster:
		allowed = p.whyClusterMayDiffer() == "" && len(p.cluster.planned()) == 0
	default:
		return nil
	}
	if allowed {
		return nil
	}
	return &value.Unknown{Task: fmt.Sprintf("lookup('%s')", reach.Name)}
}
