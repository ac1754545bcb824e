package object

import (
	"fmt"
	"slices"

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
//
// It works out the whole object first, in two steps that know nothing of each other: withdraw takes the last apply's
// leavings out of the live object, and overlay lays the wanted one over the rest. The patch is then the difference.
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
	kind := wanted.Text("kind")
	remainder := withdraw(live, last, annotated, kind)
	return mergePatch(live, overlay(remainder, annotated, kind)), nil
}

// withdraw returns live without the fields that the last apply set and this one doesn't.
func withdraw(live, last, wanted *value.Dict, path string) *value.Dict {
	remainder := value.NewDict(live.Len())
	for name, content := range live.Named() {
		fields, isDict := content.(*value.Dict)
		_, isList := content.(*value.List)
		field := path + "." + name
		switch {
		case last.Has(name) && !wanted.Has(name):
			continue
		case isDict:
			content = withdraw(fields, last.Dict(name), wanted.Dict(name), field)
		case !isList || !last.True(name) && !wanted.True(name):
			// As under Ansible, an empty list clears only what an earlier apply has put there.
		case mergeKey(field) == "" || !last.True(name):
			continue // the wanted list takes its place whole
		default:
			content = withdrawItems(Dicts(content), Dicts(last.Value(name)), Dicts(wanted.Value(name)), field)
		}
		remainder.Set(name, content)
	}
	return remainder
}

// withdrawItems keeps the items that are somebody else's, and those that are ours from one apply to the next. An item
// that is wanted for the first time goes too, so that nothing of its earlier owner's is left in it.
func withdrawItems(live, last, wanted []*value.Dict, path string) *value.List {
	key := mergeKey(path)
	remainder := value.NewList()
	for _, item := range live {
		before, now := counterpart(item, last, key), counterpart(item, wanted, key)
		wasOurs, isOurs := before != nil, now != nil
		if wasOurs == isOurs {
			remainder.Append(withdraw(item, before, now, path))
		}
	}
	return remainder
}

// overlay returns base with the wanted fields. One that is wanted as null is removed.
func overlay(base, wanted *value.Dict, path string) *value.Dict {
	result := base.Copy()
	for name, content := range wanted.Named() {
		field := path + "." + name
		switch content := content.(type) {
		case nil:
			result.Delete(name)
		case *value.Dict:
			result.Set(name, overlay(base.Dict(name), content, field))
		case *value.List:
			result.Set(name, overlayItems(base.Value(name), content, field))
		default:
			result.Set(name, content)
		}
	}
	return result
}

// overlayItems puts the wanted items first, in their order. A list whose items have no key is replaced.
func overlayItems(under value.Value, list *value.List, path string) *value.List {
	if kept, isList := under.(*value.List); isList && len(list.Items) == 0 {
		return kept
	}
	key, base, wanted := mergeKey(path), Dicts(under), Dicts(list)
	if key == "" || len(wanted) < len(list.Items) {
		return list
	}
	var items []*value.Dict
	for _, item := range wanted {
		items = append(items, overlay(counterpart(item, base, key), item, path))
	}
	foreign := slices.DeleteFunc(base, func(item *value.Dict) bool { return counterpart(item, wanted, key) != nil })
	return value.ListOf(append(items, foreign...))
}

// mergePatch returns the JSON merge patch (RFC 7386) that turns one object into the other.
func mergePatch(from, to *value.Dict) *value.Dict {
	patch := value.NewDict(0)
	for name := range from.Named() {
		if !to.Has(name) {
			patch.Set(name, nil)
		}
	}
	for name, content := range to.Named() {
		if value.Equal(content, from.Value(name)) {
			continue
		}
		if fields, isDict := content.(*value.Dict); isDict {
			content = mergePatch(from.Dict(name), fields)
		}
		patch.Set(name, content)
	}
	return patch
}
