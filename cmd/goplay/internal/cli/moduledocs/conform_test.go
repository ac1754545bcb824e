//go:build conform

package moduledocs

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// documented is an option as `ansible-doc --json` describes it.
type documented struct {
	Aliases    []string
	Default    any
	Choices    any // a list, or a mapping to descriptions
	Suboptions map[string]documented
}

// excused lists the findings that are no faults, with the reason.
func excused() map[string]string {
	return map[string]string{
		"blockinfile.insertafter": "the docs give the behaviour without it; the module has no default",
		"lineinfile.insertafter":  "the docs give the behaviour without it; the module has no default",
		"copy.local_follow":       "the action follows links unless told otherwise, and the module has no default",
		"reboot.reboot_command":   "the documented default is a description",
		"lineinfile.others":       "as replace.others, in 2.9",
		"copy.force":              "its alias thirsty, which only 2.9 has, is refused by name",
		"cron.reboot":             "only 2.9 has it, and it is refused by name",
		"replace.others":          "the docs' name for the common file parameters",
	}
}

// TestDeclarationsMatchAnsible looks for parameters, aliases and choices that a reference documents and goplay lacks,
// and for defaults that differ from the main reference's.
func TestDeclarationsMatchAnsible(t *testing.T) {
	references := filepath.SplitList(os.Getenv("GOPLAY_TEST_ANSIBLE"))
	if len(references) == 0 {
		t.Fatal("run this through `make conform`")
	}
	for i, folder := range references {
		pages := ansibleDocs(t, folder)
		options := 0
		for _, spec := range All() {
			page, found := pages[spec.Name]
			if !found {
				t.Logf("%s doesn't document %s", folder, spec.Name)
			}
			options += len(page.Doc.Options)
			for _, finding := range compare(spec.ShortName(), spec.Params, page.Doc.Options, i == 0) {
				if where, _, _ := strings.Cut(finding, ":"); excused()[where] == "" {
					t.Errorf("%s (%s)", finding, folder)
				}
			}
		}
		t.Logf("compared %d options of %d modules with %s", options, len(pages), folder)
		if i == 0 && len(pages) < len(All())/2 {
			t.Errorf("the main reference documents only %d of %d modules", len(pages), len(All()))
		}
	}
}

type page struct {
	Doc struct{ Options map[string]documented }
}

func ansibleDocs(t *testing.T, folder string) (pages map[string]page) {
	t.Helper()
	args := []string{"--json"}
	for _, spec := range All() {
		args = append(args, spec.Name)
	}
	output, err := exec.CommandContext(t.Context(), filepath.Join(folder, "ansible-doc"), args...).Output()
	if err == nil {
		err = json.Unmarshal(output, &pages)
	}
	if err != nil {
		t.Logf("%s/ansible-doc: %v", folder, err) // before 2.10 it knows no qualified names
	}
	return pages
}

func compare(owner string, params []module.Param, options map[string]documented, defaults bool) (findings []string) {
	find := func(name string) int {
		return slices.IndexFunc(params, func(p module.Param) bool { return p.Name == name || slices.Contains(p.Aliases, name) })
	}
	for name, option := range options {
		report := func(format string, args ...any) {
			findings = append(findings, owner+"."+name+": "+fmt.Sprintf(format, args...))
		}
		i := find(name)
		if i < 0 {
			if name != "free_form" && name != "free-form" && name != "key_value" { // the docs' names for what has none
				report("missing")
			}
			continue
		}
		p := params[i]
		for _, alias := range option.Aliases {
			if find(alias) != i {
				report("alias %s is missing", alias)
			}
		}
		if defaults && spelling(option.Default) != spelling(p.Default) {
			report("the default is %v, not %v", p.Default, option.Default)
		}
		for _, choice := range choicesOf(option) {
			if p.Choices != nil && !slices.ContainsFunc(p.Choices, func(own any) bool { return spelling(own) == spelling(choice) }) {
				report("choice %v is missing", choice)
			}
		}
		if p.Options != nil {
			findings = append(findings, compare(owner+"."+name, p.Options, option.Suboptions, defaults)...)
		}
	}
	slices.Sort(findings)
	return findings
}

func choicesOf(option documented) []any {
	choices, _ := option.Choices.([]any)
	described, _ := option.Choices.(map[string]any)
	for choice := range described {
		choices = append(choices, choice)
	}
	return choices
}

// spelling gives one text to values that the docs write in several ways: `no` and false, 5 and "5", x and [x], [] and none.
func spelling(v any) string {
	v = value.From(v)
	if dict, ok := v.(*value.Dict); ok && dict.Len() == 0 {
		return ""
	}
	var words []string
	for _, item := range value.Listed(v) {
		word := strings.TrimSuffix(value.Str(item), ".0")
		if meaning, ok := value.AsBool(word); ok {
			word = fmt.Sprint(meaning)
		}
		words = append(words, word)
	}
	return strings.Join(words, ",")
}
