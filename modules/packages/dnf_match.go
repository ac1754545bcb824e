package packages

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// rpmMatches are the packages that one spec stands for.
type rpmMatches struct {
	installed, available []rpmPackage
	// byName is false if they only provide what the spec names.
	byName bool
}

// standing is how the host compares with one spec. Both may hold, as when a kernel is installed in two versions.
type standing struct {
	// met says that the host has what the spec asks for.
	met bool
	// surpassed says that the host has a newer version than the spec would bring.
	surpassed bool
}

func isPattern(spec string) bool { return strings.ContainsAny(spec, "*?[") }

func (t *dnfTask) installedByName(spec string) []rpmPackage {
	answers := rpmPackage.answersTo
	if t.generation == yum3 {
		answers = rpmPackage.answersToYum
	}
	return slices.DeleteFunc(slices.Clone(t.installed), func(p rpmPackage) bool { return !answers(p, spec) })
}

// standingOf judges a spec that is neither a group nor an RPM file.
func (t *dnfTask) standingOf(ctx context.Context, spec string) (standing, error) {
	if t.generation == yum3 {
		return t.yumStanding(ctx, spec)
	}
	if t.generation == dnf4 && t.Dialect.DnfMatchesNamesOnly {
		return t.literalStanding(ctx, spec)
	}
	if t.generation == dnf5 && t.Dialect.Dnf5IgnoresCapabilities && !strings.HasPrefix(spec, "/") && !isPattern(spec) {
		return t.nameStanding(ctx, spec)
	}
	if met, err := t.surelyMet(ctx, spec); met || err != nil {
		return standing{met: met}, err
	}
	matches, err := t.match(ctx, spec)
	return standing{met: t.meets(spec, matches), surpassed: t.surpasses(spec, matches)}, err
}

// nameStanding leaves a range or a capability to dnf5, which may upgrade what provides it.
func (t *dnfTask) nameStanding(ctx context.Context, spec string) (standing, error) {
	if len(t.installedByName(spec)) > 0 {
		return standing{met: true}, nil
	}
	matches, err := t.match(ctx, spec)
	return standing{surpassed: t.surpasses(spec, matches)}, err
}

// surelyMet answers the common cases from rpm's database, so that a task with nothing to do never starts dnf.
func (t *dnfTask) surelyMet(ctx context.Context, spec string) (bool, error) {
	words := strings.Fields(spec)
	switch {
	case isPattern(spec):
		return false, nil
	case len(words) == 3:
		// Each package provides its own name at its own version.
		name, operator, version := cutComparison(spec)
		if !strings.Contains(version, ":") {
			version = "0:" + version
		}
		return slices.ContainsFunc(t.installed, func(p rpmPackage) bool { return p.name == name && holds(p.compareTo(version), operator) }), nil
	case strings.ContainsAny(spec, "/("):
		// No package has such a name, so a repository can't give the spec another meaning.
		providers, err := rpmProviders(ctx, t.Host, t.root, spec)
		return len(providers) > 0, err
	}
	return len(t.installedByName(spec)) > 0, nil
}

// match asks dnf what a spec stands for. A package of that name, even one that isn't installed, hides those that only
// provide it: `curl` doesn't mean curl-minimal while a repository has curl.
func (t *dnfTask) match(ctx context.Context, spec string) (rpmMatches, error) {
	if t.named == nil {
		// One run serves all of the task's specs, since each loads the repositories.
		specs := slices.DeleteFunc(commaSeparated(t.Args.Strings("name")), func(s string) bool { return isGroup(s) || isRPMFile(s) })
		named, err := t.repoquery(ctx, specs...)
		if err != nil {
			return rpmMatches{}, err
		}
		t.named = &named
	}
	differs := func(p rpmPackage) bool { return !p.answersTo(spec) }
	matches := rpmMatches{
		installed: slices.DeleteFunc(slices.Clone(t.named.installed), differs),
		available: slices.DeleteFunc(slices.Clone(t.named.available), differs),
		byName:    true,
	}
	if len(matches.installed)+len(matches.available) > 0 {
		return matches, nil
	}
	return t.repoquery(ctx, "--whatprovides="+spec)
}

func (t *dnfTask) repoquery(ctx context.Context, selectors ...string) (matches rpmMatches, err error) {
	options := []string{"--quiet", "--assumeyes", "repoquery", "--installed", "--available", "--queryformat", repoqueryFormat}
	rows, err := t.query(ctx, append(options, selectors...)...)
	for repository, p := range repoqueryRows(rows) {
		if repository == installedRepository {
			matches.installed = append(matches.installed, p)
		} else {
			matches.available = append(matches.available, p)
		}
	}
	return matches, err
}

// meets is true of a pattern only if no package that matches it is missing.
func (t *dnfTask) meets(spec string, matches rpmMatches) bool {
	if !isPattern(spec) || t.Dialect.DnfResolvesPatterns {
		return len(matches.installed) > 0
	}
	return !slices.ContainsFunc(matches.available, func(wanted rpmPackage) bool {
		return !slices.ContainsFunc(matches.installed, func(p rpmPackage) bool { return p.name == wanted.name })
	})
}

