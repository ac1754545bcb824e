package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/actions/kube/internal/cluster"
	"goplay/modules/actions/kube/internal/object"
)

func infoSpec() module.Spec {
	return module.Spec{
		Name: "k8s_info", OtherNames: []string{"kubernetes.core.k8s_facts", "community.kubernetes.k8s_facts"},
		Summary: "Read Kubernetes objects.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewDryRun, Reach: module.ReachNothing},
		Params: slices.Concat(identityParams("kind"), waitParams(), []module.Param{
			selectorParam("label_selectors", "Only objects with these labels."),
			selectorParam("field_selectors", "Only objects with these fields."),
			hiddenFieldsParam(),
		}),
	}
}

func runInfo(ctx context.Context, t *task) (*value.Dict, error) {
	resources := value.NewList()
	result := value.DictOf("changed", false, "resources", resources)
	at, err := t.locateNamed(ctx)
	if unknown, ok := errors.AsType[*cluster.UnknownKindError](err); ok {
		message := fmt.Sprintf(`Failed to find API for resource with apiVersion "%s" and kind "%s"`, unknown.APIVersion, unknown.Kind)
		return result.Set("msg", message).Set("api_found", false), nil
	} else if err != nil {
		return nil, err
	}
	if err := t.client.Settle(ctx); err != nil {
		return nil, err
	}
	var found []*value.Dict
	look := func() (_ bool, err error) {
		found, err = t.find(ctx, at, t.Args.Strings("label_selectors"), t.Args.Strings("field_selectors"))
		if code := cluster.Code(err); code == http.StatusBadRequest || code == http.StatusNotFound {
			return true, nil // Ansible finds nothing for a selector that the server refuses
		}
		return len(found) > 0 && !slices.ContainsFunc(found, func(o *value.Dict) bool { return !t.ready(o) }), err
	}
	if t.Args.Bool("wait") {
		var done bool
		var seconds int
		if done, seconds, err = t.patience().poll(ctx, look); !done && err == nil && len(found) > 0 {
			return nil, module.Failf(nil, "Failed to gather information about %s(s) even after waiting for %d seconds", at.Kind, seconds)
		}
	} else {
		_, err = look()
	}
	if err != nil {
		return nil, failed("retrieve requested object", at, err)
	}
	for _, o := range found {
		resources.Append(object.Hide(o, t.Args.Strings("hidden_fields")))
	}
	return result.Set("api_found", true), nil
}

// find returns the named object or, without a name, those that the selectors match.
func (t *task) find(ctx context.Context, at place, labels, fields []string) ([]*value.Dict, error) {
	if at.name == "" {
		return t.client.List(ctx, at.Resource, at.namespace, labels, fields)
	}
	one, err := t.client.Get(ctx, at.Resource, at.namespace, at.name)
	if one == nil {
		return nil, err
	}
	return []*value.Dict{one}, nil
}
