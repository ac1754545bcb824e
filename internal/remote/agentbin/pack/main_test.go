package main

import "testing"

// coreBudget is in bytes. Every new host is sent the core, so what needs a large library belongs in another part.
const coreBudget = 1_700_000

func TestCoreStaysWithinItsBudget(t *testing.T) {
	program, err := core.build("amd64", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	compressed, err := xz("amd64", program)
	if err != nil || len(compressed) > coreBudget {
		t.Errorf("the core has %d bytes as xz, and its budget is %d: %v", len(compressed), coreBudget, err)
	}
}
