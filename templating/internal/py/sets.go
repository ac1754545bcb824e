package py

import (
	"cmp"

	"goplay/internal/base/value"
)

func asSet(v value.Value) (View, bool) {
	view, ok := v.(View)
	return view, ok && view.Kind != "dict_values"
}

// members returns a dict whose keys are the items of all sources.
func members(sources ...value.Value) (*value.Dict, error) {
	all := value.NewDict(0)
	for _, source := range sources {
		items, err := Iterate(source)
		if err = cmp.Or(err, Hashable(value.Tuple(items))); err != nil {
			return nil, err
		}
		for _, item := range items {
			all.Put(item, nil)
		}
	}
	return all, nil
}

// combineSets makes a set of those items of a and b that keep takes, in the order of their first appearance.
func combineSets(a, b value.Value, keep func(inA, inB bool) bool) (View, error) {
	left, leftErr := members(a)
	right, rightErr := members(b)
	set := View{Kind: "set"}
	for item := range left.Copy().Update(right).All() {
		_, inA := left.Find(item)
		_, inB := right.Find(item)
		if keep(inA, inB) {
			set.Items = append(set.Items, item)
		}
	}
	return set, cmp.Or(leftErr, rightErr)
}

func inEither(_, _ bool) bool       { return true }
func inBoth(inA, inB bool) bool     { return inA && inB }
func inOne(inA, inB bool) bool      { return inA != inB }
func onlyInFirst(_, inB bool) bool  { return !inB }
func onlyInSecond(inA, _ bool) bool { return !inA }

// setMethod finds a method that changes nothing. A dict's keys and items have only isdisjoint.
func setMethod(view View, name string) Method {
	if _, isSet := asSet(view); !isSet || view.Kind != "set" && name != "isdisjoint" {
		return nil
	}
	switch name {
	case "union", "copy":
		return combining(inEither)
	case "intersection":
		return combining(inBoth)
	case "difference":
		return combining(onlyInFirst)
	case "symmetric_difference":
		return combining(inOne)
	case "isdisjoint":
		return hasNone(inBoth)
	case "issubset":
		return hasNone(onlyInFirst)
	case "issuperset":
		return hasNone(onlyInSecond)
	}
	return nil
}

func combining(keep func(inA, inB bool) bool) Method {
	return func(set value.Value, args Args) (value.Value, error) {
		var others []value.Value
		err := args.Bind("*", &others)
		for i := 0; i < len(others) && err == nil; i++ {
			set, err = combineSets(set, others[i], keep)
		}
		return set, err
	}
}

func hasNone(keep func(inA, inB bool) bool) Method {
	return withOperand(func(a, b value.Value) (value.Value, error) {
		set, err := combineSets(a, b, keep)
		return len(set.Items) == 0, err
	})
}
