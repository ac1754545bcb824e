package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules/actions/kube/internal/cluster"
	"goplay/modules/actions/kube/internal/object"
)

func writeParams() []module.Param {
	return []module.Param{
		{Name: "force", Type: module.Bool, Default: false, Doc: "Replace an existing object instead of patching it."},
		{
			Name: "merge_type", Type: module.List, Elements: module.Str, Choices: []any{"merge", "strategic-merge"},
			Doc: "The kinds of patch to try, in order. The default is a strategic merge, then a plain one.",
		},
		{Name: "apply", Type: module.Bool, Default: false, Doc: "Also remove what the last apply set and this one doesn't."},
		{Name: "server_side_apply", Type: module.Dict, Doc: "With `apply`, let the server track who owns each field.", Options: []module.Param{
			{Name: "field_manager", Required: true, Doc: "The owner's name."},
			{Name: "force_conflicts", Type: module.Bool, Default: false, Doc: "Take over fields that others own."},
		}},
		{Name: "validate", Type: module.Dict, Doc: "Have the server check the object's fields against its schema.", Options: []module.Param{
			{Name: "fail_on_error", Type: module.Bool, Doc: "Fail instead of warning."},
			{Name: "strict", Type: module.Bool, Default: true, Doc: "Count an unknown field as an error."},
			{Name: "version", Doc: "Not supported: the schema is always the server's own."},
		}},
	}
}

// written is an object before and after a write. An empty method means that there was nothing to patch.
type written struct {
	method        string
	before, after *value.Dict
	// warnings are the server's, such as for a field that it dropped.
	warnings []string
	// exact makes a patch hold only for the object as it was read.
	exact bool
}

// pinned adds that condition to a patch. Without it, what a controller wrote since the read would count as the task's
// change, and goplay is often quick enough to meet a controller at work on the previous task's object.
func (w *written) pinned(patch *value.Dict) *value.Dict {
	version := object.Dig(w.before, "metadata", "resourceVersion")
	if !w.exact || version == nil {
		return patch
	}
	return object.With(patch, version, "metadata", "resourceVersion")
}

const conflictAttempts = 5

// write starts again from a fresh read when somebody else got there first. A conflict that the definition itself
// causes, with a resourceVersion or over a field's owner, would only repeat.
func (t *task) write(ctx context.Context, at place, wanted *value.Dict) (w written, err error) {
	final := wanted.Dict("metadata").True("resourceVersion") || t.Args.Bool("apply") && t.Args.Given("server_side_apply")
	for attempt := 1; ; attempt++ {
		if at.name != "" {
			w.before, err = t.client.Get(ctx, at.Resource, at.namespace, at.name)
			if at.Kind == "Project" && cluster.Code(err) == http.StatusForbidden && t.Args.String("state") == "present" {
				return t.requestProject(ctx, at, wanted)
			} else if err != nil {
				return w, failed("retrieve requested object", at, err)
			}
		}
		if w.method = t.chooseMethod(w.before != nil); w.method == "" {
			return w, nil
		}
		doing := w.method + " object"
		if w.method == "update" {
			doing = "patch object"
		}
		if at.Namespaced && at.namespace == "" {
			return w, namespaceRequired(doing, at)
		}
		if w.method == "apply" && at.name == "" {
			return w, fmt.Errorf("Failed to apply object: name is required to apply %s.%s", at.APIVersion, at.Kind)
		}
		w.exact = !final && attempt < conflictAttempts // an object that never rests is patched all the same
		w.after, err = t.submit(ctx, at, &w, wanted)
		if attempt > 1 && w.method == "create" && at.name != "" && cluster.Code(err) == http.StatusConflict {
			t.Warnf("%s was not found, but creating it returned a 409 Conflict error. Its kind may only stand for another, which exists.", at.name)
			return written{method: "create", after: value.NewDict(0)}, nil
		}
		if final || !worthRetrying(ctx, err, attempt) {
			return w, failed(doing, at, err)
		}
	}
}

