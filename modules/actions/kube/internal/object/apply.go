package object

import (
	"fmt"
	"slices"
	"strings"

	"goplay/internal/value"
)

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// Annotated returns wanted with a record of itself, from which the next apply learns what to remove.
func Annotated(wanted *value.Dict) (*value.Dict, error) {
	record, err := canonical(wanted)
	return With(wanted, record, "metadata", "annotations", lastApplied), err
}

// ApplyPatch returns the JSON merge patch that gives live what is wanted, removes what only the last apply wanted,
// and leaves what others have added.
func ApplyPatch(live, wanted *value.Dict) (*value.Dict, error) {
	annotated, err := Annotated(wanted)
	record, _ := Dig(live, "metadata", "annotations", lastApplied).(string)
	if err != nil || record == "" {
		return annotated, err
	}
	parsed, err := value.ParseJSON([]byte(record))
	if err != nil {
		return nil, fmt.Errorf("the annotation %s of %s is not JSON: %w", lastApplied, Name(live), err)
	}
	last, _ := parsed.(*value.Dict)
	return threeWay(last, annotated, live, wanted.Text("kind")), nil
}

func threeWay(last, wanted, live *value.Dict, path string) *value.Dict {
	patch := wanted.Copy()
	for key, old := range last.Named() {
		if wanted.Has(key) {
			continue
		}
		patch.Set(key, nil)
		// Others add labels too, and those stay when the last of ours goes.
		if ours, isDict := old.(*value.Dict); isDict && (key == "labels" || key == "annotations") {
			patch.Set(key, threeWay(ours, nil, live.Dict(key), path+"."+key))
		}
	}
	for key, v := range wanted.Named() {
		switch v := v.(type) {
		case *value.Dict:
			patch.Set(key, threeWay(last.Dict(key), v, live.Dict(key), path+"."+key))
		case *value.List:
			if id := mergeKey(path + "." + key); id != "" && len(Dicts(v)) == len(v.Items) {
				patch.Set(key, mergeItems(Dicts(last.Value(key)), Dicts(v), Dicts(live.Value(key)), id, path+"."+key))
			}
		}
	}
	return patch
}

// mergeItems returns a whole list, because a merge patch can only replace one.
func mergeItems(last, wanted, live []*value.Dict, id, path string) *value.List {
	among := func(items []*value.Dict, item *value.Dict) *value.Dict {
		for _, candidate := range items {
			// One port may be listed for both TCP and UDP.
			if value.Equal(candidate.Value(id), item.Value(id)) && protocol(candidate) == protocol(item) {
				return candidate
			}
		}
		return nil
	}
	merged := value.NewList()
	for _, item := range wanted {
		if before, current := among(last, item), among(live, item); before != nil && current != nil {
			item = patched(current, threeWay(before, item, current, path))
		}
		merged.Append(item)
	}
	for _, item := range live {
		if among(wanted, item) == nil && among(last, item) == nil {
			merged.Append(item)
		}
	}
	return merged
}

func protocol(item *value.Dict) string { return strings.TrimPrefix(item.Text("protocol"), "TCP") }

// patched applies a JSON merge patch (RFC 7386).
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

// mergeKey returns the field that identifies the items of a list, from the API's patchMergeKey, or "".
func mergeKey(path string) string {
	switch path {
	case "Service.spec.ports":
		return "port"
	case "ServiceAccount.secrets", "ValidatingWebhookConfiguration.webhooks", "MutatingWebhookConfiguration.webhooks":
		return "name"
	}
	kind, field, _ := strings.Cut(path, ".")
	if !slices.Contains([]string{"Pod", "Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "Job", "CronJob"}, kind) {
		return ""
	}
	field = strings.TrimPrefix(strings.TrimPrefix(field, "spec.jobTemplate."), "spec.template.")
	switch strings.NewReplacer("initContainers", "containers", "ephemeralContainers", "containers").Replace(field) {
	case "spec.containers", "spec.volumes", "spec.imagePullSecrets", "spec.containers.env":
		return "name"
	case "spec.containers.ports":
		return "containerPort"
	case "spec.containers.volumeMounts":
		return "mountPath"
	case "spec.containers.volumeDevices":
		return "devicePath"
	case "spec.hostAliases":
		return "ip"
	}
	return ""
}
