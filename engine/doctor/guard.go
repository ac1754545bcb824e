package doctor

import (
	"errors"
	"slices"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/vars"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/inventory"
	"goplay/templating"
)

var errNeedsRun = errors.New("it depends on a lookup or on other hosts, which only a run evaluates")

// guard evaluates templates that have no effects. It hides variables that would run a lookup.
type guard struct {
	*templating.Templar
	inspector *Inspector
	scope     *vars.Scope
	needsRun  bool
}

func (in *Inspector) guard(scope *vars.Scope) *guard {
	g := &guard{inspector: in, scope: scope}
	g.Templar = in.templates.Bind(g)
	return g
}

func (in *Inspector) staticTemplates(step *playbook.Context) action.Templates {
	scope, _ := in.scope(step, nil) // a bad vars file is reported with the play
	return in.guard(scope)
}

// scope leaves out the vars_files whose names are templates, which the engine would evaluate unguarded.
func (in *Inspector) scope(step *playbook.Context, host *inventory.Host) (*vars.Scope, error) {
	play := *step.Play
	play.VarsFiles = slices.DeleteFunc(slices.Clone(play.VarsFiles), func(entry value.Value) bool { return value.Inspect(entry) != 0 })
	return in.store.NewPlay(&play, nil, in.loader.Files).Scope(step, host)
}

func (g *guard) Names() []string { return g.scope.Names() }

func (g *guard) Lookup(name string) (value.Value, bool) {
	v, found := g.scope.Lookup(name)
	if name == "hostvars" || g.looksUp(v) {
		g.needsRun = true
		return nil, false
	}
	return v, found
}

func (g *guard) Resolve(v value.Value) (value.Value, error) {
	g.needsRun = g.looksUp(v)
	if g.needsRun {
		return nil, errNeedsRun
	}
	resolved, err := g.Templar.Resolve(v)
	if g.needsRun { // a variable on the way did
		return nil, errNeedsRun
	}
	return resolved, err
}

func (g *guard) looksUp(v value.Value) (found bool) {
	if value.Inspect(v)&value.HoldsTemplate == 0 {
		return false
	}
	eachText(v, func(text *value.Literal) {
		usage, _ := g.inspector.templates.Check(text, false) // what doesn't compile runs nothing
		found = found || len(usage.Lookups) > 0 || slices.ContainsFunc(usage.Globals, func(use templating.Use) bool {
			return use.Name == "lookup" || use.Name == "query" || use.Name == "q"
		})
	})
	return found
}
