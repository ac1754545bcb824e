package kube

import (
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
)

// plan is nil outside `goplay plan`.
func (t *task) plan() action.ClusterPlan {
	if t.action == nil {
		return nil
	}
	return t.action.Cluster
}

// notePlanned tells a plan of an object that the task looked at, and what it would do to it.
func (t *task) notePlanned(at place, verb string, changed bool) {
	switch plan := t.plan(); {
	case plan == nil:
	case changed:
		plan.Note(at.label(), verb)
	case at.name == "":
		plan.Note("", "")
	default:
		plan.Note(at.label(), "")
	}
}

// label leaves out a namespace that was given for a kind which has none.
func (p place) label() string {
	if !p.Namespaced {
		p.namespace = ""
	}
	return p.String()
}

// createdInPlannedNamespace is the result for an object that the server can't judge yet, or nil for any other.
func (t *task) createdInPlannedNamespace(at place, wanted *value.Dict) *value.Dict {
	plan := t.plan()
	builtIn := at.Kind == "ServiceAccount" && at.name == "default" // it comes with its namespace
	if plan == nil || !at.Namespaced || builtIn || t.Args.String("state") != "present" || !plan.Creates("Namespace "+at.namespace) {
		return nil
	}
	t.notePlanned(at, "create", true)
	return value.DictOf("changed", true, "result", wanted, "method", "create")
}
