package packages

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	rpmversion "github.com/knqyf263/go-rpm-version"

	"goplay/internal/py/fnmatch"
	"goplay/internal/sdk/host"
)

const rpmQueryFormat = `%{NAME} %{EPOCH} %{VERSION} %{RELEASE} %{ARCH}\n`

type rpmPackage struct {
	name, version, release, architecture string
	epoch                                int
	hasEpoch                             bool
}

// evr is the whole version, with the epoch only if it isn't 0.
func (p rpmPackage) evr() string {
	if p.epoch != 0 {
		return fmt.Sprintf("%d:%s-%s", p.epoch, p.version, p.release)
	}
	return p.version + "-" + p.release
}

func (p rpmPackage) String() string { return p.name + "-" + p.evr() + "." + p.architecture }

func (p rpmPackage) isVersionOf(other rpmPackage) bool {
	return p.name == other.name && p.architecture == other.architecture
}

// answersTo reports whether spec, which may hold wildcards, is one of dnf's ways to name the package.
func (p rpmPackage) answersTo(spec string) bool {
	if literal := strings.IndexAny(spec+"*", "*?[:-."); !strings.HasPrefix(p.name, spec[:literal]) {
		return false
	}
	forms := []string{p.name, p.name + "." + p.architecture}
	for _, version := range []string{p.version, strconv.Itoa(p.epoch) + ":" + p.version} {
		release := p.name + "-" + version + "-" + p.release
		forms = append(forms, p.name+"-"+version, release, release+"."+p.architecture)
	}
	return slices.ContainsFunc(forms, func(form string) bool { return fnmatch.Match(spec, form) })
}

// answersToYum also knows the form with the epoch in front.
func (p rpmPackage) answersToYum(spec string) bool {
	return p.answersTo(strings.TrimPrefix(spec, strconv.Itoa(p.epoch)+":"))
}

// compareTo orders the package against a version, of which the epoch and the release may be left out.
func (p rpmPackage) compareTo(version string) int {
	own := p.version
	if strings.Contains(version, "-") {
		own += "-" + p.release
	}
	if strings.Contains(version, ":") {
		own = strconv.Itoa(p.epoch) + ":" + own
	}
	parsed := rpmversion.NewVersion(own)
	return parsed.Compare(rpmversion.NewVersion(version))
}

func (p rpmPackage) compare(other rpmPackage) int {
	return p.compareTo(fmt.Sprintf("%d:%s-%s", other.epoch, other.version, other.release))
}

// holds reports whether an ordering satisfies an operator such as >=.
func holds(order int, operator string) bool {
	return order < 0 && strings.Contains(operator, "<") || order > 0 && strings.Contains(operator, ">") ||
		order == 0 && strings.Contains(operator, "=")
}

// cutComparison splits `foo >= 1.0`. The operator is "" for a bare name.
func cutComparison(spec string) (name, operator, version string) {
	i := strings.IndexAny(spec, "<=>")
	if i < 0 {
		return spec, "", ""
	}
	version = strings.TrimLeft(spec[i:], "<=>")
	return strings.TrimSpace(spec[:i]), spec[i : len(spec)-len(version)], strings.TrimSpace(version)
}

func parseRPMList(text string) (packages []rpmPackage) {
	for _, line := range lines(text) {
		words := strings.Fields(line)
		if len(words) != 5 {
			continue
		}
		if epoch, err := strconv.Atoi(words[1]); err == nil || words[1] == "(none)" {
			packages = append(packages, rpmPackage{
				name: words[0], epoch: epoch, hasEpoch: err == nil, version: words[2], release: words[3], architecture: words[4],
			})
		}
	}
	return packages
}

func rpmInstalled(ctx context.Context, h host.Host, root string) ([]rpmPackage, error) {
	text, err := read(ctx, h, "rpm", "--root", root, "--query", "--all", "--nodigest", "--nosignature", "--queryformat", rpmQueryFormat)
	return parseRPMList(text), err
}

// rpmProviders lists the installed packages that have a file or a capability.
func rpmProviders(ctx context.Context, h host.Host, root, capability string) ([]rpmPackage, error) {
	output, err := ask(ctx, h, "rpm", "--root", root, "--query", "--queryformat", rpmQueryFormat, "--whatprovides", "--", capability)
	return parseRPMList(output.Stdout), err
}

// rpmInFile returns the package that a file holds.
func rpmInFile(ctx context.Context, h host.Host, path string) (rpmPackage, error) {
	text, err := read(ctx, h, "rpm", "--query", "--nosignature", "--queryformat", rpmQueryFormat, "--package", "--", path)
	if packages := parseRPMList(text); len(packages) == 1 {
		return packages[0], nil
	}
	return rpmPackage{}, fmt.Errorf("%s is not an RPM package: %w", path, err)
}
