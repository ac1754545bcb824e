package object

import (
	"testing"

	"goplay/internal/base/value"
	"goplay/internal/format/yaml"
)

func parse(t *testing.T, text string) *value.Dict {
	t.Helper()
	v, err := yaml.Parse([]byte(text), yaml.Options{})
	d, isDict := v.(*value.Dict)
	if !isDict {
		t.Fatal(text, err)
	}
	return d
}

func TestSelected(t *testing.T) {
	o := parse(t, "metadata: {labels: {tier: web, example.com/zone: a}}")
	for selector, want := range map[string]bool{
		"tier": true, "!tier": false, "old": false, "!old": true, "tier=web": true, "tier == db": false, "tier!=web": false, "old!=x": true,
		"tier in (db, web)": true, "tier notin (db,web)": false, "old notin (x)": true, "tier in (db,web),example.com/zone=b": false,
	} {
		if got, err := Selected(o, []string{selector}); got != want || err != nil {
			t.Errorf("%s: got %v, %v", selector, got, err)
		}
	}
	if _, err := Selected(o, []string{"tier web"}); err == nil {
		t.Error("a malformed selector was accepted")
	}
}

func TestHide(t *testing.T) {
	const text = "{notes: {a.b/c: 1, d: 2}, items: [{x: 1, z: 2}, 3]}"
	o := parse(t, text)
	got := Hide(o, []string{"notes[a.b/c]", "items[0].x", "items[7]", "missing.field"})
	if !value.Equal(got, parse(t, "{notes: {d: 2}, items: [{z: 2}, 3]}")) || !value.Equal(o, parse(t, text)) {
		t.Errorf("got %s from %s", value.Repr(got), value.Repr(o))
	}
}

func TestApplyKeepsWhatOthersAdded(t *testing.T) {
	live, err := Annotated(parse(t, "{kind: Pod, spec: {containers: [{name: web, env: [{name: OLD}]}, {name: dropped}]}}"))
	if err != nil {
		t.Fatal(err)
	}
	live.Update(parse(t, "spec: {containers: [{name: web, tty: true, env: [{name: OLD}, {name: INJECTED}]}, {name: dropped}, {name: sidecar}]}"))
	patch, err := ApplyPatch(live, parse(t, "{kind: Pod, spec: {containers: [{name: web, env: [{name: NEW}]}]}}"))
	want := parse(t, "containers: [{name: web, tty: true, env: [{name: NEW}, {name: INJECTED}]}, {name: sidecar}]")
	if got := patched(live, patch).Dict("spec"); err != nil || !value.Equal(got, want) {
		t.Errorf("got %s, %v", value.Repr(got), err)
	}
}

func TestReady(t *testing.T) {
	const set = "kind: StatefulSet, spec: {replicas: 1, updateStrategy: {type: RollingUpdate}}, status: {replicas: 1, readyReplicas: 1, updatedReplicas: 1, "
	const manual = "kind: StatefulSet, spec: {replicas: 2, updateStrategy: {type: OnDelete}}, status: "
	for text, want := range map[string]bool{
		manual + "{replicas: 1, readyReplicas: 1}":  false,
		manual + "{replicas: 2, updateRevision: b}": true,
		"kind: Pod": false,
		"kind: Pod, status: {containerStatuses: [{ready: true}]}":                                           true,
		"kind: Pod, status: {containerStatuses: [{ready: true}, {ready: false}]}":                           false,
		"kind: DaemonSet, status: {desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberReady: 2}":   true,
		"kind: DaemonSet, status: {desiredNumberScheduled: 2, updatedNumberScheduled: 1, numberReady: 2}":   false,
		"kind: Deployment, metadata: {generation: 2}, spec: {replicas: 0}, status: {observedGeneration: 1}": false,
		set + "currentRevision: a, updateRevision: a}":                                                      true,
		set + "currentRevision: a, updateRevision: b}":                                                      false,
	} {
		if got := Ready(parse(t, "{"+text+"}")); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

// patched applies a JSON merge patch (RFC 7386), as the server does.
func patched(target, patch *value.Dict) *value.Dict {
	target = target.Copy()
	for key, v := range patch.Named() {
		switch v := v.(type) {
		case nil:
			target.Delete(key)
		case *value.Dict:
			target.Set(key, patched(target.Dict(key), v))
		default:
			target.Set(key, v)
		}
	}
	return target
}
