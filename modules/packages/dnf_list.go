package packages

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
)

const (
	repoqueryFormat     = "%{repoid} %{name} %{epoch} %{version} %{release} %{arch}\n"
	installedRepository = "@System"
)

// repoqueryRows yields each package that repoquery printed, with its repository.
func repoqueryRows(output string) iter.Seq2[string, rpmPackage] {
	return func(yield func(string, rpmPackage) bool) {
		for _, line := range lines(output) {
			repository, rest, _ := strings.Cut(line, " ")
			if packages := parseRPMList(rest); len(packages) == 1 && !yield(repository, packages[0]) {
				return
			}
		}
	}
}

// list serves the `list` parameter.
func (t *dnfTask) list(ctx context.Context, what string) (*value.Dict, error) {
	if err := refuseOptions([]string{what}); err != nil {
		return nil, err
	}
	var results []*value.Dict
	var err error
	switch what {
	case "repos", "repositories":
		results, err = t.listRepositories(ctx)
	case "installed":
		results, err = t.listInstalled(ctx, "*")
	case "updates", "upgrades":
		results, err = t.listAvailable(ctx, map[bool]string{true: "--pkgnarrow=updates", false: "--upgrades"}[t.generation == yum3])
	case "available":
		results, err = t.listAvailable(ctx, "*")
	default:
		var available []*value.Dict
		if results, err = t.listInstalled(ctx, what); err == nil {
			available, err = t.listAvailable(ctx, what)
		}
		results = append(results, available...)
	}
	if err != nil {
		return nil, err
	}
	result := value.DictOf("msg", "", "results", results)
	if t.generation == dnf5 {
		result.Set("rc", 0)
	}
	return result, nil
}

func (t *dnfTask) listedPackage(p rpmPackage, repository, state string) *value.Dict {
	whole := fmt.Sprintf("%d:%s-%s-%s.%s", p.epoch, p.name, p.version, p.release, p.architecture)
	if t.generation == dnf5 {
		whole = p.String()
	}
	return value.DictOf("name", p.name, "arch", p.architecture, "epoch", strconv.Itoa(p.epoch), "release", p.release, "version", p.version,
		"repo", repository, "envra", whole, "nevra", whole, "yumstate", state)
}

func (t *dnfTask) listInstalled(ctx context.Context, spec string) (results []*value.Dict, err error) {
	installed, err := rpmInstalled(ctx, t.Host, t.root)
	slices.SortStableFunc(installed, func(a, b rpmPackage) int { return strings.Compare(a.name, b.name) })
	for _, p := range installed {
		if p.name != "gpg-pubkey" && p.answersTo(spec) {
			results = append(results, t.listedPackage(p, installedRepository, "installed"))
		}
	}
	return results, err
}

func (t *dnfTask) listAvailable(ctx context.Context, selector string) (results []*value.Dict, err error) {
	command, err := t.command(ctx, "--quiet", "repoquery", "--queryformat", repoqueryFormat, selector)
	if err == nil && t.generation == yum3 { // there it is a program of its own
		command, err = tool(t.Host, "repoquery", arguments(
			always(command.Argv[2:len(command.Argv)-4]...), always("--all", "--show-duplicates", "--queryformat", repoqueryFormat, selector))...)
	}
	if err != nil {
		return nil, err
	}
	rows, err := t.answer(ctx, command)
	for repository, p := range repoqueryRows(rows) {
		results = append(results, t.listedPackage(p, repository, "available"))
	}
	return results, err
}

func (t *dnfTask) listRepositories(ctx context.Context) (results []*value.Dict, err error) {
	command, err := t.command(ctx, "--quiet", "repolist")
	if err != nil {
		return nil, err
	}
	ids, err := t.repositoryIDs(ctx, command)
	if t.generation == dnf5 {
		ids = append(ids, installedRepository)
	}
	for _, id := range ids {
		results = append(results, value.DictOf("repoid", id, "state", "enabled"))
	}
	return results, err
}
