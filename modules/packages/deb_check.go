package packages

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pault.ag/go/debian/dependency"

	"goplay/internal/sdk/host"
)

// debFile is what the control file of a .deb says.
type debFile struct {
	file, name, version, architecture string
	// key is the name as apt writes it.
	key                           string
	depends, recommends           []dependency.Relation
	conflicts, replaces, provides []dependency.Possibility
}

func newDebFile(file string, field func(string) string, status *dpkgStatus) *debFile {
	return &debFile{
		file: file, name: field("Package"), version: field("Version"), architecture: field("Architecture"),
		key:        status.key(field("Package") + ":" + field("Architecture")),
		depends:    slices.Concat(parseRelations(field("Depends")), parseRelations(field("Pre-Depends"))),
		recommends: parseRelations(field("Recommends")),
		conflicts:  parsePossibilities(field("Conflicts")),
		replaces:   parsePossibilities(field("Replaces")),
		provides:   parsePossibilities(field("Provides")),
	}
}

func (d *debFile) foreign() bool { return d.key != d.name }

// debObjection is a reason not to install a file, which `force` overrules. Its wording is Ansible's, for playbooks match on it.
type debObjection string

func (o debObjection) Error() string { return string(o) }

const errDowngrade debObjection = "A later version is already installed"

func objectf(format string, args ...any) error { return debObjection(fmt.Sprintf(format, args...)) }

// debCheck finds out whether a file fits the host. dpkg alone would unpack it first, and never looks at its dependants.
type debCheck struct {
	host    host.Host
	status  *dpkgStatus
	release string
	deb     *debFile
	// needed lists the packages that were chosen for its dependencies, up to the first objection.
	needed []string
}

func (c *debCheck) run(ctx context.Context) error {
	if err := c.checkArchitecture(ctx); err != nil {
		return err
	}
	if current := c.status.get(c.deb.key); current.onDisk() && compareDebVersions(c.deb.version, current.version) < 0 {
		return errDowngrade
	}
	installed := c.status.onDisk()
	if err := c.checkConflicts(ctx, installed); err != nil {
		return err
	}
	for _, p := range installed {
		if err := c.checkBreaks(p); err != nil {
			return err
		}
	}
	if err := c.chooseDependencies(ctx); err != nil {
		return err
	}
	arriving, err := c.simulateDependencies(ctx)
	if err != nil {
		return err
	}
	return c.checkConflicts(ctx, arriving)
}

func (c *debCheck) checkArchitecture(ctx context.Context) error {
	if !c.deb.foreign() {
		return nil
	}
	known, err := read(ctx, c.host, "dpkg", "--print-foreign-architectures")
	if err == nil && !slices.Contains(lines(known), c.deb.architecture) {
		return objectf("Wrong architecture '%s' -- Run dpkg --add-architecture to add it and update afterwards", c.deb.architecture)
	}
	return err
}

// checkConflicts objects to the packages that the file conflicts with and doesn't replace.
func (c *debCheck) checkConflicts(ctx context.Context, packages []debPackage) error {
	var objections strings.Builder
	for _, conflict := range c.deb.conflicts {
		for _, p := range packages {
			meant, err := c.conflictMeans(ctx, conflict, p)
			if err != nil {
				return err
			}
			if meant && meets(p.version, conflict.Version) && !c.replaces(p) {
				fmt.Fprintf(&objections, "Conflicts with the installed package '%s'", c.status.keyOf(p))
			}
		}
	}
	if objections.Len() > 0 {
		return debObjection(objections.String())
	}
	return nil
}

// conflictMeans reports whether a conflict names p, or a virtual package that p provides.
func (c *debCheck) conflictMeans(ctx context.Context, conflict dependency.Possibility, p debPackage) (bool, error) {
	if p.name == conflict.Name {
		return c.status.keyOf(p) == p.name || p.architecture == c.deb.architecture, nil
	}
	if !p.providesName(conflict.Name) || c.status.keyOf(p) == c.deb.key {
		return false, nil
	}
	policy, err := c.policy(ctx, conflict.Name)
	return policy.virtual(), err
}

func (c *debCheck) replaces(p debPackage) bool {
	return slices.ContainsFunc(c.deb.replaces, func(replaced dependency.Possibility) bool {
		return replaced.Name == p.name && meets(p.version, replaced.Version)
	})
}

// checkBreaks objects if an installed package needs another version of the file's package, or conflicts with it.
func (c *debCheck) checkBreaks(p debPackage) error {
	deb, name := c.deb, c.status.keyOf(p)
	if strings.Contains(p.depends, deb.name) {
		for _, wanted := range parsePossibilities(p.depends) {
			if wanted.Name == deb.key && wanted.Arch == nil && !meets(deb.version, wanted.Version) {
				return objectf("Breaks existing package '%s' dependency %s (%s)", name, wanted.Name, describeBound(wanted.Version))
			}
		}
	}
	for _, conflict := range parsePossibilities(p.conflicts) {
		if conflict.Name == deb.key && deb.architecture == c.status.native && meets(deb.version, conflict.Version) {
			return objectf("Breaks existing package '%s' conflict: %s (%s)", name, conflict.Name, describeBound(conflict.Version))
		}
		if provided := possibilityNames(deb.provides); slices.Contains(provided, conflict.Name) && name != deb.key {
			return objectf("Breaks existing package '%s' that conflict: '%s'. But the '%s' provides it via: '%s'",
				name, conflict.Name, deb.file, strings.Join(provided, ","))
		}
	}
	return nil
}

// describeBound writes < and > for dpkg's << and >>.
func describeBound(bound *dependency.VersionRelation) string {
	if bound == nil {
		return " "
	}
	return strings.NewReplacer("<<", "<", ">>", ">").Replace(bound.Operator) + " " + bound.Number
}

