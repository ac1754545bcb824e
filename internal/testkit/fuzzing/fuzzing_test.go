package fuzzing

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func mutants(seed string, count int) (all []string) {
	m := mutator{random: rand.New(rand.NewPCG(1, 1)), donors: []string{seed}}
	for range count {
		all = append(all, m.mutant(seed))
	}
	return all
}

func TestMutantsVaryAndAreTheSameEachTime(t *testing.T) {
	const seed, count = "[web]\nh1 port=22 user='a b'\n", 1000
	first := mutants(seed, count)
	if !slices.Equal(first, mutants(seed, count)) {
		t.Error("a second run has other mutants")
	}
	slices.Sort(first)
	if distinct := len(slices.Compact(first)); distinct < count/2 {
		t.Errorf("only %d of %d mutants differ", distinct, count)
	}
}
