//go:build conform

package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"goplay/internal/format/settings"
)

func TestBuiltIn(t *testing.T)     { auditAll(t, builtInOptions) }
func TestCollections(t *testing.T) { auditAll(t, collectionOptions) }

func auditAll(t *testing.T, list func(*testing.T, string) []*option) {
	for _, reference := range references(t) {
		t.Run(reference, func(t *testing.T) {
			options := list(t, reference)
			w := newWorld(t, releaseOf(t, reference))
			counts := map[verdict]int{}
			for _, o := range options {
				w.checkSteady(o)
				for i := range o.sources() {
					counts[w.audit(o, i)]++
				}
			}
			if counts[honoured] == 0 {
				t.Error("nothing was seen to be honoured")
			}
			t.Logf("%d options; their sources: %v", len(options), counts)
		})
	}
}

type verdict string

const (
	honoured verdict = "honoured"
	refused  verdict = "refused"
	inert    verdict = "inert"
	ignored  verdict = "ignored"
)

// given holds the values that a trial sets.
type given map[source]any

// checkSteady makes sure that a source which nothing reads shows no change, or else every one would pass.
func (w *world) checkSteady(o *option) {
	usual, _ := w.observe(o, nil) // audit reports an error
	unread, _ := w.observe(o, given{{inEnvironment, "ANSIBLE_UNREAD"}: 1, {inFile, "defaults.unread"}: 1, {inVariable, "ansible_unread"}: 1})
	if unread != usual {
		w.t.Errorf("%s: what is observed changes by itself", o)
	}
}

// audit sets one source of an option, and looks for a change in the part of goplay that must act on it.
func (w *world) audit(o *option, position int) verdict {
	sources := o.sources()
	tested, sample := sources[position], sampleOf(o)
	usual, err := w.observe(o, nil)
	if err != nil {
		w.t.Fatalf("%s, with nothing set: %v", o, err)
	}
	alone, err := w.observe(o, given{tested: sample})
	switch {
	case err != nil && strings.Contains(err.Error(), "support") && (strings.Contains(err.Error(), o.name) || strings.Contains(err.Error(), tested.name)):
		return refused
	case err != nil:
		w.t.Errorf("%s: the %s %s gives an error that doesn't refuse it by name: %v", o, tested.place, tested.name, err)
		return ignored
	case alone == usual && slices.Contains(settings.InertSources(), tested.name):
		return inert
	case alone == usual && w.ansibleIgnores(o):
		return inert
	case alone == usual:
		w.t.Errorf("%s: the %s %s = %v is silently ignored", o, tested.place, tested.name, sample)
		return ignored
	}
	// A weaker source that general settings share would show in their fields, so only a plugin's can be compared.
	if o.plugin != "" && o.kind != "cache" && o.plugin != "yaml" && position > 0 {
		w.checkPrecedence(o, sources[:position], given{tested: sample}, alone)
	}
	return honoured
}

// ansibleIgnores is true of the options that Ansible documents and was seen not to act on.
func (w *world) ansibleIgnores(o *option) bool {
	switch o.String() {
	case "lookup/subelements/skip_missing": // it counts only as the third term
		return true
	case "DEFAULT_JINJA2_NATIVE", "lookup/template/convert_data", "lookup/template/jinja2_native":
		return w.dialect.NativeValues
	}
	return false
}

func (w *world) checkPrecedence(o *option, weaker []source, strongest given, want string) {
	all := maps.Clone(strongest)
	for _, s := range weaker {
		all[s] = rivalOf(o)
	}
	if got, err := w.observe(o, all); got != want || err != nil {
		w.t.Errorf("%s: %v loses to a weaker source (%v)", o, strongest, err)
	}
}

func isSwitch(o *option) bool {
	_, hasSwitchDefault := o.Default.(bool)
	return hasSwitchDefault || strings.HasPrefix(o.Type, "bool")
}

// sampleOf gives a valid value that is not the default.
func sampleOf(o *option) any {
	if sample, special := samples[o.String()]; special {
		return sample
	}
	switch {
	case isSwitch(o):
		return !strings.EqualFold(fmt.Sprint(o.Default), "true")
	case strings.HasPrefix(o.Type, "int") || o.Type == "float":
		return 7
	case o.Type == "dict":
		return map[string]any{"SAMPLE": "sample"}
	}
	if choices := otherChoices(o); len(choices) > 0 {
		return choices[0]
	}
	return "sample"
}

