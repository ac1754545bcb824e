package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/actions/kube/internal/cluster"
	"goplay/modules/actions/kube/internal/object"
	"goplay/templating"
)

// Lookup returns the k8s lookup if name is one of its names, or else nil.
func Lookup(name string) templating.Plugin {
	if name == "community.kubernetes.k8s" || slices.Contains(names.Plugin("kubernetes.core.k8s").Spellings(), name) {
		return lookUp
	}
	return nil
}

func lookUp(_ *templating.Templar, _ []value.Value, keywords *value.Dict) (value.Value, error) {
	spec := module.Spec{Name: "kubernetes.core.k8s", Params: slices.Concat(accessParams(), []module.Param{
		{Name: "api_version", Default: "v1"}, {Name: "kind"}, {Name: "namespace"}, {Name: "resource_name"},
		{Name: "label_selector"}, {Name: "field_selector"},
		{Name: "resource_definition", Type: module.Raw}, {Name: "src", Type: module.Path},
		{Name: "cluster_info", Choices: []any{"version", "api_groups"}},
	})}
	var found value.Value
	run := func(ctx context.Context, t *task) (_ *value.Dict, err error) {
		found, err = t.lookUp(ctx)
		return nil, err
	}
	result, err := execute(context.Background(), &task{target: thisProcess(nil)}, spec, &module.Request{Args: keywords}, run)
	if result.True("failed") {
		err = errors.New(result.Text("msg"))
	}
	return found, err
}

func (t *task) lookUp(ctx context.Context) (value.Value, error) {
	if err := t.client.Settle(ctx); err != nil {
		return nil, err
	}
	switch t.Args.String("cluster_info") {
	case "version":
		version, err := t.serverVersion(ctx)
		return value.NewList(version), err
	case "api_groups":
		groups, err := t.client.Do(ctx, cluster.Request{Method: http.MethodGet, Path: "/apis"})
		names := value.NewList("")
		for _, group := range object.Dicts(groups.Value("groups")) {
			names.Append(group.Text("name"))
		}
		return value.NewList(names), err
	}
	if !t.hasDefinition() && t.Args.String("kind") == "" {
		return nil, errors.New("Error: no Kind specified. Use the 'kind' parameter, or provide an object YAML configuration using the 'resource_definition' parameter.")
	}
	wanted, err := t.definitions(ctx)
	if err != nil {
		return nil, err
	} else if len(wanted) == 0 {
		return nil, errors.New("the definition holds no object")
	}
	o := wanted[0]
	at, err := t.locate(ctx, o.Text("apiVersion"), o.Text("kind"), object.Namespace(o), cmp.Or(object.Name(o), t.Args.String("resource_name")))
	if err != nil {
		return nil, err
	}
	found, err := t.find(ctx, at, t.Args.Strings("label_selector"), t.Args.Strings("field_selector"))
	if err != nil {
		return nil, fmt.Errorf("Failed to retrieve %s: %w", at, err)
	}
	return value.ListOf(found), nil
}