// requestProject is how an ordinary OpenShift user, who may not even look for a project, gets one.
func (t *task) requestProject(ctx context.Context, at place, wanted *value.Dict) (w written, err error) {
	requests, err := t.locate(ctx, at.APIVersion, "ProjectRequest", "", "")
	if w = (written{method: "create", after: wanted}); err != nil || t.Check {
		return w, err
	}
	request := cluster.Request{Method: http.MethodPost, Path: requests.path(), Body: wanted.Copy().Set("kind", requests.Kind)}
	if _, err := t.client.Do(ctx, request); err != nil {
		return w, failed("create object", at, err)
	}
	w.after, err = t.patch(ctx, at.path(), mergePatch, wanted)
	return w, failed("patch object", at, err)
}

// worthRetrying pauses after a conflict, unless there have been too many.
func worthRetrying(ctx context.Context, err error, attempt int) bool {
	return cluster.Code(err) == http.StatusConflict && attempt < conflictAttempts &&
		clock.Sleep(ctx, time.Duration(attempt)*20*time.Millisecond) == nil
}

func (t *task) chooseMethod(exists bool) string {
	switch {
	case t.Args.Bool("apply"):
		return "apply"
	case !exists && t.Args.String("state") == "patched":
		return ""
	case !exists:
		return "create"
	case t.Args.Bool("force"):
		return "replace"
	}
	return "update"
}

func (t *task) submit(ctx context.Context, at place, w *written, wanted *value.Dict) (_ *value.Dict, err error) {
	request := cluster.Request{Method: http.MethodPatch, Path: at.path(), Body: wanted, Query: url.Values{}}
	request.Warn = func(text string) { w.warnings = append(w.warnings, text) }
	switch onServer := t.Args.Dict("server_side_apply"); {
	case w.method == "apply" && onServer != nil:
		request.ContentType = "application/apply-patch+yaml"
		request.Query.Set("fieldManager", onServer.Text("field_manager"))
		request.Query.Set("force", strconv.FormatBool(onServer.True("force_conflicts")))
	case w.before == nil:
		request.Method, request.Path = http.MethodPost, at.Path(at.namespace, "")
		if w.method == "apply" {
			request.Body, err = object.Annotated(wanted)
		}
	case w.method == "apply":
		request.ContentType = mergePatch
		patch, err := object.ApplyPatch(w.before, wanted)
		if err != nil {
			return nil, err
		}
		request.Body = w.pinned(patch)
	case w.method == "replace":
		request.Method = http.MethodPut
		if !wanted.Dict("metadata").True("resourceVersion") { // custom resources refuse a replacement without one
			request.Body = object.With(wanted, object.Dig(w.before, "metadata", "resourceVersion"), "metadata", "resourceVersion")
		}
	default:
		request.Body = w.pinned(wanted)
		return t.merge(ctx, at, request)
	}
	if err != nil {
		return nil, err
	}
	return t.validated(ctx, request)
}

// merge tries each kind of patch until the server takes one. It refuses a strategic merge for a custom resource, but
// also where merging would give an invalid object, such as a probe with two handlers.
func (t *task) merge(ctx context.Context, at place, request cluster.Request) (after *value.Dict, err error) {
	types := t.Args.Strings("merge_type")
	if len(types) == 0 {
		types = []string{"strategic-merge", "merge"}
		if at.RefusesStrategicMerge.Load() {
			types = types[1:]
		}
	}
	for _, kind := range types {
		request.ContentType = "application/" + kind + "-patch+json"
		after, err = t.validated(ctx, request)
		code := cluster.Code(err)
		// A plain merge replaces whole lists, so it is no answer to a lost link or to another writer.
		if code == 0 || code == http.StatusConflict {
			break
		}
		if code == http.StatusUnsupportedMediaType {
			at.RefusesStrategicMerge.Store(true)
		}
	}
	return after, err
}

// validated sends a write, under the task's `validate`.
func (t *task) validated(ctx context.Context, request cluster.Request) (*value.Dict, error) {
	validate := t.Args.Dict("validate")
	switch {
	case validate.True("version"):
		return nil, errors.New("validate.version is not supported: goplay validates against the server's own schema")
	case validate.True("strict") && validate.True("fail_on_error"):
		request.Query.Set("fieldValidation", "Strict")
	}
	return t.client.Do(ctx, request)
}