func (c *debCheck) chooseDependencies(ctx context.Context) error {
	for _, group := range c.deb.depends {
		choice, possible, err := c.choose(ctx, group.Possibilities)
		switch {
		case err != nil:
			return err
		case !possible:
			return objectf("Dependency is not satisfiable: %s\n", describeAlternatives(group.Possibilities))
		case choice != "":
			c.needed = append(c.needed, choice)
		}
	}
	return nil
}

func describeAlternatives(alternatives []dependency.Possibility) string {
	texts := possibilityNames(alternatives)
	if alternatives[len(alternatives)-1].Version != nil {
		for i, alternative := range alternatives {
			texts[i] += " (" + describeBound(alternative.Version) + ")"
		}
	}
	return strings.Join(texts, "|")
}

// recommended lists the packages to install for those recommendations that can be met.
func (c *debCheck) recommended(ctx context.Context) (names []string, err error) {
	for _, group := range c.deb.recommends {
		choice, _, err := c.choose(ctx, group.Possibilities)
		if err != nil {
			return nil, err
		}
		if choice != "" {
			names = append(names, choice)
		}
	}
	return names, nil
}

// choose picks the first alternative that apt can install, or "" if one is installed already.
func (c *debCheck) choose(ctx context.Context, alternatives []dependency.Possibility) (choice string, possible bool, err error) {
	names := make([]string, len(alternatives))
	for i, wanted := range alternatives {
		if names[i], err = c.qualified(ctx, wanted); err != nil {
			return "", false, err
		}
		if satisfied, err := c.satisfied(ctx, names[i], wanted); satisfied || err != nil {
			return "", true, err
		}
	}
	for i, wanted := range alternatives {
		name, candidate, err := c.candidate(ctx, names[i])
		if err != nil {
			return "", false, err
		}
		if candidate != "" && meets(candidate, wanted.Version) {
			return name, true, nil
		}
	}
	return "", false, nil
}

// qualified names the package that a dependency means: a foreign file needs its libraries in its own architecture.
func (c *debCheck) qualified(ctx context.Context, wanted dependency.Possibility) (string, error) {
	if wanted.Arch != nil {
		return c.status.key(wanted.Name + ":" + wanted.Arch.String()), nil
	}
	if !c.deb.foreign() {
		return wanted.Name, nil
	}
	own := wanted.Name + ":" + c.deb.architecture
	output, err := askApt(ctx, c.host, "apt-cache", "show", "--no-all-versions", "--", own, wanted.Name)
	shared := true // so is a virtual package, which has no record
	for field := range paragraphs(output.Stdout) {
		if field("Architecture") == c.deb.architecture {
			shared = field("Multi-Arch") == "foreign"
			break
		}
		shared = field("Architecture") == "all"
	}
	if shared {
		return wanted.Name, err
	}
	return own, err
}

func (c *debCheck) satisfied(ctx context.Context, name string, wanted dependency.Possibility) (bool, error) {
	if p := c.status.get(name); p.onDisk() && meets(p.version, wanted.Version) {
		return true, nil
	}
	if !slices.ContainsFunc(c.status.onDisk(), func(p debPackage) bool { return p.providesName(name) }) {
		return false, nil
	}
	if wanted.Version == nil {
		return true, nil
	}
	// A provider's version is left for dpkg to judge, unless there is a real package to install instead.
	policy, err := c.policy(ctx, name)
	return policy.virtual(), err
}

// candidate returns the package and version that apt would install. A virtual package stands for its only provider.
func (c *debCheck) candidate(ctx context.Context, name string) (realName, version string, err error) {
	policy, err := c.policy(ctx, name)
	if err == nil && policy.virtual() {
		var providers []string
		if providers, err = aptProviders(ctx, c.host, name); err != nil || len(providers) != 1 {
			return "", "", err
		}
		name = providers[0]
		policy, err = c.policy(ctx, name)
	}
	if policy == nil {
		return "", "", err
	}
	return name, policy.candidate, err
}

func (c *debCheck) policy(ctx context.Context, name string) (*aptPolicy, error) {
	policies, err := aptPolicies(ctx, c.host, c.release, []string{name})
	return policies[name], err
}

// simulateDependencies returns the new packages that the needed ones would bring. It objects on a host whose
// dependencies are broken already, too.
func (c *debCheck) simulateDependencies(ctx context.Context) (arriving []debPackage, err error) {
	output, err := askApt(ctx, c.host, "apt-get", arguments(always("--simulate", "install", "--"), always(c.needed...))...)
	switch {
	case err != nil:
		return nil, err
	case output.Code != 0 && len(c.needed) > 0:
		return nil, nil // installing them will fail too, with apt's reason
	case output.Code != 0:
		return nil, objectf("Failed to satisfy all dependencies (broken cache)")
	}
	var wanted []string
	for _, line := range lines(output.Stdout) {
		// An upgrade has its old version, in brackets, before the new one.
		if words := strings.Fields(line); len(words) > 2 && words[0] == "Inst" && strings.HasPrefix(words[2], "(") {
			wanted = append(wanted, words[1]+"="+words[2][1:])
		}
	}
	if len(wanted) == 0 || len(c.deb.conflicts) == 0 {
		return nil, nil
	}
	records, err := readApt(ctx, c.host, "apt-cache", arguments(always("show", "--"), always(wanted...))...)
	for field := range paragraphs(records) {
		if p := newDebPackage(field); !slices.Contains(arriving, p) {
			arriving = append(arriving, p)
		}
	}
	return arriving, err
}
