package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"goplay/engine/origin"
	"goplay/internal/base/value"
)

// objectKind is the Kind of an Effect on a Kubernetes object.
const objectKind = "k8s"

// cluster holds what is planned for Kubernetes objects. It stands for every cluster, as hosts may share one.
type cluster struct {
	mutex   sync.Mutex
	changes []Change
	// unknownEffectOf names the first task that may have changed any object.
	unknownEffectOf string
}

func (c *cluster) noteUnknownEffect(task string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.unknownEffectOf = cmp.Or(c.unknownEffectOf, task)
}

// planned lists the changes so far.
func (c *cluster) planned() []Change {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Clip(c.changes)
}

// add takes a task's changes, unless one of the objects that it looked at is planned already.
func (c *cluster) add(task string, run *dryRun) (added bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if slices.ContainsFunc(c.changes, func(change Change) bool { return run.seen[change.Name] }) {
		return false
	}
	c.changes = append(c.changes, run.changes...)
	if slices.ContainsFunc(run.changes, func(change Change) bool { return change.Action == "remove" }) { // it takes what it owns along
		c.unknownEffectOf = cmp.Or(c.unknownEffectOf, task)
	}
	return true
}

// whyClusterMayDiffer says why a server's answer now may not be its answer in the run, or gives "". Any change to a
// machine counts, since it may be to a manifest, a kubeconfig or the cluster itself.
func (p *Plan) whyClusterMayDiffer() string {
	p.cluster.mutex.Lock()
	task := p.cluster.unknownEffectOf
	p.cluster.mutex.Unlock()
	switch {
	case task != "":
		return fmt.Sprintf("%q may change the cluster", task)
	case slices.ContainsFunc(p.machines.all(), (*machine).pending):
		return "what is planned before it may change the cluster, or the files that it reads"
	}
	return ""
}

// dryRun gathers what one Kubernetes action would change. It implements action.ClusterPlan.
type dryRun struct {
	host             string
	earlier, changes []Change
	seen             map[string]bool
}

func (d *dryRun) Creates(object string) bool {
	creates := func(c Change) bool { return c.Name == object && c.Action == "create" }
	return slices.ContainsFunc(d.earlier, creates) || slices.ContainsFunc(d.changes, creates)
}

func (d *dryRun) Note(object, verb string) {
	d.seen[object] = true
	if verb != "" {
		d.changes = append(d.changes, Change{Effect: Effect{Kind: objectKind, Name: object, Action: verb}, Hosts: []string{d.host}})
	}
}

// dryRun believes the server as far as earlier tasks can't have changed its answer.
func (j *job) dryRun(ctx context.Context, next func(context.Context) (*value.Dict, error)) (*value.Dict, error) {
	if reason := j.plan.whyClusterMayDiffer(); reason != "" {
		return nil, j.giveUp(reason)
	}
	call := &j.item.Call
	run := &dryRun{host: j.item.Target.Name(), earlier: j.plan.cluster.planned(), seen: map[string]bool{}}
	call.Cluster = run
	data, err := next(ctx)
	switch {
	case err != nil:
		return data, err
	case data.True("failed") && (len(run.earlier)+len(run.changes) > 0 || call.Args.True("continue_on_error")):
		return nil, j.giveUp("it would fail now, but what is planned before it may change that")
	case data.True("failed") || call.Check && len(run.earlier) == 0:
		return data, nil
	case len(run.earlier) > 0 && (len(run.seen) == 0 || run.seen[""] || call.Check):
		return nil, j.giveUp("it may meet objects that are only planned")
	case !j.plan.cluster.add(j.Event.Name, run):
		return nil, j.giveUp("an earlier task would change the same object")
	}
	j.item.partial = len(run.changes) > 0 // the server makes up addresses, ids and the status afresh
	j.note(origin.Secret)                 // an object may be a Secret, or hold one's data
	return data, nil
}
