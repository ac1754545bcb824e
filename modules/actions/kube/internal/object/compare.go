package object

import (
	"slices"

	"goplay/internal/base/value"
)

// Difference returns the parts of two objects that aren't the same in both. As in Ansible, the order of a list whose
// items have a key is no difference.
func Difference(old, current *value.Dict) (before, after *value.Dict) {
	return dictDifference(old, current, current.Text("kind"))
}

func dictDifference(old, current *value.Dict, path string) (before, after *value.Dict) {
	before, after = old.Copy(), current.Copy()
	for key, was := range old.Named() {
		now, shared := current.Get(key)
		if !shared {
			continue
		}
		if left, right, differs := difference(was, now, path+"."+key); differs {
			before.Set(key, left)
			after.Set(key, right)
		} else {
			before.Delete(key)
			after.Delete(key)
		}
	}
	return before, after
}

func difference(was, now value.Value, path string) (before, after value.Value, differs bool) {
	if value.Equal(was, now) {
		return nil, nil, false
	}
	old, wasDict := was.(*value.Dict)
	if current, isDict := now.(*value.Dict); wasDict && isDict {
		left, right := dictDifference(old, current, path)
		return left, right, left.Len()+right.Len() > 0
	}
	if key := mergeKey(path); key != "" {
		left, right := unsharedItems(Dicts(was), Dicts(now), key, path), unsharedItems(Dicts(now), Dicts(was), key, path)
		return left, right, len(left.Items)+len(right.Items) > 0
	}
	return was, now, true
}

// unsharedItems lists the items that others lacks, and then what differs in the rest.
func unsharedItems(items, others []*value.Dict, key, path string) *value.List {
	var lacking, differing []*value.Dict
	for _, item := range items {
		if counterpart(item, items, key) != item {
			continue
		}
		if other := counterpart(item, others, key); other == nil {
			lacking = append(lacking, item)
		} else if own, theirs := dictDifference(item, other, path); own.Len()+theirs.Len() > 0 {
			differing = append(differing, own.Set(key, item.Value(key)))
		}
	}
	return value.ListOf(append(lacking, differing...))
}

// OnlyCounters reports whether a difference holds nothing but the numbers that a server bumps on any write.
func OnlyCounters(difference *value.Dict) bool {
	return slices.Equal(difference.Names(), []string{"metadata"}) &&
		!slices.ContainsFunc(difference.Dict("metadata").Names(), func(key string) bool { return key != "generation" && key != "resourceVersion" })
}
