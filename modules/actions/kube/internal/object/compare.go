package object

import (
	"slices"

	"goplay/internal/value"
)

// Difference returns the parts of two objects that aren't the same in both.
func Difference(old, current *value.Dict) (before, after *value.Dict) {
	return unshared(old, current), unshared(current, old)
}

func unshared(of, other *value.Dict) *value.Dict {
	rest := value.NewDict(0)
	for key, v := range of.Named() {
		counterpart, shared := other.Get(key)
		if shared && value.Equal(v, counterpart) {
			continue
		}
		if inner, nested := v.(*value.Dict); nested && other.Dict(key) != nil {
			v = unshared(inner, other.Dict(key))
		}
		rest.Set(key, v)
	}
	return rest
}

// OnlyCounters reports whether a difference holds nothing but the numbers that a server bumps on any write.
func OnlyCounters(difference *value.Dict) bool {
	return slices.Equal(difference.Names(), []string{"metadata"}) &&
		!slices.ContainsFunc(difference.Dict("metadata").Names(), func(key string) bool { return key != "generation" && key != "resourceVersion" })
}
