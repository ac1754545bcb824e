package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pyurl"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/actions/kube/internal/cluster"
	"goplay/modules/actions/kube/internal/object"
)

// task is one run of a module: its bound arguments, and a client for its cluster.
type task struct {
	*module.Call
	client *cluster.Client
	target *machine
	// action is nil in a lookup.
	action *action.Call
}

type runner func(ctx context.Context, t *task) (*value.Dict, error)

// define completes a spec with what all of these modules share.
func define(spec module.Spec, run runner) *action.Action {
	spec.OtherNames = append(spec.OtherNames, "community.kubernetes."+spec.Name)
	spec.Name = "kubernetes.core." + spec.Name
	spec.DefaultsGroup = "kubernetes.core.k8s"
	spec.Params = slices.Concat(spec.Params, accessParams())
	return &action.Action{Spec: spec, Run: func(ctx context.Context, call *action.Call) (*value.Dict, error) {
		request, err := call.NewRequest(call.Name, call.Args)
		if err != nil {
			return nil, err
		}
		target, err := targetOf(ctx, call, request)
		if err != nil {
			return nil, err
		}
		return execute(ctx, &task{target: target, action: call}, spec, request, run)
	}}
}

// execute binds, masks and reports as for a host module.
func execute(ctx context.Context, t *task, spec module.Spec, request *module.Request, run runner) (*value.Dict, error) {
	var failure error
	result := module.Execute(ctx, &module.Module{Spec: spec, Run: func(ctx context.Context, call *module.Call) (result *value.Dict, err error) {
		t.Call = call
		defer func() { failure = err }()
		if err := t.connect(ctx); err != nil {
			return nil, err
		}
		defer t.client.Close()
		return run(ctx, t)
	}}, request, variablesOnly{machine: t.target})
	if lost, ok := errors.AsType[*action.UnreachableError](failure); ok {
		return nil, lost
	}
	concealAccess(result.Dict("invocation").Dict("module_args"))
	return result, nil
}

// variablesOnly is as much of a host as the binder uses.
type variablesOnly struct {
	host.Host
	machine *machine
}

func (v variablesOnly) Getenv(name string) string { return v.machine.Getenv(name) }
func (v variablesOnly) Environ() []string         { return v.machine.env }

// User knows nobody, so ~name stays as written rather than leading to the controller's idea of it.
func (variablesOnly) User(string) (*host.User, error) { return nil, nil }

// concealAccess hides the credentials that arrive inside parameters which aren't secret as a whole.
func concealAccess(args *value.Dict) {
	if args.Dict("kubeconfig") != nil || strings.ContainsAny(args.Text("kubeconfig"), "{\n") {
		args.Set("kubeconfig", "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER")
	}
	for _, name := range []string{"proxy", "host", "src"} {
		if strings.Contains(args.Text(name), "@") {
			args.Set(name, pyurl.Redact(args.Text(name)))
		}
	}
}

// failed words an error as kubernetes.core does, with the server's whole answer, because playbooks search it.
// An error that isn't the server's names the object instead.
func failed(doing string, at place, err error) error {
	if refusal, ok := errors.AsType[*cluster.Refusal](err); ok {
		return module.Failf(value.DictOf("reason", http.StatusText(refusal.Code)), "Failed to %s: %s", doing, value.Repr(value.Bytes(refusal.Body)))
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("Failed to %s: %s: %w", doing, at, err)
}

// place is where an object is or, without a name, where its kind is.
type place struct {
	*cluster.Resource
	namespace, name string
}

func (p place) path() string { return p.Path(p.namespace, p.name) }

// of returns the place of an object of the same kind.
func (p place) of(o *value.Dict) place { return place{p.Resource, object.Namespace(o), object.Name(o)} }

func (p place) String() string {
	return strings.TrimSpace(p.Kind + " " + strings.Trim(p.namespace+"/"+p.name, "/"))
}

func (t *task) locate(ctx context.Context, apiVersion, kind, namespace, name string) (place, error) {
	resource, err := t.client.Find(ctx, apiVersion, kind)
	if _, unknown := errors.AsType[*cluster.UnknownKindError](err); err != nil && !unknown {
		err = fmt.Errorf("Failed to look up %s: %w", place{&cluster.Resource{Kind: kind}, namespace, name}, err)
	}
	return place{resource, namespace, name}, err
}

// locateNamed finds the place that the task's own parameters name.
func (t *task) locateNamed(ctx context.Context) (place, error) {
	return t.locate(ctx, t.Args.String("api_version"), t.Args.String("kind"), t.Args.String("namespace"), t.Args.String("name"))
}

func (t *task) get(ctx context.Context, at place) (*value.Dict, error) {
	found, err := t.client.Get(ctx, at.Resource, at.namespace, at.name)
	return found, failed("retrieve requested object", at, err)
}

// require is get for an object that must exist. Its error is the server's own.
func (t *task) require(ctx context.Context, at place) (*value.Dict, error) {
	return t.client.Do(ctx, cluster.Request{Method: http.MethodGet, Path: at.path()})
}

const mergePatch = "application/merge-patch+json"

func (t *task) patch(ctx context.Context, path, contentType string, body value.Value) (*value.Dict, error) {
	return t.client.Do(ctx, cluster.Request{Method: http.MethodPatch, Path: path, ContentType: contentType, Body: body})
}
