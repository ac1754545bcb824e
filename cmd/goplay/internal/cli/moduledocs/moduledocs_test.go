package moduledocs

import (
	"flag"
	"os"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/modules.md")

func TestPageIsCurrent(t *testing.T) {
	const path = "../../../../../docs/modules.md"
	if *update {
		if err := os.WriteFile(path, []byte(Markdown()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(path); err != nil || string(page) != Markdown() {
		t.Errorf("docs/modules.md is out of date (%v); run `make docs`", err)
	}
}

func TestEverythingIsDescribed(t *testing.T) {
	for _, spec := range All() {
		if spec.Summary == "" {
			t.Errorf("%s has no Summary", spec.Name)
		}
		for _, e := range entries(spec.Params, "") {
			if e.doc == "" {
				t.Errorf("%s: %s has no Doc", spec.Name, e.name)
			}
		}
	}
}
