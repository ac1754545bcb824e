package kube

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/actions/kube/internal/cluster"
	"goplay/modules/actions/kube/internal/object"
)

func taintSpec() module.Spec {
	return module.Spec{
		Name: "k8s_taint", Summary: "Add or remove a node's taints.", CheckMode: true,
		Params: []module.Param{
			{Name: "name", Required: true, Doc: "The node."},
			{Name: "state", Default: "present", Choices: []any{"present", "absent"}, Doc: "Whether the node has the taints."},
			{Name: "taints", Type: module.List, Elements: module.Dict, Required: true, Doc: "Each has a `key`, an `effect` (optional for `absent`) and perhaps a `value`."},
			{Name: "replace", Type: module.Bool, Default: false, Doc: "Remove the node's other taints."},
		},
	}
}

// coreKind is a place among the kinds that every server has, so it needs no discovery.
func coreKind(kind, namespace, name string) place {
	return place{&cluster.Resource{APIVersion: "v1", Kind: kind, Plural: strings.ToLower(kind) + "s", Namespaced: kind != "Node"}, namespace, name}
}

func runTaint(ctx context.Context, t *task) (*value.Dict, error) {
	at := coreKind("Node", "", t.Args.String("name"))
	for attempt := 1; ; attempt++ {
		node, err := t.get(ctx, at)
		if err != nil {
			return nil, err
		} else if node == nil {
			return nil, module.Failf(nil, "Node '%s' has not been found.", at.name)
		}
		taints, changed, err := t.wantedTaints(object.Dicts(object.Dig(node, "spec", "taints")))
		if err != nil {
			return nil, err
		}
		if changed {
			// The list is replaced whole, so the version guards against losing a taint that was added meanwhile.
			patch := object.With(nil, object.Dig(node, "metadata", "resourceVersion"), "metadata", "resourceVersion")
			node, err = t.patch(ctx, at.path(), mergePatch, object.With(patch, value.ListOf(taints), "spec", "taints"))
		}
		if t.Args.String("state") == "absent" || t.Check && changed { // Ansible returns no node for these
			node = value.NewDict(0)
		}
		if err == nil {
			return value.DictOf("changed", changed, "result", asPythonModel("node", node)), nil
		} else if !worthRetrying(ctx, err, attempt) {
			return nil, failed("patch node", at, err)
		}
	}
}

func (t *task) wantedTaints(current []*value.Dict) (taints []*value.Dict, changed bool, err error) {
	absent := t.Args.String("state") == "absent"
	if absent || !t.Args.Bool("replace") {
		taints = slices.Clone(current)
	}
	for _, given := range object.Dicts(t.Args.Raw("taints")) {
		same := func(other *value.Dict) bool {
			return other.Text("key") == given.Text("key") && (!given.True("effect") || other.Text("effect") == given.Text("effect"))
		}
		switch i := slices.IndexFunc(taints, same); {
		case absent:
			taints = slices.DeleteFunc(taints, same)
		case !given.True("effect") && i >= 0 && taints[i].Text("value") == given.Text("value"):
		case !given.True("effect"):
			return nil, false, fmt.Errorf("the taint %s has no effect, which state=present requires", given.Text("key"))
		case i >= 0:
			taints[i] = given
		default:
			taints = append(taints, given)
		}
	}
	return taints, !slices.Equal(taintTexts(taints), taintTexts(current)), nil
}

func taintTexts(taints []*value.Dict) (texts []string) {
	for _, taint := range taints {
		text := taint.Text("key") + ":" + taint.Text("effect")
		if taint.Value("value") != nil && taint.Value("value") != "" {
			text += "=" + value.Str(taint.Value("value"))
		}
		texts = append(texts, text)
	}
	slices.Sort(texts)
	return texts
}

// asPythonModel spells a node's fields as Python's client does, which is how this one module returns them.
func asPythonModel(field string, v value.Value) value.Value {
	switch v := v.(type) {
	case *value.List:
		items := value.NewList()
		for _, item := range v.Items {
			items.Append(asPythonModel(field, item))
		}
		return items
	case *value.Dict:
		if slices.Contains([]string{"labels", "annotations", "capacity", "allocatable", "fieldsV1"}, field) {
			return v
		}
		model := value.NewDict(v.Len())
		for _, optional := range map[string][]string{
			"metadata": {"annotations", "labels"}, "spec": {"taints", "unschedulable"}, "taints": {"time_added", "value"},
		}[field] {
			model.Set(optional, nil)
		}
		for key, child := range v.Named() {
			model.Set(snakeCase(key), asPythonModel(key, child))
		}
		return model
	}
	return v
}

func snakeCase(name string) string {
	var snake strings.Builder
	for i, letter := range name {
		if i > 0 && unicode.IsUpper(letter) && unicode.IsLower(rune(name[i-1])) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(letter))
	}
	return snake.String()
}
