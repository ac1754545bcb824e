package kube

import (
	"cmp"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/format/yamlout"
	"goplay/internal/sdk/action"
	"goplay/modules/actions/kube/internal/object"
)

// noPlan is the action.ClusterPlan of a real run.
type noPlan struct{}

func (noPlan) Creates(string) bool       { return false }
func (noPlan) Note(action.ClusterObject) {}

func (t *task) plan() action.ClusterPlan {
	if t.action == nil {
		return noPlan{}
	}
	return cmp.Or[action.ClusterPlan](t.action.Cluster, noPlan{})
}

// noteSeen tells a plan of an object that the task looked at, or of a search.
func (t *task) noteSeen(at place) {
	var seen action.ClusterObject
	if at.name != "" {
		seen.Name = at.label()
	}
	t.plan().Note(seen)
}

// noteWrite tells a plan what the task would make of an object. Before is nil for a new one.
func (t *task) noteWrite(at place, before, after *value.Dict) {
	if !t.Check {
		return
	}
	write := action.ClusterObject{Name: at.label(), Verb: "change"}
	if before == nil {
		write.Verb = "create"
	}
	if at.Kind == "Secret" {
		before, after = withoutData(before, nil), withoutData(after, before)
	}
	write.Before, write.After = t.manifest(before), t.manifest(after)
	t.plan().Note(write)
}

// bookkeeping is what the server and its clients fill in by themselves.
var bookkeeping = []string{
	"status", "metadata.managedFields", "metadata.uid", "metadata.resourceVersion", "metadata.generation", "metadata.creationTimestamp",
	"metadata.annotations[kubectl.kubernetes.io/last-applied-configuration]",
}

func (t *task) manifest(o *value.Dict) string {
	if o == nil {
		return ""
	}
	shown := object.Hide(o, slices.Concat(bookkeeping, t.Args.Strings("hidden_fields")))
	asBlock := func(text string) (string, bool) { return text, strings.Contains(text, "\n") }
	text, _ := yamlout.Dump(shown, yamlout.Options{Width: -1, AsBlock: asBlock, AllowUnicode: true, SortKeys: true}) // it was JSON
	return text
}

// withoutData hides a Secret's values, and says which of them differ from those of earlier.
func withoutData(secret, earlier *value.Dict) *value.Dict {
	if secret == nil {
		return nil
	}
	secret = object.Hide(secret, []string{"metadata.annotations"}).Copy() // tools keep copies of the data there
	for _, field := range []string{"data", "stringData"} {
		hidden := value.NewDict(0)
		for key, v := range secret.Dict(field).Named() {
			hidden.Put(key, "(hidden)")
			if old, had := earlier.Dict(field).Get(key); had && !value.Equal(old, v) {
				hidden.Put(key, "(hidden, and changed)")
			}
		}
		if secret.Has(field) {
			secret.Put(field, hidden)
		}
	}
	return secret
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
	builtIn := at.Kind == "ServiceAccount" && at.name == "default" // it comes with its namespace
	if !at.Namespaced || builtIn || t.Args.String("state") != "present" || !t.plan().Creates("Namespace "+at.namespace) {
		return nil
	}
	t.noteWrite(at, nil, wanted)
	return value.DictOf("changed", true, "result", wanted, "method", "create")
}
