// Package fuzzing gives every fuzzer a short run inside `go test`.
//
// Go's own fuzzing picks its inputs by the clock, and compiles everything again to watch coverage. The short run tries
// the same mutants each time, so it fails only when the code or the seeds have changed.
package fuzzing

import (
	"crypto/sha256"
	"flag"
	"math/rand/v2"
	"testing"
)

// mutantsInAll are shared out among a fuzzer's seeds.
const mutantsInAll = 3000

// Run is f.Fuzz for one text. Without -fuzz, it checks mutants of each seed too.
func Run(f *testing.F, seeds []string, check func(t *testing.T, input string)) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	if flag.Lookup("test.fuzz").Value.String() != "" {
		f.Fuzz(check)
		return
	}
	f.Fuzz(func(t *testing.T, seed string) {
		checkOne(t, seed, check)
		m := mutator{random: rand.New(rand.NewChaCha8(sha256.Sum256([]byte(seed)))), donors: seeds}
		for range max(1, mutantsInAll/len(seeds)) {
			checkOne(t, m.mutant(seed), check)
		}
	})
}

// checkOne names the input that fails or panics, and stops there.
func checkOne(t *testing.T, input string, check func(*testing.T, string)) {
	passed := false
	defer func() {
		if !passed {
			t.Logf("the input was %q", input)
		}
	}()
	check(t, input)
	if t.Failed() {
		t.FailNow()
	}
	passed = true
}
