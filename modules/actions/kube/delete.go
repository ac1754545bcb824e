package kube

import (
	"context"
	"errors"
	"net/http"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/modules/actions/kube/internal/cluster"
	"goplay/modules/actions/kube/internal/object"
)

func deleteParams() []module.Param {
	return []module.Param{
		{Name: "delete_all", Type: module.Bool, Aliases: []string{"all"}, Default: false, Doc: "With `absent` and no name or definition, delete every object of the kind."},
		{Name: "delete_options", Type: module.Dict, Doc: "How to delete.", Options: []module.Param{
			{Name: "propagationPolicy", Choices: []any{"Foreground", "Background", "Orphan"}, Doc: "What happens to the objects that this one owns."},
			{Name: "gracePeriodSeconds", Type: module.Int, Doc: "How long a pod gets to stop."},
			{Name: "preconditions", Type: module.Dict, Doc: "What the object must be for the deletion to happen.", Options: []module.Param{
				{Name: "resourceVersion", Doc: "Its version."},
				{Name: "uid", Doc: "Its UID."},
			}},
		}},
	}
}

// everyOfKind lists the objects that delete_all covers.
func (t *task) everyOfKind(ctx context.Context) ([]*value.Dict, error) {
	if !t.Args.Given("kind") {
		return nil, errors.New("'kind' option is required to specify the resource type.")
	}
	at, err := t.locateNamed(ctx)
	if err != nil {
		return nil, err
	}
	t.noteSeen(at)
	return t.selected(ctx, at)
}

// selected lists the objects that label_selectors match.
func (t *task) selected(ctx context.Context, at place) ([]*value.Dict, error) {
	found, err := t.client.List(ctx, at.Resource, at.namespace, t.Args.Strings("label_selectors"), nil)
	return found, failed("retrieve requested object", at, err)
}

func (t *task) remove(ctx context.Context, at place) (*value.Dict, error) {
	result, selectors := unchanged().Set("method", "delete"), t.Args.Strings("label_selectors")
	var found []*value.Dict
	var err error
	if at.name != "" {
		var one *value.Dict
		if one, err = t.get(ctx, at); one != nil {
			found = append(found, one)
		}
	} else if len(selectors) > 0 {
		found, err = t.selected(ctx, at)
	}
	if err != nil {
		return nil, err
	}
	t.noteSeen(at)
	answers := value.NewList()
	for _, o := range found {
		answer, err := t.delete(ctx, at.of(o), t.Args.Dict("delete_options"))
		if cluster.Code(err) == http.StatusNotFound {
			continue
		} else if err != nil {
			return nil, failed("delete object", at, err)
		}
		t.plan().Note(action.ClusterObject{Name: at.of(o).label(), Verb: "remove"})
		answer = object.Hide(answer, t.Args.Strings("hidden_fields"))
		if result.Set("changed", true).Set("result", answer); at.name == "" {
			answers.Append(answer)
			result.Set("result", answers)
		}
	}
	if !t.Args.Bool("wait") || t.Check {
		return result, nil
	}
	return result, t.awaitRemoval(ctx, at, found, result)
}

func (t *task) delete(ctx context.Context, at place, options *value.Dict) (*value.Dict, error) {
	return t.client.Do(ctx, cluster.Request{Method: http.MethodDelete, Path: at.path(), Body: t.deleteOptions(options)})
}

// deleteOptions repeats dryRun, because the server ignores a deletion's query once it has a body.
func (t *task) deleteOptions(options *value.Dict) *value.Dict {
	body := value.DictOf("apiVersion", "v1", "kind", "DeleteOptions").Update(options)
	if t.Check {
		body.Set("dryRun", []string{"All"})
	}
	return body
}

// replaced returns a test for the end of an object, after which another may take its name.
func replaced(old *value.Dict) func(*value.Dict) bool {
	return func(o *value.Dict) bool { return o.Dict("metadata").Text("uid") != old.Dict("metadata").Text("uid") }
}

func (t *task) awaitRemoval(ctx context.Context, at place, deleted []*value.Dict, result *value.Dict) error {
	left := t.patience()
	result.Set("duration", 0)
	for _, o := range deleted {
		at = at.of(o)
		last, done, seconds, err := t.await(ctx, at, left, replaced(o))
		left.timeout -= seconds
		if result.Set("duration", t.patience().timeout-left.timeout); err != nil {
			return err
		} else if !done {
			result.Set("result", object.Hide(last, t.Args.Strings("hidden_fields")))
			return timedOut(at)
		}
	}
	return nil
}
