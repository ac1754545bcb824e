package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/vars"
	"goplay/engine/origin"
	"goplay/internal/base/value"
)

const atRunTime = "it is only known at run time: "

func (x *Explainer) definitions(scope *vars.Scope) (all []Definition) {
	name := x.Variable
	for level := range vars.ExtraVars + 1 {
		for _, layer := range scope.Layers(level) {
			written, has := layer.Get(name)
			if !has {
				continue
			}
			d := Definition{Level: level.String(), Pos: layer.KeyPos(name), Written: written}
			d.Secret = x.origins.IsEncrypted(written) || x.run.Files.IsVault(d.Pos.File)
			if level == vars.SetFacts || level == vars.IncludedVars || level == vars.Facts {
				setter := x.gains.setters[level]
				d.Level, d.Secret = cmp.Or(setter.Level, d.Level), d.Secret || x.isMadeFromSecret(name)
				if level == vars.SetFacts || !d.Pos.Known() {
					d.Pos = setter.Pos
				}
			}
			switch written.(type) {
			case *value.Unknown, value.Mapping:
				d.Written, d.Unknown = nil, true
			}
			// A role's layer may stand at two levels, and a later task's value has replaced an earlier one's.
			all = slices.DeleteFunc(all, func(lower Definition) bool {
				return d.Pos.Known() && lower.Pos == d.Pos || level == vars.IncludedVars && lower.Level == d.Level
			})
			all = append(all, d)
		}
	}
	slices.Reverse(all)
	return all
}

func (x *Explainer) isMadeFromSecret(name string) bool {
	return x.origins.OfName(name)&origin.Secret != 0 || x.Journal != nil && x.Journal.IsSecret(name)
}

// explain evaluates the variable. The play may be nil.
func (x *Explainer) explain(where string, scope *vars.Scope, play *playbook.Play) Explanation {
	e, _ := x.evaluate(where, scope, play)
	return e
}

// evaluate also returns the names that it read.
func (x *Explainer) evaluate(where string, scope *vars.Scope, play *playbook.Play) (Explanation, []string) {
	t := &trial{Explainer: x, scope: scope}
	v, found, err := x.run.Templates.BindMonitored(scope, t).Variable(x.Variable)
	e := Explanation{Where: where, Definitions: x.definitions(scope), Secret: t.secret}
	e.Secret = e.Secret || len(e.Definitions) > 0 && e.Definitions[0].Secret
	lowest := vars.ExtraVars
	for _, name := range t.names {
		if level, defined := scope.LevelOf(name); !defined || level == vars.SetFacts { // that may be made from anything
			lowest = 0
		} else {
			lowest = min(lowest, level)
		}
	}
	e.Doubts = x.gains.doubtsAbove(x.Host, lowest)
	if play != nil && lowest <= vars.VarsFiles {
		e.Doubts = append(e.Doubts, x.doubtfulFiles(scope, play)...)
	}
	switch why := t.why(err); {
	case why != "" && x.Journal != nil:
		e.Unknown = "the journal doesn't hold it: " + why
	case why != "":
		e.Unknown = atRunTime + why
	case err != nil:
		e.Unknown, e.MayQuote = "it can't be evaluated: "+err.Error(), true
	case !found:
		e.Unknown = "it is not defined"
		if play == nil && strings.HasPrefix(x.Variable, "ansible_") {
			e.Unknown += ", though it may be a fact"
		}
	default:
		e.Value = v
	}
	return e, t.names
}

// doubtfulFiles lists the entries of vars_files whose names only a run can tell.
func (x *Explainer) doubtfulFiles(scope *vars.Scope, play *playbook.Play) (all []string) {
	for _, entry := range play.VarsFiles {
		t := &trial{Explainer: x, scope: scope}
		if _, err := x.run.Templates.BindMonitored(scope, t).Resolve(entry); t.why(err) != "" {
			all = append(all, fmt.Sprintf("vars_files %s", value.PosOf(entry)))
		}
	}
	return all
}
