package packages

import (
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// pacmanTarget is a package, and how to ask pacman for it.
type pacmanTarget struct {
	name, source string
	file         bool
}

// inventory maps the first word of each line that pacman prints to the second words.
func (t *pacmanTask) inventory(ctx context.Context, args ...string) (map[string][]string, error) {
	listed, err := t.query(ctx, args...)
	entries := map[string][]string{}
	for _, line := range listed {
		if words := strings.Fields(line); len(words) >= 2 {
			entries[words[0]] = append(entries[words[0]], words[1])
		}
	}
	return entries, err
}

// targets turns the task's names into packages. A name may be a group's, a file's, or one that a package provides.
func (t *pacmanTask) targets(ctx context.Context, installed map[string][]string, mustExist bool) (targets []pacmanTarget, err error) {
	groups, err := t.inventory(ctx, "--sync", "--groups", "--groups")
	if err != nil {
		return nil, err
	}
	for _, source := range t.Args.Strings("name") {
		for _, member := range groups[source] {
			targets = append(targets, pacmanTarget{name: member, source: member})
		}
		if source == "" || groups[source] != nil {
			continue
		}
		target, err := t.identify(ctx, source, installed)
		switch {
		case err != nil:
			return nil, err
		case target.name != "":
			targets = append(targets, target)
		case mustExist:
			return nil, module.Failf(value.DictOf("rc", 1), "Failed to list package %s", source)
		}
	}
	return targets, nil
}

func (t *pacmanTask) identify(ctx context.Context, source string, installed map[string][]string) (pacmanTarget, error) {
	if installed[source] != nil {
		return pacmanTarget{name: source, source: source}, nil
	}
	for _, operation := range []string{"--sync", "--upgrade"} {
		names, err := t.query(ctx, operation, "--nodeps", "--nodeps", "--print-format", "%n", source)
		// Progress notes and errors have spaces, which a package's name can't.
		if names = slices.DeleteFunc(names, func(line string) bool { return strings.Contains(line, " ") }); err != nil || len(names) > 0 {
			return pacmanTarget{name: strings.Join(names[max(len(names)-1, 0):], ""), source: source, file: operation == "--upgrade"}, err
		}
	}
	return pacmanTarget{}, nil
}

func (t *pacmanTask) install(ctx context.Context, latest bool) error {
	installed, err := t.inventory(ctx, "--query")
	if err != nil {
		return err
	}
	targets, err := t.targets(ctx, installed, true)
	if err != nil {
		return err
	}
	upgrades, err := t.upgradable(ctx)
	if err != nil {
		return err
	}
	sources := map[string][]string{} // by pacman's operation
	for _, target := range targets {
		_, outdated := upgrades[target.name]
		if operation := map[bool]string{true: "--upgrade", false: "--sync"}[target.file]; installed[target.name] == nil || latest && (outdated || target.file) {
			sources[operation] = append(sources[operation], target.source)
		}
	}
	explicit, err := t.inventory(ctx, "--query", "--explicit")
	if err != nil {
		return err
	}
	var names, before, after []string
	for _, operation := range []string{"--sync", "--upgrade"} {
		added, err := t.add(ctx, operation, sources[operation])
		if err != nil {
			return err
		}
		for name, version := range added {
			reason, from := "", ""
			if old := installed[name]; old != nil {
				from = old[0]
				reason = map[bool]string{true: "-dependency", false: "-explicit"}[explicit[name] == nil]
				before = append(before, name+"-"+old[0]+reason)
			}
			names, after = append(names, name), append(after, name+"-"+version+reason)
			t.previewStep(installStep(name, from, version, false))
		}
	}
	marked, err := t.recordReason(ctx, targets, installed)
	if names = slices.Compact(slices.Sorted(slices.Values(append(names, marked...)))); len(names) == 0 {
		t.messages = append(t.messages, "package(s) already installed")
		t.result.Set("packages", value.NewList())
	} else {
		t.report("Installed N package(s)", "Would have installed N packages", names, before, after)
	}
	return err
}

// add installs sources, and returns the version of each package that came with them.
func (t *pacmanTask) add(ctx context.Context, operation string, sources []string) (map[string]string, error) {
	if len(sources) == 0 {
		return nil, nil
	}
	args := append([]string{"--noconfirm", "--noprogressbar", "--needed", operation}, sources...)
	added, err := t.preview(ctx, "Failed to list package(s) to install", args)
	if err != nil || len(added) == 0 {
		return nil, err
	}
	return added, t.run(ctx, host.PackageChange{Names: sources}, "Failed to install package(s)", "extra_args", args...)
}

// preview returns the version of each package that a transaction would touch.
func (t *pacmanTask) preview(ctx context.Context, problem string, args []string) (map[string]string, error) {
	command, err := t.command("extra_args", append(slices.Clone(args), "--print-format", "%n %v")...)
	if err != nil {
		return nil, err
	}
	output, err := t.Host.Query(ctx, tracelessPacman(command))
	if err == nil && output.Code != 0 {
		err = module.Failf(value.DictOf("cmd", command.Argv, "stdout", output.Stdout, "stderr", output.Stderr), "%s", problem)
	}
	versions := map[string]string{}
	for _, line := range lines(output.Stdout) {
		if words := strings.Fields(line); len(words) == 2 && !strings.HasSuffix(line, "...") {
			versions[words[0]] = words[1]
		}
	}
	return versions, err
}

// recordReason applies `reason`, and returns the packages that it applied to.
func (t *pacmanTask) recordReason(ctx context.Context, targets []pacmanTarget, installed map[string][]string) (names []string, err error) {
	reason := t.Args.String("reason")
	if reason == "" {
		return nil, nil
	}
	selector, setter := "--explicit", "--asexplicit"
	if reason == "dependency" {
		selector, setter = "--deps", "--asdeps"
	}
	right, err := t.inventory(ctx, "--query", selector)
	for _, target := range targets {
		if right[target.name] == nil && (installed[target.name] == nil || t.Args.String("reason_for") == "all") {
			names = append(names, target.name)
		}
	}
	if err != nil || len(names) == 0 {
		return nil, err
	}
	return names, t.run(ctx, host.PackageChange{}, "Failed to install package(s)", "", append([]string{"--noconfirm", "--database", setter}, names...)...)
}

func (t *pacmanTask) remove(ctx context.Context) error {
	installed, err := t.inventory(ctx, "--query")
	if err != nil {
		return err
	}
	targets, err := t.targets(ctx, installed, false)
	var names []string
	for _, target := range targets {
		if installed[target.name] != nil {
			names = append(names, target.name)
		}
	}
	if err != nil || len(names) == 0 {
		t.messages = append(t.messages, "package(s) already absent")
		t.result.Set("packages", value.NewList())
		return err
	}
	args := arguments(always("--remove", "--noconfirm", "--noprogressbar"), when(t.Args.Bool("force"), "--nodeps", "--nodeps"), always(names...))
	versions, err := t.preview(ctx, "failed to list package(s) to remove", args)
	if err != nil {
		return err
	}
	var removed []string
	for name, version := range versions {
		removed = append(removed, name+"-"+version)
		t.previewStep(host.PackageStep{Verb: host.Remove, Name: name, From: version})
	}
	args = arguments(always(args...), when(t.Args.Bool("remove_nosave"), "--nosave"))
	if err := t.run(ctx, host.PackageChange{Names: names, Remove: true}, "failed to remove package(s)", "extra_args", args...); err != nil {
		return err
	}
	t.report("Removed N package(s)", "Would have removed N packages", removed, removed, nil)
	return nil
}
