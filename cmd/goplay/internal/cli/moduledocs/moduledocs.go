// Package moduledocs words the modules' declarations for people: for `goplay doc`, and as docs/modules.md.
package moduledocs

import (
	"maps"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/modules"
	"goplay/modules/actions"
)

// All lists what a task can name, by short name. An action stands for the host module of the same name.
func All() []*module.Spec {
	specs := map[string]*module.Spec{}
	for _, m := range modules.All() {
		if m.Summary != "" { // one without is only an action's helper
			specs[m.ShortName()] = &m.Spec
		}
	}
	for _, a := range actions.All() {
		specs[a.ShortName()] = &a.Spec
	}
	return slices.SortedFunc(maps.Values(specs), func(a, b *module.Spec) int { return strings.Compare(a.ShortName(), b.ShortName()) })
}

// Find returns the module with a short or a qualified name, or nil.
func Find(name string) *module.Spec {
	for _, spec := range All() {
		if slices.Contains(spec.Names(), name) {
			return spec
		}
	}
	return nil
}

// entry is a parameter, ready to lay out. A nested one has a dotted name.
type entry struct {
	name, kind, doc string
	facts           []string // sentences, with values between backquotes
}

// isInternal reports whether a parameter is only passed between goplay's own parts.
func isInternal(p *module.Param) bool { return strings.HasPrefix(p.Name, "_") }

func entries(params []module.Param, prefix string) (all []entry) {
	for _, p := range params {
		if isInternal(&p) {
			continue
		}
		e := entry{name: prefix + p.Name, kind: string(p.Type), doc: p.Doc}
		if e.kind == "" {
			e.kind = string(module.Str)
		}
		if p.Elements != "" {
			e.kind += " of " + string(p.Elements)
		}
		if p.Required {
			e.facts = append(e.facts, "Required.")
		}
		if p.Choices != nil {
			e.facts = append(e.facts, "Choices: "+quoted(p.Choices)+".")
		}
		if defaults := value.Listed(value.From(p.Default)); len(defaults) > 0 && defaults[0] != "" {
			e.facts = append(e.facts, "Default: "+quoted(defaults)+".")
		}
		if p.Aliases != nil {
			e.facts = append(e.facts, "Also called "+quoted(p.Aliases)+".")
		}
		if p.Secret {
			e.facts = append(e.facts, "Hidden in results and logs.")
		}
		all = append(append(all, e), entries(p.Options, e.name+".")...)
	}
	return all
}

func (e entry) description() string {
	return strings.TrimSpace(strings.Join(append([]string{e.doc}, e.facts...), " "))
}

func quoted[T any](items []T) string {
	words := make([]string, len(items))
	for i, item := range items {
		word := value.Str(item)
		if _, isBool := any(item).(bool); isBool {
			word = strings.ToLower(word)
		} else if word == "" || strings.ContainsAny(word, "\r\n\t") {
			word = value.Repr(word)
		}
		words[i] = "`" + word + "`"
	}
	return strings.Join(words, ", ")
}

// notes says what holds for the module as a whole.
func notes(spec *module.Spec) []string {
	sentences := []string{spec.Summary, "In full, " + quoted(append([]string{spec.Name}, spec.OtherNames...)) + "."}
	if spec.FreeForm {
		sentences = append(sentences, "Takes free-form text.")
	}
	if !spec.CheckMode && actions.Find(spec.Name) == nil {
		sentences = append(sentences, "Skipped in check mode.")
	}
	for _, rule := range []struct {
		wording string
		groups  [][]string
	}{{"At most one of ", spec.MutuallyExclusive}, {"At least one of ", spec.RequiredOneOf}, {"All or none of ", spec.RequiredTogether}} {
		for _, names := range rule.groups {
			if !slices.Contains(names, "_raw_params") {
				sentences = append(sentences, rule.wording+quoted(names)+".")
			}
		}
	}
	return sentences
}
