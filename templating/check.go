package templating

import (
	"goplay/internal/base/diag"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/templating/internal/eval"
	"goplay/templating/internal/passwords"
)

// Usage lists what a template names and doesn't define itself.
type Usage struct{ Filters, Tests, Lookups, Variables, Globals []Use }

// Use is one mention of a name.
type Use struct {
	Name string
	Pos  diag.Pos
	// Missing says that no filter, test or lookup of this name exists.
	Missing bool
	// TestAsFilter marks `result|failed`, which Ansible no longer accepts.
	TestAsFilter bool
	// NeedsPython marks a built-in filter whose arguments ask for what only Ansible's own has.
	NeedsPython bool
	// Template is the file that a lookup renders, if its name is written out.
	Template string
}

// Check compiles a template or a condition without running it. Only a fault in its syntax is an error.
func (e *Engine) Check(text *value.Literal, condition bool) (Usage, error) {
	kind, what := templateText, "template"
	if condition && (!value.LooksLikeTemplate(text.Text) || e.dialect.StrictConditions && !isAllTemplate(text.Text)) {
		kind, what = conditionText, "expression"
	}
	if text.Text == "" {
		return Usage{}, nil
	}
	return e.Bind(nil).newRender(text, e.compileText(kind, text.Text)).usage(what)
}

// CheckFile is Check for a template file, as the template module reads it by default.
func (e *Engine) CheckFile(path string) (Usage, error) {
	content, _, err := e.read(path)
	if err != nil {
		return Usage{}, err
	}
	p := e.compileFile(fileKey{path: path, content: string(content), options: e.compileOptions()})
	return e.Bind(nil).newRender(nil, p).usage("template")
}

func (r *render) usage(what string) (usage Usage, err error) {
	p := r.program
	if p.err != nil {
		return usage, r.report(r.failure(p.err, what))
	}
	at := func(offset int) diag.Pos { return r.engine.locate(r.origin, p.Template, offset) }
	for _, site := range p.Sites {
		if site.IsTest {
			usage.Tests = append(usage.Tests, Use{Name: site.Name, Pos: at(site.Offset), Missing: !r.HasTest(site.Name)})
		} else {
			use := Use{Name: site.Name, Pos: at(site.Offset)}
			if !r.HasFilter(site.Name) {
				use.TestAsFilter = r.HasTest(site.Name)
				use.Missing = !use.TestAsFilter
			}
			use.NeedsPython = names.Plugin(site.Name).Within() == "password_hash" && len(site.Arguments) > 0 && passwords.OnlyInPasslib(site.Arguments[0])
			usage.Filters = append(usage.Filters, use)
			r.noteNamedPlugin(&usage, site, use.Pos)
		}
	}
	for _, mention := range p.Lookups {
		_, err := r.findLookup(mention.Name)
		use := Use{Name: mention.Name, Pos: at(mention.Offset), Missing: err != nil}
		if names.Plugin(mention.Name).Within() == "template" && len(mention.Arguments) > 0 {
			use.Template = mention.Arguments[0]
		}
		usage.Lookups = append(usage.Lookups, use)
	}
	for _, mention := range p.Variables {
		use := Use{Name: mention.Name, Pos: at(mention.Offset)}
		if _, isGlobal := r.Global(mention.Name); isGlobal {
			usage.Globals = append(usage.Globals, use)
		} else {
			usage.Variables = append(usage.Variables, use)
		}
	}
	return usage, nil
}

// noteNamedPlugin adds the filter that `map` is given by name, or the test that `select` and its kin are.
func (r *render) noteNamedPlugin(usage *Usage, site *eval.Site, pos diag.Pos) {
	filter := names.Plugin(site.Name).Within()
	place, takesName := map[string]int{"map": 0, "select": 0, "reject": 0, "selectattr": 1, "rejectattr": 1}[filter]
	if !takesName || place >= len(site.Arguments) {
		return
	}
	use := Use{Name: site.Arguments[place], Pos: pos}
	if filter == "map" {
		use.Missing = !r.HasFilter(use.Name)
		usage.Filters = append(usage.Filters, use)
	} else {
		use.Missing = !r.HasTest(use.Name)
		usage.Tests = append(usage.Tests, use)
	}
}

// LookupsIn lists the lookups that the templates in v name.
func (t *Templar) LookupsIn(v value.Value) (lookups []Use) {
	if value.Inspect(v)&value.HoldsTemplate == 0 {
		return nil
	}
	value.MapLeaves(v, false, func(leaf value.Value) value.Value {
		if text, written := leaf.(*value.Literal); written && value.Inspect(text)&value.HoldsTemplate != 0 {
			usage, _ := t.engine.Check(text, false) // what doesn't compile runs nothing
			lookups = append(lookups, usage.Lookups...)
		}
		return leaf
	})
	return lookups
}
