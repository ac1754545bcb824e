package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/actions/kube/internal/object"
)

func scaleSpec() module.Spec {
	return module.Spec{
		Name: "k8s_scale", OtherNames: []string{"kubernetes.core.openshift_scale"},
		Summary: "Set a workload's replicas, or a Job's parallelism.", CheckMode: true,
		Params: append(definitionParams(),
			module.Param{Name: "replicas", Type: module.Int, Required: true, Doc: "The number to have."},
			module.Param{Name: "current_replicas", Type: module.Int, Doc: "Scale only from this number."},
			module.Param{Name: "resource_version", Doc: "Scale only this version of the object."},
			selectorParam("label_selectors", "Without a name, scale every object with these labels."),
			module.Param{Name: "wait", Type: module.Bool, Default: true, Doc: "Wait until the replicas are ready."},
			module.Param{Name: "wait_timeout", Type: module.Int, Default: 20, Doc: "The seconds after which waiting fails."},
			module.Param{Name: "wait_sleep", Type: module.Int, Default: 5, Doc: "The most seconds between two looks."},
		),
		Rules: module.Rules{MutuallyExclusive: [][]string{{"resource_definition", "src"}}},
	}
}

func runScale(ctx context.Context, t *task) (*value.Dict, error) {
	at, found, err := t.scaleTargets(ctx)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return t.unscaled(at), nil
	}
	results, changed := value.NewList(), false
	for _, o := range found {
		result, err := t.scale(ctx, at.of(o), o)
		if err != nil && len(found) > 1 && t.Args.Bool("continue_on_error") {
			result = recordError(result, err)
		} else if err != nil {
			return result, err
		}
		results.Append(result)
		changed = changed || result.True("changed")
	}
	if len(found) == 1 {
		return object.Dicts(results)[0], nil
	}
	return value.DictOf("changed", changed, "results", results), nil
}

func (t *task) scaleTargets(ctx context.Context) (at place, found []*value.Dict, err error) {
	wanted, err := t.definitions(ctx)
	if err != nil {
		return at, nil, err
	} else if len(wanted) != 1 {
		return at, nil, fmt.Errorf("k8s_scale takes one definition, not %d", len(wanted))
	}
	o := wanted[0]
	if at, err = t.locate(ctx, o.Text("apiVersion"), o.Text("kind"), object.Namespace(o), object.Name(o)); err != nil {
		return at, nil, err
	}
	if at.name == "" {
		found, err = t.selected(ctx, at)
		return at, found, err
	}
	o, err = t.require(ctx, at)
	return at, []*value.Dict{o}, failed("retrieve requested object", at, err)
}

func (t *task) scale(ctx context.Context, at place, before *value.Dict) (*value.Dict, error) {
	field, path := "replicas", at.path()+"/scale"
	if at.Kind == "Job" {
		field, path = "parallelism", at.path()
	} else if !slices.Contains(at.Subresources, "scale") {
		return t.unscaled(at), fmt.Errorf("Failed to retrieve the available count for object kind=%s name=%s namespace=%s.", at.Kind, at.name, at.namespace)
	}
	count, after := object.Count(before.Dict("spec"), field), before
	result := t.unscaled(at)
	if mismatch := t.scaleMismatch(before, count); mismatch != "" {
		t.Warnf("%s for object kind=%s name=%s namespace=%s.", mismatch, at.Kind, at.name, at.namespace)
		return result, nil
	}
	if replicas := t.Args.Int("replicas"); count != replicas {
		patch := object.With(nil, replicas, "spec", field)
		if t.Args.Given("resource_version") {
			patch = object.With(patch, t.Args.String("resource_version"), "metadata", "resourceVersion")
		}
		if _, err := t.patch(ctx, path, mergePatch, patch); err != nil {
			return nil, failed("scale object", at, err)
		}
		after = object.With(before, replicas, "spec", field)
		if !t.Check {
			var err error
			if after, err = t.afterScaling(ctx, at, result); err != nil {
				return nil, err
			}
		}
	}
	t.compare(result.Set("result", after), before, after)
	return result, nil
}

func (t *task) unscaled(at place) *value.Dict {
	if t.Args.Bool("wait") && at.Kind != "Job" {
		return unchanged().Set("duration", 0)
	}
	return unchanged()
}

func (t *task) scaleMismatch(o *value.Dict, count int) string {
	if version := o.Dict("metadata").Text("resourceVersion"); t.Args.Given("resource_version") && t.Args.String("resource_version") != version {
		return fmt.Sprintf("expected resource version %s does not match with actual %s", t.Args.String("resource_version"), version)
	}
	if t.Args.Given("current_replicas") && t.Args.Int("current_replicas") != count {
		return fmt.Sprintf("current replicas %d does not match with actual %d", t.Args.Int("current_replicas"), count)
	}
	return ""
}

func (t *task) afterScaling(ctx context.Context, at place, result *value.Dict) (*value.Dict, error) {
	if !t.Args.Bool("wait") || at.Kind == "Job" {
		return t.get(ctx, at)
	}
	last, done, seconds, err := t.await(ctx, at, t.patience(), object.Ready)
	if result.Set("duration", seconds); !done && err == nil {
		err = errors.New("Resource scaling timed out")
		t.Warnf("%s was not ready after %d seconds", at, seconds)
	}
	return last, err
}