// surpasses reports whether installing the spec would be a downgrade.
func (t *dnfTask) surpasses(spec string, matches rpmMatches) bool {
	if len(matches.available) == 0 {
		return false
	}
	best := slices.MaxFunc(matches.available, orderRPMs)
	namesVersion := matches.byName && spec != best.name && spec != best.name+"."+best.architecture
	if !namesVersion && (t.Dialect.DnfResolvesPatterns || t.generation == dnf5) {
		return false
	}
	if !t.Dialect.DnfComparesPerArchitecture {
		return t.hasNewerThan(best)
	}
	// Of a pattern's packages, the first is taken to speak for all.
	first := slices.MinFunc(matches.available, orderRPMs)
	return slices.ContainsFunc(t.installed, func(p rpmPackage) bool {
		rivals := slices.DeleteFunc(slices.Clone(matches.available), func(other rpmPackage) bool { return other.architecture != p.architecture })
		return p.name == first.name && len(rivals) > 0 && p.compare(slices.MaxFunc(rivals, orderRPMs)) > 0
	})
}

// hasNewerThan reports whether the host has a later version of the package.
func (t *dnfTask) hasNewerThan(wanted rpmPackage) bool {
	return slices.ContainsFunc(t.installed, func(p rpmPackage) bool {
		switch {
		case p.name != wanted.name:
			return false
		case t.Dialect.DnfComparesPerArchitecture:
			return p.architecture == wanted.architecture && p.compare(wanted) > 0
		case t.generation == dnf4 && !t.Dialect.DnfMatchesNamesOnly:
			return orderRPMs(p, wanted) > 0
		}
		return p.compare(wanted) > 0
	})
}

// orderRPMs is dnf's order: by name, then version, then architecture.
func orderRPMs(a, b rpmPackage) int {
	return cmp.Or(strings.Compare(a.name, b.name), a.compare(b), strings.Compare(a.architecture, b.architecture))
}

// literalStanding is for the releases that recognise only a name or a file, and leave every other spec to dnf.
func (t *dnfTask) literalStanding(ctx context.Context, spec string) (standing, error) {
	if strings.HasPrefix(spec, "/") {
		providers, err := rpmProviders(ctx, t.Host, t.root, spec)
		return standing{met: len(providers) > 0}, err
	}
	met := !isPattern(spec) && len(t.installedByName(spec)) > 0
	return standing{met: met, surpassed: !met && t.pastNamedVersion(spec)}, nil
}

// pastNamedVersion reports whether spec names a version of a package, such as foo-1.0, that the host is already past.
func (t *dnfTask) pastNamedVersion(spec string) bool {
	return slices.ContainsFunc(t.installed, func(p rpmPackage) bool {
		version, found := strings.CutPrefix(strings.TrimSuffix(spec, "."+p.architecture), p.name+"-")
		isVersion := found && version != "" && '0' <= version[0] && version[0] <= '9'
		return isVersion && p.compareTo(strings.TrimRight(version, "*.")) > 0
	})
}

// yumStanding goes by rpm's database alone, since yum has no repoquery of its own.
func (t *dnfTask) yumStanding(ctx context.Context, spec string) (standing, error) {
	found, err := t.yumInstalled(ctx, spec)
	if len(found) > 0 || installsSideBySide(spec) {
		return standing{met: len(found) > 0}, err
	}
	name, operator, version := cutComparison(spec)
	aboveRange := operator != "" && !strings.Contains(operator, ">") &&
		slices.ContainsFunc(t.installed, func(p rpmPackage) bool { return p.name == name && p.compareTo(version) >= 0 })
	return standing{surpassed: aboveRange || t.pastNamedVersion(spec)}, err
}

func (t *dnfTask) yumInstalled(ctx context.Context, spec string) ([]rpmPackage, error) {
	name, operator, version := cutComparison(spec)
	found := t.installedByName(name)
	switch {
	case operator != "":
		return slices.DeleteFunc(found, func(p rpmPackage) bool { return !holds(p.compareTo(version), operator) }), nil
	case len(found) > 0:
		return found, nil
	}
	return rpmProviders(ctx, t.Host, t.root, spec)
}

// installsSideBySide is true of kernels, of which an older version is no downgrade to yum.
func installsSideBySide(spec string) bool {
	return strings.HasPrefix(spec, "kernel") && !strings.HasPrefix(spec, "kernel-tools") && !strings.HasPrefix(spec, "kernel-headers")
}

// installedMatches returns the installed packages that a spec stands for, but for those that are excluded.
func (t *dnfTask) installedMatches(ctx context.Context, spec string) ([]rpmPackage, error) {
	if t.generation == yum3 {
		return t.yumInstalled(ctx, spec)
	}
	name, _, _ := cutComparison(spec)
	if !isPattern(spec) && !strings.HasPrefix(spec, "(") && len(t.installedByName(name)) == 0 {
		// dnf5 looks only at what is installed, so a repository's package of that name hides no provider.
		if providers, err := rpmProviders(ctx, t.Host, t.root, name); len(providers) == 0 || t.generation == dnf5 && name == spec {
			return providers, err
		}
	}
	matches, err := t.match(ctx, spec)
	return matches.installed, err
}
