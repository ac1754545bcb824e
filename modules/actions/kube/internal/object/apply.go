package object

import (
	"fmt"

	"goplay/internal/base/value"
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
	merged := value.NewList()
	for _, item := range wanted {
		if before, current := counterpart(item, last, id), counterpart(item, live, id); before != nil && current != nil {
			item = patched(current, threeWay(before, item, current, path))
		}
		merged.Append(item)
	}
	for _, item := range live {
		if counterpart(item, wanted, id) == nil && counterpart(item, last, id) == nil {
			merged.Append(item)
		}
	}
	return merged
}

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
