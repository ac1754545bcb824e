package packages

import (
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
func (t *aptTask) install(ctx context.Context, specs []aptSpec, state string) (*value.Dict, error) {
	var targets, names []string
	var err error
	for _, spec := range specs {
		targets, names = append(targets, spec.text), append(names, spec.name)
	}
	if err := refuseOptions(names); err != nil {
		return nil, err
	}
	if state != "build-dep" {
		if targets, err = t.missing(ctx, specs, state == "latest"); err != nil {
			if errors.Is(err, errNoCandidate) {
				return value.NewDict(0), err
			}
			return nil, err
		}
	}
	result := value.DictOf("changed", false)
	if len(targets) > 0 {
		run, err := t.aptGet(ctx, aptRun{args: t.installArguments(targets, state), guarded: true, change: t.installChange(targets, state)})
		if err != nil {
			return nil, err
		}
		if run.Code != 0 {
			return value.NewDict(0), run.failure("'" + strings.Join(run.argv, " ") + "'")
		}
		result = t.outcome(run.Output).Set("changed", state != "build-dep" || !nothingDone(run.Stdout))
	}
	if state == "build-dep" || t.Check {
		return result, nil
	}
	return result, t.markManual(ctx, names)
}

func (t *aptTask) installChange(targets []string, state string) (change host.PackageChange) {
	if state != "build-dep" {
		for _, target := range targets {
			change.Names = append(change.Names, parseAptSpec(target).name)
		}
	}
	return change
}

func (t *aptTask) installArguments(targets []string, state string) []string {
	args, building := t.Args, state == "build-dep"
	recommends := map[bool]string{true: "yes", false: "no"}[args.Bool("install_recommends")]
	return arguments(
		always("-y"), always(t.dpkgOptions()...),
		when(args.Bool("only_upgrade"), "--only-upgrade"), when(state == "fixed", "--fix-broken"), when(args.Bool("force"), "--force-yes"),
		when(args.Bool("autoremove") && !building, "--auto-remove"), when(args.Bool("fail_on_autoremove"), "--no-remove"),
		when(t.Check, "--simulate"), when(building, "build-dep"), when(!building, "install"), always(targets...),
		when(args.String("default_release") != "", "-t", args.String("default_release")),
		when(args.Given("install_recommends"), "-o", "APT::Install-Recommends="+recommends),
		when(args.Bool("allow_unauthenticated"), "--allow-unauthenticated"), when(args.Bool("allow_downgrade"), "--allow-downgrades"),
		when(args.Bool("allow_change_held_packages"), "--allow-change-held-packages"))
}

// missing returns the arguments for apt-get that install what the host lacks of specs, or has in an older version.
func (t *aptTask) missing(ctx context.Context, specs []aptSpec, latest bool) (targets []string, err error) {
	specs = slices.DeleteFunc(slices.Clone(specs), func(spec aptSpec) bool { return !latest && t.has(spec) })
	names := make([]string, len(specs))
	for i, spec := range specs {
		names[i] = spec.name
	}
	policies, err := aptPolicies(ctx, t.Host, t.Args.String("default_release"), names)
	if err != nil {
		return nil, err
	}
	for _, spec := range specs {
		target, err := t.target(ctx, spec, policies[t.status.key(spec.name)], latest)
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
func (t *aptTask) target(ctx context.Context, spec aptSpec, policy *aptPolicy, latest bool) (string, error) {
	if policy == nil || len(policy.versions) == 0 {
		return t.virtualTarget(ctx, spec, policy != nil, latest)
	}
	current, best := t.status.get(spec.name), spec.best(policy)
	switch {
	case !current.installed() && t.Args.Bool("only_upgrade"):
		return "", nil
	case t.has(spec) && (!latest || best == "" || best == current.version):
		return "", nil
	case best == "":
		return "", fmt.Errorf("%w for %s", errNoCandidate, spec.text)
	}
	return spec.name + "=" + best, nil
}

// virtualTarget handles a name that no package has. It stands for its provider if there is just one, and otherwise
// apt-get decides.
func (t *aptTask) virtualTarget(ctx context.Context, spec aptSpec, known, latest bool) (string, error) {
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
		targets, err := t.missing(ctx, []aptSpec{provider}, latest)
		return strings.Join(targets, ""), err
	case t.Args.Bool("only_upgrade"):
		return "", nil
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
	if len(automatic) == 0 {
		return nil
	}
	run, err := t.aptGet(ctx, aptRun{program: "apt-mark", args: append([]string{"manual"}, automatic...)})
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
