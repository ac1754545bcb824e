package task

import (
	"cmp"
	"context"
	"slices"

	"goplay/engine/plan"
	"goplay/internal/base/value"
)

// dryRunActions are previewed by the Kubernetes server.
var dryRunActions = []string{"k8s", "k8s_info"}

// dryRun gathers what one Kubernetes action would change. It implements action.ClusterPlan.
type dryRun struct {
	host             string
	earlier, changes []plan.Change
	seen             map[string]bool
}

func (d *dryRun) Creates(object string) bool {
	creates := func(c plan.Change) bool { return c.Name == object && c.Action == "create" }
	return slices.ContainsFunc(d.earlier, creates) || slices.ContainsFunc(d.changes, creates)
}

func (d *dryRun) Note(object, verb string) {
	if d.seen[object] = true; verb != "" {
		d.changes = append(d.changes, plan.Change{Effect: plan.Effect{Kind: plan.ObjectKind, Name: object, Action: verb}, Hosts: []string{d.host}})
	}
}

// previewCluster believes the server as far as earlier tasks can't have changed its answer.
func (e *execution) previewCluster(ctx context.Context) (*value.Dict, error) {
	if reason := e.Plan.ClusterDoubt(); reason != "" {
		return nil, e.giveUp(reason)
	}
	run := &dryRun{host: cmp.Or(e.call.DelegateTo, e.Host.Name), earlier: e.Plan.PlannedObjects(), seen: map[string]bool{}}
	call := e.call
	call.Args, call.Cluster = call.Args.Copy(), run
	data, err := e.entry.Action.Run(ctx, &call)
	switch {
	case err != nil:
		return data, err
	case data.True("failed") && (len(run.earlier)+len(run.changes) > 0 || call.Args.True("continue_on_error")):
		return nil, e.giveUp("it would fail now, but what is planned before it may change that")
	case data.True("failed") || e.call.Check && len(run.earlier) == 0:
		return data, nil
	case len(run.earlier) > 0 && (len(run.seen) == 0 || run.seen[""] || e.call.Check):
		return nil, e.giveUp("it may meet objects that are only planned")
	case !e.Plan.PlanObjects(e.Event.Name, run.seen, run.changes):
		return nil, e.giveUp("an earlier task would change the same object")
	}
	e.forecast.Vague = len(run.changes) > 0 // the server makes up addresses, ids and the status afresh
	return data, nil
}
