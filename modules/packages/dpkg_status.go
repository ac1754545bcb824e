package packages

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"pault.ag/go/debian/dependency"
	"pault.ag/go/debian/version"

	"goplay/internal/sdk/host"
)

// debPackage is an entry of dpkg's database.
type debPackage struct {
	name, architecture, version, section string
	depends, conflicts, provides         string
	state                                string // installed, config-files, half-configured, …
}

func newDebPackage(field func(string) string) debPackage {
	state := field("Status")
	return debPackage{
		name: field("Package"), architecture: field("Architecture"), version: field("Version"), section: field("Section"),
		depends:   strings.Trim(field("Pre-Depends")+","+field("Depends"), ","),
		conflicts: field("Conflicts"), provides: field("Provides"),
		state: state[strings.LastIndexByte(state, ' ')+1:],
	}
}

func (p debPackage) providesName(name string) bool {
	return strings.Contains(p.provides, name) && slices.Contains(possibilityNames(parsePossibilities(p.provides)), name)
}

func (p debPackage) installed() bool { return p.state == "installed" }

// onDisk is true of a package that is only unpacked or half configured, too.
func (p debPackage) onDisk() bool {
	return p.state != "" && p.state != "not-installed" && p.state != "config-files"
}

// dpkgStatus is dpkg's database. Reading it directly makes a task with nothing to do start no program at all.
type dpkgStatus struct {
	native   string
	packages map[string]debPackage // by key
}

func readDpkgStatus(h host.Host) (*dpkgStatus, error) {
	text, err := readIfPresent(h, "/var/lib/dpkg/status")
	status := &dpkgStatus{packages: map[string]debPackage{}}
	var all []debPackage
	for field := range paragraphs(text) {
		p := newDebPackage(field)
		all = append(all, p)
		if p.name == "dpkg" && p.onDisk() {
			status.native = p.architecture
		}
	}
	for _, p := range all {
		status.packages[status.keyOf(p)] = p
	}
	return status, err
}

// key is a package's name as apt writes it: with its architecture only if that is foreign.
func (s *dpkgStatus) key(name string) string {
	if bare, arch, _ := strings.Cut(name, ":"); arch == s.native || arch == "all" || arch == "any" || arch == "" {
		return bare
	}
	return name
}

func (s *dpkgStatus) get(name string) debPackage { return s.packages[s.key(name)] }

func (s *dpkgStatus) keyOf(p debPackage) string { return s.key(p.name + ":" + p.architecture) }

// onDisk lists the packages that are at least unpacked, by name.
func (s *dpkgStatus) onDisk() (packages []debPackage) {
	for _, key := range slices.Sorted(maps.Keys(s.packages)) {
		if p := s.packages[key]; p.onDisk() {
			packages = append(packages, p)
		}
	}
	return packages
}

// parseRelations reads a field such as Depends. dpkg has already refused one that is malformed.
func parseRelations(field string) []dependency.Relation {
	parsed, err := dependency.Parse(field)
	if err != nil {
		return nil
	}
	return parsed.Relations
}

// parsePossibilities lists all that a field names, alternatives included.
func parsePossibilities(field string) (all []dependency.Possibility) {
	for _, group := range parseRelations(field) {
		all = append(all, group.Possibilities...)
	}
	return all
}

func possibilityNames(possibilities []dependency.Possibility) []string {
	names := make([]string, len(possibilities))
	for i, possibility := range possibilities {
		names[i] = possibility.Name
	}
	return names
}

func meets(have string, relation *dependency.VersionRelation) bool {
	if relation == nil {
		return true
	}
	parsed, err := version.Parse(have)
	return err == nil && relation.SatisfiedBy(parsed)
}

func compareDebVersions(a, b string) int {
	first, errA := version.Parse(a)
	second, errB := version.Parse(b)
	if errA != nil || errB != nil {
		return cmp.Compare(a, b)
	}
	return version.Compare(first, second)
}

// paragraphs yields each paragraph of a control file, as a function that gives the first line of a field.
func paragraphs(text string) iter.Seq[func(name string) string] {
	return func(yield func(func(string) string) bool) {
		for paragraph := range strings.SplitSeq(text, "\n\n") {
			field := func(name string) string {
				rest, found := strings.CutPrefix(paragraph, name+":")
				if !found {
					_, rest, _ = strings.Cut(paragraph, "\n"+name+":")
				}
				line, _, _ := strings.Cut(rest, "\n")
				return strings.TrimSpace(line)
			}
			if strings.TrimSpace(paragraph) != "" && !yield(field) {
				return
			}
		}
	}
}
