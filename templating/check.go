package templating

import (
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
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
			usage.Filters = append(usage.Filters, use)
		}
	}
	for _, mention := range p.Lookups {
		_, err := r.findLookup(mention.Name)
		usage.Lookups = append(usage.Lookups, Use{Name: mention.Name, Pos: at(mention.Offset), Missing: err != nil})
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
