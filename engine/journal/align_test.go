package journal

import (
	"slices"
	"strings"
	"testing"
)

// stepsOf reads words of the form DIGEST:NAME:ACTION.
func stepsOf(text string) (steps []outlinedStep) {
	for i, word := range strings.Fields(text) {
		parts := append(strings.Split(word, ":"), "", "")
		steps = append(steps, outlinedStep{ID: i, Digest: parts[0], Name: parts[1], Action: parts[2]})
	}
	return steps
}

func TestStepsKeepTheirIDsThroughEdits(t *testing.T) {
	for _, c := range []struct {
		name, old, now string
		want           []int
	}{
		{"nothing changed", "a b a", "a b a", []int{0, 1, 2}},
		{"one added among twins", "a a b", "a x a b", []int{0, 3, 1, 2}},
		{"one removed", "a b c", "a c", []int{0, 2}},
		{"two swapped", "a b c", "a c b", []int{0, 2, 1}},
		{"edited in place, with another module", "a b::command c", "a x::shell c", []int{0, 1, 2}},
		{"edited and moved, under its name", "a b:Start c", "a c x:Start", []int{0, 2, 1}},
		{"edited, with a remedy before it", "a b::shell c", "a x::shell y::shell c", []int{0, 3, 1, 2}},
		{"edited, with another module after it", "a b::shell c", "a x::shell y::copy c", []int{0, 1, 3, 2}},
		{"all new", "", "a b", []int{0, 1}},
	} {
		old := stepsOf(c.old)
		aligned, _ := align(&outline{Steps: old, NextID: len(old)}, stepsOf(c.now))
		var got []int
		for _, step := range aligned.Steps {
			got = append(got, step.ID)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
