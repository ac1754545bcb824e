package doctor

import (
	"cmp"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/remote/connection"
	"goplay/templating"
)

func (in *Inspector) taskTemplates(t *playbook.Task) {
	in.variables(t.Vars...)
	in.variables(t.Params...)
	in.texts(t.Name)
	in.texts(t.Args)
	in.texts(t.ArgsTemplate)
	in.texts(t.InlineTemplate)
	for keyword := playbook.Keyword(0); keyword <= playbook.Notify; keyword++ {
		for setting := t.Setting(keyword); setting != nil && in.first(setting); setting = setting.Outer {
			if keyword == playbook.When {
				in.conditions(setting.Value)
			} else {
				in.texts(setting.Value)
			}
		}
	}
	for _, key := range []string{"until", "changed_when", "failed_when"} {
		in.conditions(t.Options.Value(key))
	}
	if t.Loop != nil {
		in.texts(t.Loop.Terms)
		in.texts(t.Loop.Control)
		if t.Loop.Lookup != "" {
			usage, err := in.templates.Check(value.Trusted("lookup("+value.Repr(t.Loop.Lookup)+")", t.Pos), true)
			for i := range usage.Lookups {
				usage.Lookups[i].Pos = t.Pos
			}
			in.usage(usage, err, t.Pos)
			if names.Plugin(t.Loop.Lookup).Within() == "template" {
				eachText(t.Loop.Terms, func(name *value.Literal) { in.eachCandidate("templates", name, in.templateFile) })
			}
		}
	}
	if t.Entry != nil && t.Entry.Action != nil {
		in.conditions(t.Args.Value(t.Entry.Action.ConditionParam))
		in.eachCandidate("templates", t.Args.Value(t.Entry.Action.TemplateParam), in.templateFile)
	}
}

func (in *Inspector) variables(dicts ...*value.Dict) {
	for _, variables := range dicts {
		if variables.Len() > 0 && in.first(variables) {
			in.texts(variables)
			in.markRead(variables.Pos.File)
			for _, choice := range connection.PluginVariables {
				in.choice(choice.Kind, variables.Value(choice.Variable), variables.KeyPos(choice.Variable))
			}
			for name, v := range variables.Named() {
				if strings.HasPrefix(name, "ansible_") {
					in.refusal(in.loader.Settings.RefusedVariable(name, v), cmp.Or(value.PosOf(v), variables.KeyPos(name)))
				}
				if strings.Contains(name, "ansible_version") && value.TypeName(v) != "dict" {
					in.add(Version, name+": "+value.Str(v), "", variables.KeyPos(name))
				}
			}
		}
	}
}

func (in *Inspector) texts(v value.Value) {
	if value.Inspect(v)&value.HoldsTemplate == 0 {
		return
	}
	eachText(v, func(text *value.Literal) {
		if value.Inspect(text) != 0 {
			usage, err := in.templates.Check(text, false)
			in.usage(usage, err, text.Pos)
		}
	})
}

func (in *Inspector) conditions(v value.Value) {
	eachText(v, func(text *value.Literal) {
		if strings.Contains(text.Text, "ansible_version.") {
			in.add(Version, strings.TrimSpace(text.Text), "", text.Pos)
		}
		usage, err := in.templates.Check(text, true)
		in.usage(usage, err, text.Pos)
	})
}

func (in *Inspector) templateFile(path string) {
	if in.first(path) {
		in.markRead(path)
		usage, err := in.templates.CheckFile(path)
		in.usage(usage, err, diag.Pos{File: path})
	}
}

func (in *Inspector) usage(usage templating.Usage, err error, pos diag.Pos) {
	if err != nil {
		if at, _ := diag.Locate(err); at.Known() {
			pos = at
		}
		in.add(Undecided, "a template that doesn't compile, and so fails any task that uses it", "", pos)
	}
	for kind, uses := range map[string][]templating.Use{"filter": usage.Filters, "test": usage.Tests, "lookup": usage.Lookups} {
		for _, use := range uses {
			switch {
			case use.Name == "":
				in.add(Undecided, "a "+kind+" whose name is computed", "", use.Pos)
			case use.TestAsFilter:
				in.add(Removed, "the test "+use.Name+" used as a filter", "Write `is "+use.Name+"`.", use.Pos)
			default:
				in.functions = append(in.functions, functionUse{kind, use})
			}
			if use.Template != "" {
				in.eachCandidate("templates", use.Template, in.templateFile)
			}
		}
	}
}
