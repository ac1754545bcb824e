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
)

func jsonPatchSpec() module.Spec {
	hidden := hiddenFieldsParam()
	hidden.Default = value.NewList()
	return module.Spec{
		Name: "k8s_json_patch", Summary: "Apply a JSON patch to a Kubernetes object.", CheckMode: true,
		Params: slices.Concat(identityParams("kind", "name"), waitParams(), []module.Param{
			{Name: "patch", Type: module.List, Elements: module.Dict, Required: true, Doc: "The operations, as in RFC 6902."},
			hidden,
		}),
	}
}

func runJSONPatch(ctx context.Context, t *task) (*value.Dict, error) {
	at, err := t.locateNamed(ctx)
	if err != nil {
		return nil, err
	}
	var w written
	if w.before, err = t.require(ctx, at); err != nil {
		return statusFields(err), fmt.Errorf("%s %s: %w", at.Kind, at.name, failed("retrieve requested object", at, err))
	}
	if w.after, err = t.patch(ctx, at.path(), "application/json-patch+json", t.Args.Raw("patch")); err != nil {
		return statusFields(err), failed("patch existing object", at, err)
	}
	result, err := t.report(ctx, at, w)
	if result.Delete("method"); errors.Is(err, errTimedOut) {
		t.Warnf("%s", err)
		err = module.Failf(nil, "Resource update timed out")
	}
	return result, err
}

func statusFields(err error) *value.Dict {
	code := cluster.Code(err)
	if code == 0 {
		return nil
	}
	return value.DictOf("error", code, "status", code, "reason", http.StatusText(code))
}
