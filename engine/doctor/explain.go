package doctor

import (
	"fmt"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/inventory"
)

// Definition is one place that sets a variable.
type Definition struct {
	Level string
	Pos   diag.Pos
	// Written is the value before it is evaluated. Secret says that it comes from a vault.
	Written value.Value
	Secret  bool
}

// Explanation is a variable as one part of a playbook sees it on one host.
type Explanation struct {
	Where string
	// Definitions has the winner first, and then those that it overrides.
	Definitions []Definition
	Value       value.Value
	Secret      bool
	// Unknown says why there is no Value.
	Unknown string
	// Later lists what may set the variable while the play runs.
	Later []Definition
}

func definitions(scope *vars.Scope, name string) (all []Definition) {
	for level := range vars.ExtraVars + 1 {
		for _, layer := range scope.Layers(level) {
			if v, ok := layer.Get(name); ok {
				pos := layer.KeyPos(name)
				all = slices.DeleteFunc(all, func(d Definition) bool { return pos.Known() && d.Pos == pos })
				all = append(all, Definition{level.String(), pos, v, value.Inspect(v)&value.HoldsVault != 0 || isVaultFile(pos.File)})
			}
		}
	}
	slices.Reverse(all)
	return all
}

func (in *Inspector) explain(where, name string, scope *vars.Scope) Explanation {
	e := Explanation{Where: where, Definitions: definitions(scope, name)}
	raw, found := scope.Lookup(name)
	if !found {
		e.Unknown = "it is not defined before the run"
		if strings.HasPrefix(name, "ansible_") {
			e.Unknown += ", though it may be a fact"
		}
		return e
	}
	g := in.guard(scope)
	g.Lookup(name) // notes whether it is a secret
	var err error
	if e.Value, err = g.Resolve(raw); err != nil {
		e.Unknown = "it is only known at run time: " + err.Error()
	}
	e.Secret = g.sawSecret
	return e
}

// Explain traces a variable on a host: outside any play if path is "", and otherwise in each of the playbook's plays
// for that host, and in each role and task that sees another definition.
func (in *Inspector) Explain(name string, host *inventory.Host, path string) ([]Explanation, error) {
	if path == "" {
		in.store.EnterPlaybookDir(in.loader.Settings.PlaybookDir)
		scope, err := in.store.HostScope(host)
		return []Explanation{in.explain("outside any play", name, scope)}, err
	}
	book, err := in.loader.Load(path)
	if err != nil {
		return nil, err
	}
	var all []Explanation
	for i, play := range book.Plays {
		in.store.EnterPlaybookDir(play.Dir)
		patterns, err := in.staticTemplates(&play.Context).Resolve(value.NewList(play.Hosts...))
		if err == nil { // otherwise it may well be for this host
			hosts, _ := in.store.Inventory.SelectAll(strings.Join(value.Strings(patterns), ","))
			if !slices.ContainsFunc(hosts, func(h *inventory.Host) bool { return h.Name == host.Name }) {
				continue
			}
		}
		more, err := in.explainPlay(fmt.Sprintf("in play %d (%s)", i+1, play.Pos), name, play, host)
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return all, nil
}

func (in *Inspector) explainPlay(where, name string, play *playbook.Play, host *inventory.Host) ([]Explanation, error) {
	scope, err := in.scope(&play.Context, host)
	if err != nil {
		return nil, err
	}
	all := []Explanation{in.explain(where, name, scope)}
	later := func(what string, pos diag.Pos) {
		all[0].Later = append(all[0].Later, Definition{Level: what, Pos: pos})
	}
	for _, entry := range play.VarsFiles {
		if value.Inspect(entry) != 0 {
			later("vars_files, with a name that is a template", value.PosOf(entry))
		}
	}
	for _, prompt := range play.Prompts {
		if prompt.Text("name") == name {
			later("vars_prompt", prompt.Pos)
		}
	}
	for t := range playbook.Tasks(slices.Concat(play.Sections[:]...)) {
		if what := setsLater(t, name); what != "" {
			later(what, t.Pos)
		}
		if !in.first([3]any{t.Role, len(t.Vars) > 0 && t.Vars[len(t.Vars)-1].Has(name), play}) && !t.OwnVars.Has(name) {
			continue
		}
		scope, _ := in.scope(&t.Context, host) // as for the play
		found := definitions(scope, name)
		if len(found) > 0 && !slices.ContainsFunc(all, func(e Explanation) bool { return len(e.Definitions) > 0 && e.Definitions[0].Pos == found[0].Pos }) {
			all = append(all, in.explain(fmt.Sprintf("from the task '%s' (%s)", t.Title(t.RawName()), t.Pos), name, scope))
		}
	}
	return all, nil
}

func setsLater(t *playbook.Task, name string) string {
	switch {
	case t.Register == name:
		return "register"
	case t.Entry.Spec().Stores == module.StoreVariables && t.Args.Has(name):
		return t.Entry.Spec().ShortName()
	case t.Entry.Spec().Stores == module.StoreIncluded, t.Kind == playbook.IncludeTasks, t.Kind == playbook.IncludeRole:
		return t.Action + ", which is not followed"
	}
	return ""
}
