package packages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/fnmatch"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

var errNoCandidate = errors.New("no available installation candidate")

// aptSpec is a package as a task names it: foo, foo=1.0* or foo>=1.0.
type aptSpec struct {
	text, name, version string
	atLeast             bool
}

func parseAptSpec(text string) aptSpec {
	name, version, _ := strings.Cut(text, "=")
	name, atLeast := strings.CutSuffix(name, ">")
	return aptSpec{text: text, name: name, version: version, atLeast: atLeast}
}

func (s aptSpec) accepts(version string) bool {
	if s.atLeast {
		return compareDebVersions(version, s.version) >= 0
	}
	return s.version == "" || fnmatch.Match(s.version, version)
}

func (s aptSpec) hasWildVersion() bool { return !s.atLeast && isPattern(s.version) }

// aptGoal is what an installation is for. The task's own switches don't apply to the dependencies of a .deb file.
type aptGoal struct {
	state, release                 string
	onlyUpgrade, force, autoremove bool
}

func (t *aptTask) goal() aptGoal {
	return aptGoal{
		state: t.Args.String("state"), release: t.Args.String("default_release"),
		onlyUpgrade: t.Args.Bool("only_upgrade"), force: t.Args.Bool("force"), autoremove: t.Args.Bool("autoremove"),
	}
}

// best is the version to install, or "". An exact version overrides apt's pins.
func (s aptSpec) best(policy *aptPolicy) string {
	choices := []string{policy.candidate}
	if s.version != "" && !s.atLeast {
		choices = policy.versions
	}
	if i := slices.IndexFunc(choices, s.accepts); i >= 0 {
		return choices[i]
	}
	return ""
}

func (t *aptTask) has(spec aptSpec) bool {
	p := t.status.get(spec.name)
	return p.installed() && spec.accepts(p.version)
}

// install serves every state but absent.
func (t *aptTask) install(ctx context.Context, specs []aptSpec, goal aptGoal) (*value.Dict, error) {
	state := goal.state
	var targets, names []string
	var err error
	for _, spec := range specs {
		targets, names = append(targets, spec.text), append(names, spec.name)
	}
	if err := refuseOptions(names); err != nil {
		return nil, err
	}
	if state != "build-dep" {
		if targets, err = t.missing(ctx, specs, goal); err != nil {
			if errors.Is(err, errNoCandidate) {
				return value.NewDict(0), err
			}
			return nil, err
		}
	}
	result, err := t.installTargets(ctx, targets, goal)
	if state == "build-dep" || result == nil {
		return result, err
	}
	// What was asked for by name is marked even if the rest can't be installed.
	return result, cmp.Or(err, t.markManual(ctx, names))
}

func (t *aptTask) installTargets(ctx context.Context, targets []string, goal aptGoal) (*value.Dict, error) {
	if len(targets) == 0 {
		return value.DictOf("changed", false), nil
	}
	run, err := t.aptGet(ctx, aptRun{args: t.installArguments(targets, goal), guarded: true, change: t.installChange(targets, goal.state)})
	if err != nil {
		return nil, err
	}
	if run.Code != 0 {
		return value.NewDict(0), run.failure("'" + strings.Join(run.argv, " ") + "'")
	}
	return t.outcome(run.Output).Set("changed", goal.state != "build-dep" || !t.nothingDone(run.Stdout)), nil
}

func (t *aptTask) installChange(targets []string, state string) (change host.PackageChange) {
	if state != "build-dep" {
		for _, target := range targets {
			change.Names = append(change.Names, parseAptSpec(target).name)
		}
	}
	return change
}

func (t *aptTask) installArguments(targets []string, goal aptGoal) []string {
	args, building := t.Args, goal.state == "build-dep"
	recommends := map[bool]string{true: "yes", false: "no"}[args.Bool("install_recommends")]
	return arguments(
		always("-y"), always(t.dpkgOptions()...),
		when(goal.onlyUpgrade, "--only-upgrade"), when(goal.state == "fixed", "--fix-broken"), when(goal.force, "--force-yes"),
		when(goal.autoremove && !building, "--auto-remove"), when(args.Bool("fail_on_autoremove"), "--no-remove"),
		when(t.Check, "--simulate"), when(building, "build-dep"), when(!building, "install"), always(targets...),
		when(goal.release != "", "-t", goal.release),
		when(args.Given("install_recommends"), "-o", "APT::Install-Recommends="+recommends),
		when(args.Bool("allow_unauthenticated"), "--allow-unauthenticated"), when(args.Bool("allow_downgrade"), "--allow-downgrades"),
		when(args.Bool("allow_change_held_packages"), "--allow-change-held-packages"))
}

// follows reports whether a package that fits spec is upgraded all the same. A wildcard in the version asks for that.
func (g aptGoal) follows(spec aptSpec) bool { return g.state == "latest" || spec.hasWildVersion() }

