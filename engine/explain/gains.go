package explain

import (
	"slices"

	"goplay/engine/internal/strategy"
	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/internal/sdk/module"
)

// everyHost stands for them all.
const everyHost = ""

// gains is what the tasks so far have set, or may have.
type gains struct {
	// setters has the task that last set the variable on the host, for each level that tasks set.
	setters map[vars.Level]Definition
	doubts  []doubt
	// facts says that some have been gathered. anyFacts says that a module has run that may give one of any name.
	facts, anyFacts bool
}

// doubt is a step that may have set any variable, at that level or below.
type doubt struct {
	host  string
	level vars.Level
	what  string
}

func (g *gains) doubt(host string, level vars.Level, what string) {
	if added := (doubt{host, level, what}); !slices.Contains(g.doubts, added) {
		g.doubts = append(g.doubts, added)
	}
}

// doubtsAbove lists those that bear on a host's variable of that level.
func (g *gains) doubtsAbove(host string, level vars.Level) (all []string) {
	for _, d := range g.doubts {
		if (d.host == host || d.host == everyHost) && d.level >= level && !slices.Contains(all, d.what) {
			all = append(all, d.what)
		}
	}
	return all
}

// doubtsGroups reports whether some host may have joined a group.
func (g *gains) doubtsGroups() bool {
	return slices.ContainsFunc(g.doubts, func(d doubt) bool { return d.level == vars.Inventory })
}

// noteSetter remembers where the variable was set, which its value doesn't tell.
func (g *gains) noteSetter(x *Explainer, job *task.Job, result *task.Result) {
	t := job.Task
	if job.Host.Name != x.Host && !slices.Contains(strategy.HostNames(job.Standing.Batch), x.Host) {
		return
	}
	if g.setters == nil {
		g.setters = map[vars.Level]Definition{}
	}
	for _, item := range result.Each() {
		sets := item.Data.Dict("ansible_facts").Has(x.Variable) || item.Uncertain != nil && item.Uncertain.Variables.Has(x.Variable)
		if sets && t.Entry.Spec().Stores == module.StoreVariables {
			g.setters[vars.SetFacts] = Definition{Level: t.Entry.Spec().ShortName(), Pos: t.Pos}
		} else if sets && t.Entry.Spec().Stores == module.StoreIncluded {
			g.setters[vars.IncludedVars] = Definition{Level: t.Entry.Spec().ShortName(), Pos: t.Pos}
		}
	}
	if t.Register == x.Variable {
		g.setters[vars.SetFacts] = Definition{Level: "register", Pos: t.Pos}
	}
}
