package preflight

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/remote/connection"
	"goplay/inventory"
	"goplay/modules/actions/kube"
	"goplay/templating"
)

func (w *walker) module(t *playbook.Task, hosts []*inventory.Host) {
	if len(hosts) == 0 || t.Entry == nil {
		return
	}
	lacking := cmp.Or(w.catalog.CheckEntry(t.Entry), w.lackInTemplates(t))
	if !w.closely {
		w.suspects = w.suspects || lacking != nil || w.suspectKeywords(t)
		return
	}
	if w.installs {
		return
	}
	for _, host := range w.certainOn(t, hosts) {
		if cause := cmp.Or(lacking, w.lackOfConnection(t, host)); cause != nil {
			w.add(cmp.Or(t.Pos, w.definition.Pos), cause)
		}
	}
}

// lackOfNamed is for the value of a variable, a keyword or a setting that chooses a plugin.
func (c *Check) lackOfNamed(kind string, given value.Value) error {
	name, isText := value.AsString(given)
	if !isText || name == "" || isTemplate(given) || c.providers.Has(kind, name) {
		return nil
	}
	return c.plugin(kind, name)
}

// suspectVariables returns what is lacking of the plugins that the variables name.
func (c *Check) suspectVariables(scope *vars.Scope) error {
	for _, choice := range connection.PluginVariables {
		given, _ := scope.Lookup(choice.Variable)
		if err := c.lackOfNamed(choice.Kind, given); err != nil {
			c.suspects = true
			return err
		}
	}
	return nil
}

func (c *Check) suspectKeywords(t *playbook.Task) bool {
	chosen := func(keyword playbook.Keyword, fallback string) value.Value {
		if setting := t.Setting(keyword); setting != nil {
			return setting.Value
		}
		return fallback
	}
	for _, layer := range t.Vars {
		for _, choice := range connection.PluginVariables {
			if c.lackOfNamed(choice.Kind, layer.Value(choice.Variable)) != nil {
				return true
			}
		}
	}
	s := c.run.Settings
	return c.lackOfNamed("connection", chosen(playbook.Connection, s.Transport)) != nil ||
		c.lackOfNamed("become", chosen(playbook.BecomeMethod, s.BecomeMethod)) != nil
}

// lackOfConnection asks the run's own providers how the task would reach its host.
func (w *walker) lackOfConnection(t *playbook.Task, host *inventory.Host) error {
	if t.Entry.Action != nil && t.Entry.Action.Offline || t.Setting(playbook.DelegateTo) != nil {
		return nil
	}
	seen := &witness{check: w.Check, play: w.definition, takesUndefined: true}
	templar := w.templar(t, host, seen)
	if templar == nil {
		return nil
	}
	keywords, err := task.ConnectionKeywords(task.Keywords{Step: &t.Context, Templar: templar})
	if err == nil {
		_, err = w.run.Connections.For(host.Name, keywords, templar.Variable)
	}
	why, foreign := errors.AsType[*connection.ForeignError](err)
	if !foreign || seen.doubts {
		return nil
	}
	return why.Explain(w.lackOfPlugin(t, why.Kind, why.Name))
}

// lackOfPlugin excuses a plugin that Ansible wouldn't find either, in a task whose failure the playbook provides for.
func (w *walker) lackOfPlugin(t *playbook.Task, kind, name string) error {
	tolerated := t.Setting(playbook.IgnoreErrors) != nil
	for block := t.Block; block != nil; block = block.Context.Block {
		tolerated = tolerated || len(block.Rescue) > 0
	}
	if tolerated {
		found := w.catalog.Locate(kind, name)
		if found.File == "" && (found.Collection == "" || w.catalog.HasAnsible()) {
			return nil
		}
	}
	return w.plugin(kind, name)
}

// lackInTemplates looks at the filters, tests and lookups that a task's arguments can't be evaluated without.
func (w *walker) lackInTemplates(t *playbook.Task) (lacking error) {
	if !w.closely && t.Setting(playbook.When) != nil || !isTemplate(t.Args) {
		return nil
	}
	value.MapLeaves(t.Args, false, func(leaf value.Value) value.Value {
		if text, written := leaf.(*value.Literal); written && lacking == nil && alwaysCalls(text) {
			usage, _ := w.templates.Check(text, false) // the run reports what doesn't compile
			lacking = cmp.Or(w.lackOfUses(t, "filter", usage.Filters), w.lackOfUses(t, "test", usage.Tests), w.lackOfUses(t, "lookup", usage.Lookups))
		}
		return leaf
	})
	return lacking
}

// alwaysCalls reports whether a template may name a plugin, and has no branch that could pass over it.
func alwaysCalls(text *value.Literal) bool {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text.Text, part) })
	}
	isBranch := func(word string) bool { return word == "if" || word == "and" || word == "or" }
	isBreak := func(r rune) bool { return r < 'a' || r > 'z' }
	return isTemplate(text) && has("|", "lookup(", "query(", " is ") && !has("{%") && !slices.ContainsFunc(strings.FieldsFunc(text.Text, isBreak), isBranch)
}

// lackOfUses leaves a name that nobody has to the run, since Ansible too reports that only in its task.
func (w *walker) lackOfUses(t *playbook.Task, kind string, uses []templating.Use) error {
	for _, use := range uses {
		if !use.Missing || kind == "lookup" && kube.Lookup(use.Name) != nil {
			continue
		}
		var err error
		if file := w.projectFunction(kind, use.Name); file != "" {
			err = w.catalog.CheckFile(kind, use.Name, file)
		} else if name := names.Plugin(use.Name); name.Collection() != "" && name.Within() == use.Name {
			err = w.lackOfPlugin(t, kind, use.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
