package kube

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// These tests script the races that a real server can't be made to lose on demand.

type exchange struct {
	request string
	code    int
	answer  string
}

// runScripted runs k8s against a server that expects exactly these requests.
func runScripted(t *testing.T, args *value.Dict, script ...exchange) *value.Dict {
	t.Helper()
	pending := make(chan exchange, len(script))
	for _, e := range script {
		pending <- e
	}
	close(pending)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next := <-pending
		if got := r.Method + " " + r.URL.Path; got != next.request {
			t.Errorf("got %s, want %q", got, next.request)
			next.code = http.StatusTeapot
		}
		w.WriteHeader(next.code)
		fmt.Fprint(w, next.answer)
	}))
	defer server.Close()
	result := runAgainst(t, server.URL, args)
	for e := range pending {
		t.Errorf("no %s", e.request)
	}
	return result
}

func runAgainst(t *testing.T, address string, args *value.Dict) *value.Dict {
	t.Helper()
	spec := k8sSpec()
	spec.Params = slices.Concat(spec.Params, accessParams())
	request := &module.Request{Module: "k8s", Args: args.Set("host", address).Set("api_key", "token")}
	result, err := execute(t.Context(), &task{target: thisProcess(nil)}, spec, request, runK8s)
	if err != nil || result.True("failed") {
		t.Errorf("got %v, %v", value.Repr(result), err)
	}
	return result
}

func discovery(path string, kinds ...string) exchange {
	for i, kind := range kinds {
		kinds[i] = fmt.Sprintf(`{"kind": %q, "name": "%ss"}`, kind, strings.ToLower(kind))
	}
	return exchange{"GET " + path, 200, `{"resources": [` + strings.Join(kinds, ",") + `]}`}
}

const notFound = `{"details": {"name": "n"}}`

func TestObjectThatSomebodyElseCreatesFirstIsPatched(t *testing.T) {
	result := runScripted(t, value.DictOf("kind", "Node", "name", "n"), discovery("/api/v1", "Node"),
		exchange{"GET /api/v1/nodes/n", 404, notFound}, exchange{"POST /api/v1/nodes", 409, "{}"},
		exchange{"GET /api/v1/nodes/n", 200, `{"n": 1}`}, exchange{"PATCH /api/v1/nodes/n", 409, "{}"},
		exchange{"GET /api/v1/nodes/n", 200, `{"n": 2}`}, exchange{"PATCH /api/v1/nodes/n", 200, `{"n": 2}`})
	if result.Text("method") != "update" || result.True("changed") {
		t.Errorf("got %s", value.Repr(result))
	}
}

func TestWaitOutlastsARestart(t *testing.T) {
	runScripted(t, value.DictOf("kind", "Node", "name", "n", "wait", true), discovery("/api/v1", "Node"),
		exchange{"GET /api/v1/nodes/n", 404, notFound}, exchange{"POST /api/v1/nodes", 201, `{"kind": "Node"}`},
		exchange{"GET /api/v1/nodes/n", 500, "starting"}, exchange{"GET /api/v1/nodes/n", 200, `{"kind": "Node"}`})
}

func TestForbiddenProjectIsRequested(t *testing.T) {
	const group = "/apis/project.openshift.io/v1"
	result := runScripted(t, value.DictOf("api_version", "project.openshift.io/v1", "kind", "Project", "name", "n"),
		discovery(group, "Project", "ProjectRequest"), exchange{"GET " + group + "/projects/n", 403, "{}"},
		exchange{"POST " + group + "/projectrequests", 201, "{}"}, exchange{"PATCH " + group + "/projects/n", 200, `{"kind": "Project"}`})
	if result.Text("method") != "create" || !result.True("changed") {
		t.Errorf("got %s", value.Repr(result))
	}
}

func TestControllersWriteIsNotTheTasksChange(t *testing.T) {
	const read, reconciled = `{"metadata": {"resourceVersion": "1"}}`, `{"metadata": {"resourceVersion": "2"}, "status": {"ready": 1}}`
	var reads atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		patch, _ := io.ReadAll(r.Body)
		switch {
		case r.URL.Path == "/api/v1":
			fmt.Fprint(w, discovery("", "Node").answer)
		case r.Method == http.MethodGet && reads.Add(1) == 1:
			fmt.Fprint(w, read)
		case strings.Contains(string(patch), `"1"`):
			http.Error(w, "{}", http.StatusConflict)
		default:
			fmt.Fprint(w, reconciled)
		}
	}))
	defer server.Close()
	if result := runAgainst(t, server.URL, value.DictOf("kind", "Node", "name", "n")); result.True("changed") {
		t.Errorf("got %s", value.Repr(result))
	}
}
