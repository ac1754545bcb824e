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
	return value.DictOf("msg", "", "results", results), nil
}

func listedPackage(p rpmPackage, repository, state string) *value.Dict {
	whole := fmt.Sprintf("%d:%s-%s-%s.%s", p.epoch, p.name, p.version, p.release, p.architecture)
	return value.DictOf("name", p.name, "arch", p.architecture, "epoch", strconv.Itoa(p.epoch), "release", p.release, "version", p.version,
		"repo", repository, "envra", whole, "nevra", whole, "yumstate", state)
}

func (t *dnfTask) listInstalled(ctx context.Context, spec string) (results []*value.Dict, err error) {
	installed, err := rpmInstalled(ctx, t.Host, t.root)
	slices.SortStableFunc(installed, func(a, b rpmPackage) int { return strings.Compare(a.name, b.name) })
	for _, p := range installed {
		if p.name != "gpg-pubkey" && p.answersTo(spec) {
			results = append(results, listedPackage(p, installedRepository, "installed"))
		}
	}
	return results, err
}

func (t *dnfTask) listAvailable(ctx context.Context, selector string) (results []*value.Dict, err error) {
	command := t.command("--quiet", "repoquery", "--queryformat", repoqueryFormat, selector)
	if t.generation == yum3 { // there it is a program of its own
		if command, err = tool(t.Host, "repoquery", arguments(
			always(command.Argv[2:len(command.Argv)-4]...), always("--all", "--show-duplicates", "--queryformat", repoqueryFormat, selector))...); err != nil {
			return nil, err
		}
	}
	output, err := t.Host.Query(ctx, command)
	if err == nil && output.Code != 0 {
		err = dnfFailure(output)
	}
	for repository, p := range repoqueryRows(output.Stdout) {
		results = append(results, listedPackage(p, repository, "available"))
	}
	return results, err
}

func (t *dnfTask) listRepositories(ctx context.Context) (results []*value.Dict, err error) {
	output, err := t.Host.Query(ctx, t.command("--quiet", "repolist"))
	if err == nil && output.Code != 0 {
		err = dnfFailure(output)
	}
	for _, line := range slices.DeleteFunc(lines(output.Stdout), func(line string) bool { return line == "" || strings.HasPrefix(line, "repo id") }) {
		id, _, _ := strings.Cut(line, " ")
		id, _, _ = strings.Cut(strings.TrimLeft(id, "!*"), "/") // yum marks stale repositories, and adds the release
		results = append(results, value.DictOf("repoid", id, "state", "enabled"))
	}
	return results, err
}
