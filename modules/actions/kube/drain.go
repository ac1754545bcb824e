package kube

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/actions/kube/internal/cluster"
	"goplay/modules/actions/kube/internal/object"
)

func drainSpec() module.Spec {
	flag := func(name, doc string) module.Param {
		return module.Param{Name: name, Type: module.Bool, Default: false, Doc: doc}
	}
	return module.Spec{
		Name: "k8s_drain", Summary: "Drain, cordon or uncordon a node.",
		Params: []module.Param{
			{Name: "name", Required: true, Doc: "The node."},
			{Name: "state", Default: "drain", Choices: []any{"cordon", "drain", "uncordon"}, Doc: "`drain` cordons the node and removes its pods."},
			{Name: "pod_selectors", Type: module.List, Elements: module.Str, Aliases: []string{"label_selectors"}, Doc: "Remove only pods with these labels."},
			{Name: "delete_options", Type: module.Dict, Default: value.NewDict(0), Doc: "How to remove pods.", Options: []module.Param{
				{Name: "terminate_grace_period", Type: module.Int, Doc: "The seconds that a pod gets to stop; 0 keeps its own period."},
				flag("force", "Also remove pods that nothing would start again."),
				flag("ignore_daemonsets", "Leave the pods of DaemonSets instead of failing."),
				flag("delete_emptydir_data", "Also remove pods that have an emptyDir."),
				flag("disable_eviction", "Delete pods instead of evicting them, whatever their disruption budgets say."),
				{Name: "wait_timeout", Type: module.Int, Doc: "Wait this many seconds for the pods to go; 0 has no limit."},
				{Name: "wait_sleep", Type: module.Int, Default: 5, Doc: "The most seconds between two looks."},
			}},
		},
	}
}

func runDrain(ctx context.Context, t *task) (*value.Dict, error) {
	at, state := coreKind("Node", "", t.Args.String("name")), t.Args.String("state")
	node, err := t.get(ctx, at)
	if err != nil {
		return nil, err
	} else if node == nil {
		return nil, module.Failf(nil, "Node %s not found.", at.name)
	}
	cordon := func(on bool) error {
		_, err := t.patch(ctx, at.path(), mergePatch, object.With(nil, on, "spec", "unschedulable"))
		return failed("patch node", at, err)
	}
	wanted, report := state != "uncordon", "marked unschedulable."
	if !wanted {
		report = "marked schedulable."
	}
	changed := node.Dict("spec").True("unschedulable") != wanted
	if !changed {
		report = "already " + report
	} else if err := cordon(wanted); err != nil {
		return nil, err
	}
	report = "node " + at.name + " " + report
	if state != "drain" {
		return value.DictOf("changed", changed, "result", report), nil
	}
	removed, err := t.drain(ctx, at.name)
	if err != nil {
		if changed {
			err = errors.Join(err, cordon(false))
		}
		return nil, err
	}
	if removed > 0 {
		report += fmt.Sprintf(" %d Pod(s) deleted from node.", removed)
	}
	return value.DictOf("changed", changed || removed > 0, "result", report), nil
}

func (t *task) drain(ctx context.Context, node string) (removed int, err error) {
	at, options := coreKind("Pod", "", ""), t.Args.Dict("delete_options")
	pods, err := t.client.List(ctx, at.Resource, "", t.Args.Strings("pod_selectors"), []string{"spec.nodeName=" + node})
	if err != nil {
		return 0, failed("list pods", at, err)
	}
	if pods, err = t.removable(pods, options); err != nil {
		return 0, err
	}
	grace := value.NewDict(1)
	if options.True("terminate_grace_period") { // for 0, Ansible keeps the pod's own period rather than killing it
		grace.Set("gracePeriodSeconds", options.Value("terminate_grace_period"))
	}
	for _, pod := range pods {
		if options.True("disable_eviction") {
			_, err = t.delete(ctx, at.of(pod), grace)
		} else {
			_, err = t.client.Do(ctx, cluster.Request{Method: http.MethodPost, Path: at.of(pod).path() + "/eviction", Once: true, Body: value.DictOf(
				"apiVersion", "policy/v1", "kind", "Eviction", "deleteOptions", grace,
				"metadata", value.DictOf("name", object.Name(pod), "namespace", object.Namespace(pod)),
			)})
		}
		if err != nil && cluster.Code(err) != http.StatusNotFound {
			return 0, fmt.Errorf("Failed to delete pod %s/%s due to: %w", object.Namespace(pod), object.Name(pod), err)
		}
	}
	if options.Value("wait_timeout") == nil {
		return len(pods), nil
	}
	return len(pods), t.awaitPods(ctx, pods, patience{object.Count(options, "wait_timeout"), object.Count(options, "wait_sleep")})
}

