package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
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
	by      author
	context int
	// hides is asked late, since the action reads its templates itself.
	hides            func() bool
	earlier, changes []Change
	intents          []intent
	seen             map[string]bool
}

func newDryRun(by author, earlier []Change) *dryRun {
	return &dryRun{by: by, earlier: earlier, seen: map[string]bool{}, hides: func() bool { return false }}
}

// run has the action ask for dry runs only, and stop at the first failure.
func (d *dryRun) run(ctx context.Context, call *action.Call, next func(context.Context) (*value.Dict, error)) (*value.Dict, error) {
	defer func(check bool, args *value.Dict) { call.Check, call.Args, call.Cluster = check, args, nil }(call.Check, call.Args)
	call.Check, call.Cluster, call.Args = true, d, call.Args.Copy()
	call.Args.Delete("continue_on_error")
	return next(ctx)
}

func (d *dryRun) Creates(object string) bool {
	creates := func(c Change) bool { return c.Name == object && c.Action == "create" }
	return slices.ContainsFunc(d.earlier, creates) || slices.ContainsFunc(d.changes, creates)
}

func (d *dryRun) Note(object action.ClusterObject) {
	d.seen[object.Name] = true
	if object.Verb == "" {
		return
	}
	effect := Effect{Kind: objectKind, Name: object.Name, Action: object.Verb}
	if (d.by.hidden || d.hides()) && object.Verb != "remove" {
		effect.Note = "content hidden"
	} else {
		effect.Diff = unifiedDiff(object.Before, object.After, d.context)
	}
	d.changes = append(d.changes, Change{Effect: effect, Hosts: []string{d.by.host}})
	change := intent{label: object.Verb + " " + object.Name, subject: object.Name, after: version{state: object.Verb}, seen: object.Before, secret: d.by.secret}
	if d.by.varies {
		change.subject = ""
	}
	d.intents = append(d.intents, change)
}

// dryRun believes the server as far as earlier tasks can't have changed its answer.
func (j *job) dryRun(ctx context.Context, next func(context.Context) (*value.Dict, error)) (*value.Dict, error) {
	if reason := j.plan.whyClusterMayDiffer(); reason != "" {
		return nil, j.giveUp(reason)
	}
	call := &j.item.Call
	run := newDryRun(j.author(), j.plan.cluster.planned())
	run.context, run.hides = call.Settings.DiffContext, j.hidesContent
	data, err := run.run(ctx, call, next)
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
	j.addIntents(run.intents)
	j.item.partial = len(run.changes) > 0 // the server makes up addresses, ids and the status afresh
	j.item.returnsSecret = true           // an object may be a Secret, or hold one's data
	return data, nil
}
