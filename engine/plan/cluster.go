package plan

import (
	"cmp"
	"fmt"
	"slices"
)

// ObjectKind is the Kind of an Effect on a Kubernetes object.
const ObjectKind = "k8s"

// cluster holds what is planned for Kubernetes objects. It stands for every cluster, as hosts may share one.
type cluster struct {
	changes []Change
	// unsettledBy names the first task that may have changed any object.
	unsettledBy string
}

// UnsettleCluster notes that a task's effect on Kubernetes objects is not known.
func (p *Plan) UnsettleCluster(task string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.cluster.unsettledBy = cmp.Or(p.cluster.unsettledBy, task)
}

// ClusterDoubt says why a server's answer now may not be its answer in the run, or gives "". Any change to a machine
// counts, since it may be to a manifest, a kubeconfig or the cluster itself.
func (p *Plan) ClusterDoubt() string {
	p.mutex.Lock()
	task, machines := p.cluster.unsettledBy, slices.Clone(p.machines)
	p.mutex.Unlock()
	switch {
	case task != "":
		return fmt.Sprintf("%q may change the cluster", task)
	case slices.ContainsFunc(machines, (*Machine).Pending):
		return "what is planned before it may change the cluster, or the files that it reads"
	}
	return ""
}

// PlannedObjects lists the changes so far.
func (p *Plan) PlannedObjects() []Change {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clip(p.cluster.changes)
}

// PlanObjects adds a task's changes, unless one of the objects that it looked at is planned already.
func (p *Plan) PlanObjects(task string, seen map[string]bool, changes []Change) (added bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if slices.ContainsFunc(p.cluster.changes, func(c Change) bool { return seen[c.Name] }) {
		return false
	}
	p.cluster.changes = append(p.cluster.changes, changes...)
	if slices.ContainsFunc(changes, func(c Change) bool { return c.Action == "remove" }) { // it takes what it owns along
		p.cluster.unsettledBy = cmp.Or(p.cluster.unsettledBy, task)
	}
	return true
}
