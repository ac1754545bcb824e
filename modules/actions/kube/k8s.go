package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/modules/actions/kube/internal/object"
)

func k8sSpec() module.Spec {
	return module.Spec{
		Name: "k8s", OtherNames: []string{"kubernetes.core.k8s_raw", "kubernetes.core.openshift_raw"},
		Summary: "Create, change or delete Kubernetes objects.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewDryRun, Reach: module.ReachCluster},
		Params: slices.Concat(definitionParams(), writeParams(), deleteParams(), waitParams(), []module.Param{
			{Name: "state", Default: "present", Choices: []any{"present", "absent", "patched"}, Doc: "`patched` changes an object only if it exists."},
			{Name: "template", Type: module.Raw, Doc: "Templates on the controller that hold the objects: a path, a mapping with `path` and Jinja's options, or a list of those."},
			{Name: "generate_name", Doc: "The start of a name that the server completes."},
			{Name: "append_hash", Type: module.Bool, Default: false, Doc: "End the name of a ConfigMap or a Secret with a hash of its content."},
			{Name: "label_selectors", Type: module.List, Elements: module.Str, Doc: "Act only on objects with these labels."},
			hiddenFieldsParam(),
		}),
		Rules: module.Rules{MutuallyExclusive: [][]string{
			{"resource_definition", "src"}, {"merge_type", "apply"}, {"template", "resource_definition"}, {"template", "src"}, {"name", "generate_name"},
		}},
	}
}

func runK8s(ctx context.Context, t *task) (*value.Dict, error) {
	list := t.definitions
	if t.Args.Bool("delete_all") && t.Args.String("state") == "absent" && !t.hasDefinition() && t.Args.String("name") == "" {
		list = t.everyOfKind
	}
	wanted, err := list(ctx)
	if err != nil {
		return nil, err
	}
	results, changed := value.NewList(), false
	for _, o := range wanted {
		result, err := t.converge(ctx, o)
		if err != nil {
			if _, lost := errors.AsType[*action.UnreachableError](err); lost || !t.Args.Bool("continue_on_error") {
				return result, err
			}
			result = recordError(result, err)
		}
		results.Append(result)
		changed = changed || result.True("changed")
	}
	if len(wanted) == 1 {
		return object.Dicts(results)[0], nil
	}
	return value.DictOf("changed", changed, "result", value.DictOf("results", results)), nil
}

func recordError(result *value.Dict, err error) *value.Dict {
	details := value.NewDict(2)
	if failure, ok := errors.AsType[*module.Failure](err); ok {
		details.Update(failure.Details)
	}
	return unchanged().Update(result).Set("error", details.Set("msg", err.Error()))
}

func unchanged() *value.Dict { return value.DictOf("changed", false, "result", value.NewDict(0)) }

// warned adds warnings to one object's result. Of a task with several objects, they stay inside its `results`.
func warned(result *value.Dict, warnings ...string) *value.Dict {
	if len(warnings) > 0 {
		result.Set("warnings", append(value.Strings(result.Value("warnings")), warnings...))
	}
	return result
}

// converge brings one object to the task's state.
func (t *task) converge(ctx context.Context, wanted *value.Dict) (*value.Dict, error) {
	at, err := t.locate(ctx, wanted.Text("apiVersion"), wanted.Text("kind"), object.Namespace(wanted), object.Name(wanted))
	if err != nil {
		return nil, err
	}
	wanted = wanted.Copy().Set("kind", at.Kind).Set("apiVersion", at.APIVersion)
	if t.Args.Bool("append_hash") && at.name != "" && (at.Kind == "ConfigMap" || at.Kind == "Secret") {
		hash, err := object.Hash(wanted)
		if err != nil {
			return nil, err
		}
		at.name += "-" + hash
		wanted = object.With(wanted, at.name, "metadata", "name")
	}
	if t.Args.String("state") == "absent" {
		return t.remove(ctx, at)
	}
	if selected, err := object.Selected(wanted, t.Args.Strings("label_selectors")); err != nil {
		return nil, err
	} else if !selected {
		return unchanged().Set("msg", fmt.Sprintf("resource 'kind=%s,name=%s,namespace=%s' filtered by label_selectors.",
			at.Kind, value.Str(orNone(at.name)), value.Str(orNone(at.namespace)))), nil
	}
	if result := t.createdInPlannedNamespace(at, wanted); result != nil {
		return result, nil
	}
	w, err := t.write(ctx, at, wanted)
	if err != nil {
		return nil, err
	}
	if w.method == "" {
		t.noteSeen(at)
		const text = "resource 'kind=%s,name=%s' was not found but will not be created as 'state' parameter has been set to 'patched'"
		return warned(unchanged(), fmt.Sprintf(text, at.Kind, at.name)), nil
	}
	if at.Kind == "CustomResourceDefinition" && !t.Check && !value.Equal(w.before, w.after) {
		t.client.ExpectNewKinds()
	}
	named := at
	named.name = cmp.Or(at.name, object.Name(w.after))
	if !t.Check && !value.Equal(w.before, w.after) {
		t.client.NoteChange()
	}
	result, err := t.report(ctx, named, w)
	if result.True("changed") {
		t.noteWrite(at, w.before, w.after)
	} else {
		t.noteSeen(at)
	}
	return result, err
}

// report waits if the task asks for that, and describes a write.
func (t *task) report(ctx context.Context, at place, w written) (*value.Dict, error) {
	result := value.DictOf("changed", true, "result", nil, "method", w.method)
	warned(result, w.warnings...)
	var failure error
	if t.Args.Bool("wait") && !t.Check && w.after.Len() > 0 {
		last, done, seconds, err := t.await(ctx, at, t.patience(), t.ready)
		if failure = err; last != nil {
			w.after = last
		}
		if result.Set("duration", seconds); !done && err == nil {
			failure = timedOut(at)
		}
	}
	result.Set("result", object.Hide(w.after, t.Args.Strings("hidden_fields")))
	if w.method != "create" {
		t.compare(result, w.before, w.after)
	}
	return result, failure
}

var errTimedOut = errors.New("Timed out waiting on resource")

func timedOut(at place) error { return fmt.Errorf(`"%s" "%s": %w`, at.Kind, at.name, errTimedOut) }

// compare sets `changed` and `diff`. As in Ansible, a change to a hidden field is no change.
func (t *task) compare(result, old, current *value.Dict) {
	hidden := t.Args.Strings("hidden_fields")
	before, after := object.Difference(object.Hide(old, hidden), object.Hide(current, hidden))
	diff, changed := value.NewDict(2), before.Len()+after.Len() > 0
	if changed {
		diff.Set("before", before).Set("after", after)
	}
	if object.OnlyCounters(before) && object.OnlyCounters(after) {
		changed = false
		warned(result, "No meaningful diff was generated, but the API may not be idempotent (only metadata.generation or metadata.resourceVersion were changed)")
	}
	if result.Set("changed", changed); t.Diff {
		result.Set("diff", diff)
	}
}

func namespaceRequired(doing string, at place) error {
	return fmt.Errorf("Failed to %s: Namespace is required for %s.%s", doing, at.APIVersion, at.Kind)
}