// rivalOf gives a valid value that is not the sample.
func rivalOf(o *option) any {
	switch sample := sampleOf(o).(type) {
	case bool:
		return !sample
	case int:
		return sample + 1
	case float64:
		return 10
	}
	if o.Choices != nil && o.Default != nil {
		return o.Default
	}
	if o.Choices != nil {
		return "all"
	}
	return "rival"
}

func otherChoices(o *option) []string {
	var choices []string
	switch listed := o.Choices.(type) {
	case []any:
		for _, choice := range listed {
			choices = append(choices, fmt.Sprint(choice))
		}
	case map[string]any:
		choices = slices.Sorted(maps.Keys(listed))
	}
	return slices.DeleteFunc(choices, func(choice string) bool { return choice == fmt.Sprint(o.Default) })
}

// samples are for the options whose type doesn't say what would make a difference.
var samples = map[string]any{
	"COLLECTIONS_ON_ANSIBLE_VERSION_MISMATCH": "error",
	"STRING_CONVERSION_ACTION":                "error",
	"DEFAULT_SYSLOG_FACILITY":                 "LOG_LOCAL3",
	"DEFAULT_STDOUT_CALLBACK":                 "minimal",
	"DEFAULT_TRANSPORT":                       "local",
	"DEFAULT_BECOME_METHOD":                   "su",
	"DEFAULT_VAULT_ID_MATCH":                  true,
	"INVENTORY_CACHE_TIMEOUT":                 7,
	"FACTS_MODULES":                           "ping",
	"PYTHON_MODULE_RLIMIT_NOFILE":             512,
	"INTERPRETER_PYTHON":                      "/bin/true",
	"INTERPRETER_PYTHON_FALLBACK":             []any{"/bin/true"},

	"connection/ssh/password_mechanism":     "disable",
	"connection/kubectl/validate_certs":     false,
	"shell/sh/environment":                  map[string]any{"SAMPLE": "sample"},
	"vars/host_group_vars/stage":            "inventory",
	"callback/profile_tasks/output_limit":   3,
	"callback/profile_tasks/sort_order":     "ascending",
	"inventory/constructed/compose":         map[string]any{"made": "1"},
	"inventory/constructed/groups":          map[string]any{"made": "true"},
	"inventory/constructed/keyed_groups":    []any{},
	"inventory/constructed/plugin":          "generator",
	"inventory/generator/plugin":            "constructed",
	"inventory/generator/hosts":             map[string]any{"name": "other"},
	"inventory/generator/layers":            map[string]any{"layer": []any{"other"}},
	"lookup/config/on_missing":              "skip",
	"lookup/config/plugin_name":             "su",
	"lookup/config/plugin_type":             "",
	"lookup/csvfile/col":                    2,
	"lookup/csvfile/keycol":                 1,
	"lookup/csvfile/delimiter":              ",",
	"lookup/csvfile/encoding":               "latin-1",
	"lookup/ini/encoding":                   "latin-1",
	"lookup/ini/type":                       "properties",
	"lookup/first_found/files":              []any{"ansible.ini"},
	"lookup/first_found/paths":              []any{"group_vars"},
	"lookup/password/encrypt":               "sha256_crypt",
	"lookup/password/ident":                 "2a",
	"lookup/password/chars":                 []any{"digits"},
	"lookup/sequence/format":                "n%d",
	"lookup/sequence/start":                 2,
	"lookup/sequence/stride":                2,
	"lookup/subelements/skip_missing":       true,
	"lookup/template/template_vars":         map[string]any{"given": "sample"},
	"lookup/template/comment_start_string":  "[#",
	"lookup/template/comment_end_string":    "#]",
	"lookup/template/variable_start_string": "[%",
	"lookup/template/variable_end_string":   "%]",
	"lookup/url/follow_redirects":           "none",
	"lookup/url/timeout":                    0.000000001,
	"lookup/url/unredirected_headers":       "X-Token",
	"lookup/url/headers":                    map[string]any{"X-Other": "sample"},
}
