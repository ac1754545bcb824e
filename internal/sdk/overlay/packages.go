package overlay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"goplay/internal/base/value"
	"goplay/internal/py/fnmatch"
	"goplay/internal/sdk/host"
)

// PlannedPackages implements host.Previewer.
func (h *Host) PlannedPackages() (steps []host.PackageStep) {
	for _, action := range h.state.Actions {
		if action.Kind == PackageAction {
			steps = append(steps, host.PackageStep{Verb: host.PackageVerb(action.Verb), Name: action.Name, From: action.Before, To: action.After})
		}
	}
	slices.SortFunc(steps, func(a, b host.PackageStep) int { return cmp.Compare(a.Name, b.Name) })
	return steps
}

// listsDiffer reports whether the run would choose from other packages than the module could.
func (p *preview) listsDiffer() bool {
	return p.RefreshesIndex || p.state.IndexRefreshed || p.sourcesDiffer()
}

// sourcesDiffer reports whether repositories, pins or holds would have changed.
func (p *preview) sourcesDiffer() bool {
	return slices.ContainsFunc(p.settingFiles(), func(name string) bool {
		return p.state.Covered(name) != "" || p.state.lastTask(func(d UnknownEffect) bool { return d.Touches(name) }) != ""
	})
}

// packageGoal is what a task asks of a package manager, by the parameters that they all share.
type packageGoal struct {
	specs []string
	// removes and upgrades say that it takes packages away, or wants the newest that there are.
	removes, upgrades bool
}

func (p *preview) packageGoal() packageGoal {
	state, upgrade := p.args.String("state"), p.args.Raw("upgrade")
	goal := packageGoal{specs: slices.Concat(p.args.Strings("name"), p.args.Strings("package"))}
	goal.removes = state == "absent" || state == "removed"
	followsVersions := slices.ContainsFunc(goal.specs, func(spec string) bool { return strings.ContainsAny(spec, "*?") })
	goal.upgrades = state == "latest" || state == "dist-upgrade" || state == "build-dep" || p.args.Bool("update_only") ||
		value.Truthy(upgrade) && upgrade != "no" || followsVersions && !goal.removes
	return goal
}

// contradicts reports whether the goal may undo a step, which the module can't see on the disk.
func (g packageGoal) contradicts(step host.PackageStep) bool {
	return slices.ContainsFunc(g.specs, func(spec string) bool {
		name := strings.TrimSpace(spec[:strings.IndexAny(spec+"=", "<=>:")])
		version, isVersioned := strings.CutPrefix(spec, step.Name+"-")
		isVersioned = isVersioned && version != "" && unicode.IsDigit(rune(version[0]))
		if !fnmatch.Match(name, step.Name) && !isVersioned {
			return false
		}
		if g.removes {
			return step.Verb != host.Remove && step.Verb != host.Keep
		}
		wantsVersion := isVersioned || strings.ContainsAny(spec, "<=>")
		return step.Verb == host.Remove || wantsVersion && step.To != "" && !strings.HasSuffix(spec, step.To)
	})
}

func (p *preview) judgePackages(result *value.Dict) {
	goal, earlier := p.packageGoal(), p.PlannedPackages()
	if i := slices.IndexFunc(earlier, goal.contradicts); i >= 0 {
		p.Undecided = fmt.Sprintf("an earlier task would %s the same package", earlier[i].Verb)
		return
	}
	transactions := previewed[host.Transaction](p)
	changed := result.True("changed")
	onlyRefreshes := p.RefreshesIndex && len(transactions) == 0 && len(previewed[host.PackageChange](p)) == 0
	installer := p.state.lastTask(func(d UnknownEffect) bool { return d.Extent == SystemFolders && !d.Listed })
	switch {
	case goal.upgrades && p.listsDiffer():
		p.Undecided = "it depends on package lists that the run would fetch or change first"
	case installer != "" && (goal.removes || goal.upgrades || p.args.Bool("autoremove")):
		p.Undecided = fmt.Sprintf("%q may install or remove packages before it", installer)
	case changed && !onlyRefreshes && !slices.ContainsFunc(transactions, func(t host.Transaction) bool { return len(t.Steps) > 0 }):
		p.Undecided = "it would change packages that its check mode doesn't name"
	}
	for _, transaction := range transactions {
		p.addTransaction(transaction, earlier)
	}
	if p.Undecided != "" {
		return
	}
	installs := slices.ContainsFunc(p.Actions, func(a Action) bool { return a.Verb != string(host.Keep) })
	if installs {
		p.UnknownEffect = &UnknownEffect{Extent: SystemFolders, Listed: true}
	}
	p.noteLackOfRoot()
	p.Partial = changed || p.RefreshesIndex
	result.Set("changed", installs)
}

// addTransaction takes the steps that no earlier task would have made.
func (p *preview) addTransaction(transaction host.Transaction, earlier []host.PackageStep) {
	var caveat string
	switch other := p.state.lastTask(func(d UnknownEffect) bool { return d.Extent >= SystemFolders && !d.Listed }); {
	case p.listsDiffer():
		caveat = "the run fetches or changes the package lists first, so versions and dependencies may differ"
	case other != "":
		caveat = fmt.Sprintf("%q may change what is installed first", other)
	case !transaction.Joint && len(earlier) > 0:
		caveat = "this leaves out how it goes with the packages that are planned before it"
	}
	for _, step := range transaction.Steps {
		action := Action{Kind: PackageAction, Name: step.Name, Verb: string(step.Verb), Before: step.From, After: step.To, Caveat: caveat}
		planned, isPlanned := p.state.Actions[action.Key()]
		switch {
		case slices.ContainsFunc(p.Actions, func(a Action) bool { return a.Key() == action.Key() }):
		case isPlanned && (planned.Verb == action.Verb && planned.After == action.After || step.Verb == host.Keep):
		case isPlanned && planned.Verb != string(host.Keep):
			p.Undecided = fmt.Sprintf("an earlier task would %s %s, which this one would %s", planned.Verb, step.Name, step.Verb)
		case step.Verb == host.Remove && !transaction.Joint && len(earlier) > 0:
			p.Undecided = "what it would remove depends on the packages that are planned before it"
		default:
			p.Actions = append(p.Actions, action)
			p.MayDoMore = p.MayDoMore || caveat != ""
		}
	}
}
