package moduledocs

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"goplay/internal/base/value"
	"goplay/internal/format/yaml"
	"goplay/internal/sdk/module"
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

func TestEveryModuleHasAnExampleThatItAccepts(t *testing.T) {
	for _, spec := range All() {
		name := spec.ShortName()
		given, has := exampleOf(spec).Get(name)
		if !has || !usages().Dict(name).Has("returns") {
			t.Errorf("add this, in your own words, to a file in cmd/goplay/internal/cli/moduledocs/usage:\n"+
				"%s:\n  example: {name: What it does, %[1]s: {PARAMETER: VALUE}}\n  returns:\n    KEY: [TYPE, One sentence.]", name)
			continue
		}
		args, isDict := given.(*value.Dict)
		if !isDict {
			if !spec.FreeForm {
				t.Errorf("%s takes no free-form text, which its example gives it", name)
			}
			continue
		}
		if spec.OpenEnded {
			args = args.Copy()
			for unknown, _ := spec.Misspelt(args); unknown != ""; unknown, _ = spec.Misspelt(args) {
				args.Delete(unknown)
			}
		}
		written := *spec
		written.Params = slices.DeleteFunc(slices.Clone(spec.Params), func(p module.Param) bool { return isInternal(&p) && p.Required })
		if _, _, err := module.Bind(&written, name, args, func(string) string { return "" }); err != nil {
			t.Errorf("the example of %s: %v", name, err)
		}
	}
}

func TestUsageIsOfModulesAndWellFormed(t *testing.T) {
	for name, usage := range usages().Named() {
		if Find(name) == nil {
			t.Errorf("there is no module %s", name)
		}
		for key, described := range usage.(*value.Dict).Dict("returns").Named() {
			if parts := value.Strings(described); len(parts) != 2 || !strings.HasSuffix(parts[1], ".") {
				t.Errorf("%s returns %s: want [TYPE, One sentence.], in quotes if it has a comma; got %q", name, key, parts)
			}
		}
	}
}

func TestSnippetsAreYAML(t *testing.T) {
	for _, spec := range All() {
		parsed, err := yaml.Parse([]byte(Snippet(spec)), yaml.Options{})
		if err != nil || !value.Listed(parsed)[0].(*value.Dict).Has(spec.ShortName()) {
			t.Errorf("the snippet of %s is no task: %v", spec.Name, err)
		}
	}
}
