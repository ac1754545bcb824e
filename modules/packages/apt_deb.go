package packages

import (
	"context"
	"slices"
	"strings"

	"pault.ag/go/debian/dependency"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// installFiles installs .deb files with dpkg, after what they depend on with apt.
func (t *aptTask) installFiles(ctx context.Context) (*value.Dict, error) {
	list := t.Args.String("deb")
	if isURL(list) {
		var err error
		if list, err = downloadFile(ctx, t.Host, list, true); err != nil {
			return nil, err
		}
	}
	var files, names []string
	var needed []aptSpec
	for file := range strings.SplitSeq(list, ",") {
		name, dependencies, err := t.inspectFile(ctx, pypath.Abs(file))
		if err != nil {
			return nil, err
		}
		if name != "" {
			files, names, needed = append(files, pypath.Abs(file)), append(names, name), append(needed, dependencies...)
		}
	}
	if len(files) == 0 {
		return value.DictOf("changed", false, "stdout", "", "stderr", "", "diff", ""), nil
	}
	prepared, err := t.install(ctx, needed, "present")
	if err != nil {
		return prepared, err
	}
	var options []string
	for name := range strings.FieldsFuncSeq(t.Args.String("dpkg_options"), func(r rune) bool { return r == ',' }) {
		options = append(options, "--"+name)
	}
	run, err := t.aptGet(ctx, aptRun{program: "dpkg", guarded: true, change: host.PackageChange{Names: names}, args: arguments(
		always(options...), when(t.Check, "--simulate"), when(t.Args.Bool("force"), "--force-all"), always("-i"), always(files...))})
	if err != nil {
		return nil, err
	}
	stdout, stderr := prepared.Text("stdout")+run.Stdout, prepared.Text("stderr")+run.Stderr
	if run.Code != 0 {
		return value.DictOf("stdout", stdout, "stderr", stderr), module.Failf(nil, "%s failed", strings.Join(run.argv, " "))
	}
	diff := value.DictOf("prepared", aptSummary(run.Stdout))
	if before := prepared.Dict("diff"); before.Has("prepared") {
		diff.Set("prepared", before.Text("prepared")+"\n\n"+run.Stdout)
	}
	return value.DictOf("changed", true, "stdout", stdout, "stderr", stderr, "diff", diff), nil
}

// inspectFile returns the package in a .deb file and the packages to install before it, or "" if it is installed.
func (t *aptTask) inspectFile(ctx context.Context, file string) (name string, needed []aptSpec, err error) {
	control, err := ask(ctx, t.Host, "dpkg-deb", "--field", file)
	if err != nil {
		return "", nil, err
	}
	if control.Code != 0 {
		return "", nil, module.Failf(nil, "Unable to install package: %s", strings.TrimSpace(control.Stderr))
	}
	for field := range paragraphs(strings.ReplaceAll(control.Stdout, "\n ", " ")) {
		name = t.status.key(field("Package") + ":" + field("Architecture"))
		if current := t.status.get(name); current.installed() {
			switch order := compareDebVersions(field("Version"), current.version); {
			case order == 0:
				return "", nil, nil
			case order < 0 && !t.Args.Bool("force") && !t.Args.Bool("allow_downgrade"):
				return "", nil, module.Failf(nil, "A later version is already installed")
			}
		}
		groups := slices.Concat(parseRelations(field("Pre-Depends")), parseRelations(field("Depends")))
		required := len(groups)
		if t.Args.Bool("install_recommends") {
			groups = append(groups, parseRelations(field("Recommends"))...)
		}
		for i, group := range groups {
			choice, found, err := t.resolve(ctx, group.Possibilities)
			switch {
			case err != nil:
				return "", nil, err
			case !found && i < required && !t.Args.Bool("force"):
				return "", nil, module.Failf(nil, "Dependency is not satisfiable: %s\n", strings.ReplaceAll(group.String(), " | ", "|"))
			case choice != "":
				needed = append(needed, parseAptSpec(choice))
			}
		}
	}
	return name, needed, nil
}

// resolve picks the first alternative of a dependency that apt can install, or "" if one is installed already.
func (t *aptTask) resolve(ctx context.Context, alternatives []dependency.Possibility) (choice string, found bool, err error) {
	if slices.ContainsFunc(alternatives, t.status.satisfies) {
		return "", true, nil
	}
	for _, wanted := range alternatives {
		policies, err := aptPolicies(ctx, t.Host, t.Args.String("default_release"), []string{wanted.Name})
		if err != nil {
			return "", false, err
		}
		switch policy := policies[wanted.Name]; {
		case policy == nil:
		case len(policy.versions) == 0:
			if providers, err := aptProviders(ctx, t.Host, wanted.Name); err != nil || len(providers) == 1 {
				return strings.Join(providers, ""), true, err
			}
		case meets(policy.candidate, wanted.Version):
			return wanted.Name + "=" + policy.candidate, true, nil
		}
	}
	return "", false, nil
}