func (t *task) awaitPods(ctx context.Context, pods []*value.Dict, p patience) error {
	if p.timeout == 0 {
		p.timeout = math.MaxInt32
	}
	done, _, err := p.poll(ctx, func() (bool, error) {
		for ; len(pods) > 0; pods = pods[1:] {
			now, err := t.get(ctx, coreKind("Pod", "", "").of(pods[0]))
			if err != nil || !replaced(pods[0])(now) {
				return false, err
			}
		}
		return true, nil
	})
	if !done && err == nil {
		t.Warnf("timeout reached while pods were still running.")
	}
	return err
}

// An obstacle is a reason not to remove a pod, unless an option allows it.
type obstacle struct {
	applies          func(pod *value.Dict) bool
	option           string // "" never fails
	removes          bool
	refusal, warning string
}

func obstacles() []obstacle {
	const controllers = "ReplicationController, ReplicaSet, Job, DaemonSet or StatefulSet"
	owners := func(pod *value.Dict) []*value.Dict {
		return object.Dicts(object.Dig(pod, "metadata", "ownerReferences"))
	}
	running := func(pod *value.Dict) bool {
		return !slices.Contains([]string{"Succeeded", "Failed"}, pod.Dict("status").Text("phase"))
	}
	return []obstacle{{
		applies: func(pod *value.Dict) bool {
			return pod.Dict("metadata").Dict("annotations").Has("kubernetes.io/config.mirror")
		},
		warning: "cannot delete mirror Pods using API server",
	}, {
		applies: func(pod *value.Dict) bool { return running(pod) && len(owners(pod)) == 0 },
		option:  "force", removes: true,
		refusal: "cannot delete Pods not managed by " + controllers + " (use option force set to yes)",
		warning: "Deleting Pods not managed by " + controllers,
	}, {
		applies: func(pod *value.Dict) bool {
			return running(pod) && slices.ContainsFunc(owners(pod), func(owner *value.Dict) bool { return owner.Text("kind") == "DaemonSet" })
		},
		option:  "ignore_daemonsets",
		refusal: "cannot delete DaemonSet-managed Pods (use option ignore_daemonset set to yes)",
		warning: "Ignoring DaemonSet-managed Pods",
	}, {
		applies: func(pod *value.Dict) bool {
			return running(pod) && slices.ContainsFunc(object.Dicts(object.Dig(pod, "spec", "volumes")), func(v *value.Dict) bool { return v.Has("emptyDir") })
		},
		option: "delete_emptydir_data", removes: true,
		refusal: "cannot delete Pods with local storage",
		warning: "Deleting Pods with local storage",
	}}
}

func (t *task) removable(pods []*value.Dict, options *value.Dict) ([]*value.Dict, error) {
	var refusals, warnings []string
	for _, o := range obstacles() {
		var names []string
		pods = slices.DeleteFunc(pods, func(pod *value.Dict) bool {
			if o.applies(pod) {
				names = append(names, object.Namespace(pod)+"/"+object.Name(pod))
			}
			return o.applies(pod) && !o.removes
		})
		switch list := ": " + strings.Join(names, ",") + "."; {
		case names == nil:
		case o.option != "" && !options.True(o.option):
			refusals = append(refusals, o.refusal+list)
		default:
			warnings = append(warnings, o.warning+list)
		}
	}
	if refusals != nil {
		return nil, module.Failf(nil, "Pod deletion errors: %s", strings.Join(refusals, " "))
	}
	t.Warnings = append(t.Warnings, warnings...)
	return pods, nil
}