// missing returns the arguments for apt-get that install what the host lacks of specs, or has in an older version.
func (t *aptTask) missing(ctx context.Context, specs []aptSpec, goal aptGoal) (targets []string, err error) {
	specs = slices.DeleteFunc(slices.Clone(specs), func(spec aptSpec) bool { return t.has(spec) && !goal.follows(spec) })
	names := make([]string, len(specs))
	for i, spec := range specs {
		names[i] = spec.name
	}
	policies, err := aptPolicies(ctx, t.Host, t.Args.String("default_release"), names)
	if err != nil {
		return nil, err
	}
	for _, spec := range specs {
		target, err := t.target(ctx, spec, policies[t.status.key(spec.name)], goal)
		if err != nil {
			return nil, err
		}
		if target != "" {
			targets = append(targets, target)
		}
	}
	return targets, nil
}

// target is the argument that installs spec, or "" if there is nothing to do.
func (t *aptTask) target(ctx context.Context, spec aptSpec, policy *aptPolicy, goal aptGoal) (string, error) {
	if policy == nil || policy.virtual() {
		return t.virtualTarget(ctx, spec, policy != nil, goal)
	}
	current, best := t.status.get(spec.name), spec.best(policy)
	switch {
	case !current.installed() && goal.onlyUpgrade:
		return "", nil
	case t.has(spec) && (best == "" || best == current.version):
		return "", nil
	case !current.installed() && spec.atLeast && policy.candidate != "":
		// Ansible holds only an installed package to the lower bound.
		return spec.name + "=" + policy.candidate, nil
	case best == "":
		return "", fmt.Errorf("%w for %s", errNoCandidate, spec.text)
	}
	return spec.name + "=" + best, nil
}

// virtualTarget handles a name that no package has. It stands for its provider if there is just one, and otherwise
// apt-get decides.
func (t *aptTask) virtualTarget(ctx context.Context, spec aptSpec, known bool, goal aptGoal) (string, error) {
	var providers []string
	var err error
	if known {
		if providers, err = aptProviders(ctx, t.Host, spec.name); err != nil {
			return "", err
		}
	}
	switch {
	case len(providers) == 0:
		return "", module.Failf(nil, "No package matching '%s' is available", spec.name)
	case len(providers) == 1 && t.status.get(providers[0]).installed():
		provider := spec
		provider.name = providers[0]
		targets, err := t.missing(ctx, []aptSpec{provider}, goal)
		return strings.Join(targets, ""), err
	case goal.onlyUpgrade:
		return "", nil
	case spec.version != "":
		return spec.name + "=" + spec.version, nil
	}
	return spec.name, nil
}

// markManual keeps autoremove from taking packages that were asked for by name, but came as a dependency.
func (t *aptTask) markManual(ctx context.Context, names []string) error {
	states, err := readIfPresent(t.Host, "/var/lib/apt/extended_states")
	if err != nil {
		return err
	}
	var automatic []string
	for field := range paragraphs(states) {
		key := t.status.key(field("Package") + ":" + field("Architecture"))
		if field("Auto-Installed") == "1" && slices.ContainsFunc(names, func(name string) bool { return t.status.key(name) == key }) {
			automatic = append(automatic, key)
		}
	}
	for _, name := range automatic {
		if version := t.status.get(name).version; t.status.get(name).installed() {
			host.Preview(t.Host, host.Transaction{Joint: true, Steps: []host.PackageStep{{Verb: host.Keep, Name: name, From: version, To: version}}})
		}
	}
	if len(automatic) == 0 || t.Check {
		return nil
	}
	return t.mark(ctx, "manual", automatic)
}

func (t *aptTask) mark(ctx context.Context, as string, names []string) error {
	run, err := t.aptGet(ctx, aptRun{program: "apt-mark", args: append([]string{as}, names...)})
	if err == nil && run.Code != 0 {
		return run.failure("'" + strings.Join(run.argv, " ") + "'")
	}
	return err
}

func (t *aptTask) remove(ctx context.Context, specs []aptSpec) (*value.Dict, error) {
	var targets, names, quoted []string
	for _, spec := range specs {
		state := t.status.get(spec.name).state
		if t.has(spec) || t.Args.Bool("purge") && state != "" && state != "not-installed" {
			targets, names, quoted = append(targets, spec.text), append(names, spec.name), append(quoted, "'"+spec.text+"'")
		}
	}
	if len(targets) == 0 {
		return value.DictOf("changed", false), nil
	}
	args := t.Args
	run, err := t.aptGet(ctx, aptRun{guarded: true, change: host.PackageChange{Names: names, Remove: true}, args: arguments(
		always("-q", "-y"), always(t.dpkgOptions()...), when(args.Bool("purge"), "--purge"), when(args.Bool("force"), "--force-yes"),
		when(args.Bool("autoremove"), "--auto-remove"), when(t.Check, "--simulate"),
		when(args.Bool("allow_change_held_packages"), "--allow-change-held-packages"), always("remove"), always(targets...))})
	if err != nil {
		return nil, err
	}
	if run.Code != 0 {
		return nil, run.failure("'apt-get remove " + strings.Join(quoted, " ") + "'")
	}
	return t.outcome(run.Output), nil
}
