package packages

import (
	"cmp"
	"iter"
	"strings"

	"pault.ag/go/debian/dependency"
	"pault.ag/go/debian/version"

	"goplay/internal/sdk/host"
)

// debPackage is an entry of dpkg's database.
type debPackage struct {
	name, architecture, version, section, provides string
	state                                          string // installed, config-files, half-configured, …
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
		state := field("Status")
		p := debPackage{
			name: field("Package"), architecture: field("Architecture"), version: field("Version"), section: field("Section"),
			provides: field("Provides"), state: state[strings.LastIndexByte(state, ' ')+1:],
		}
		if all = append(all, p); p.name == "dpkg" && p.onDisk() {
			status.native = p.architecture
		}
	}
	for _, p := range all {
		status.packages[status.key(p.name+":"+p.architecture)] = p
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

// satisfies reports whether an installed package is, or provides, what a dependency asks for.
func (s *dpkgStatus) satisfies(wanted dependency.Possibility) bool {
	if p := s.get(wanted.Name); p.installed() && meets(p.version, wanted.Version) {
		return true
	}
	for _, p := range s.packages {
		if !p.installed() || !strings.Contains(p.provides, wanted.Name) {
			continue
		}
		for _, group := range parseRelations(p.provides) {
			given := group.Possibilities[0]
			if given.Name == wanted.Name && (wanted.Version == nil || given.Version != nil && meets(given.Version.Number, wanted.Version)) {
				return true
			}
		}
	}
	return false
}

// parseRelations reads a field such as Depends. dpkg has already refused one that is malformed.
func parseRelations(field string) []dependency.Relation {
	parsed, err := dependency.Parse(field)
	if err != nil {
		return nil
	}
	return parsed.Relations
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
