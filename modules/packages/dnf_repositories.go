package packages

import (
	"context"
	"slices"
	"strings"

	"goplay/internal/py/fnmatch"
	"goplay/internal/sdk/host"
)

// chooseRepositories turns `disablerepo` and `enablerepo` into options, once. Ansible passes over a pattern that matches
// nothing, as one task often serves hosts with different repositories. The programs refuse it.
func (t *dnfTask) chooseRepositories(ctx context.Context) error {
	disabled, enabled := commaSeparated(t.Args.Strings("disablerepo")), commaSeparated(t.Args.Strings("enablerepo"))
	if t.repositoryOptions != nil || len(disabled)+len(enabled) == 0 {
		return nil
	}
	listing := []string{"repolist", "--all"}
	if t.generation == yum3 { // it would fetch the metadata of those that are enabled
		listing = []string{"--disablerepo=*", "repolist", "all"}
	}
	known, err := t.repositoryIDs(ctx, t.commandLine(append([]string{"--quiet"}, listing...)...))
	if err != nil {
		return err
	}
	disabled, enabled = t.matchingIDs(known, disabled), t.matchingIDs(known, enabled)
	t.repositoryOptions = append([]string{}, arguments(
		when(len(disabled) > 0, "--disablerepo="+strings.Join(disabled, ",")),
		when(len(enabled) > 0, "--enablerepo="+strings.Join(enabled, ",")))...)
	return nil
}

func (t *dnfTask) matchingIDs(known, patterns []string) []string {
	return slices.DeleteFunc(slices.Clone(known), func(id string) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool {
			return fnmatch.Match(pattern, id) || t.generation == dnf5 && fnmatch.Match(strings.ToLower(pattern), strings.ToLower(id))
		})
	})
}

// repositoryIDs runs a `repolist`.
func (t *dnfTask) repositoryIDs(ctx context.Context, repolist host.Command) (ids []string, err error) {
	table, err := t.answer(ctx, repolist)
	for _, line := range lines(table) {
		if line == "" || strings.HasPrefix(line, "repo id") {
			continue
		}
		id, _, _ := strings.Cut(line, " ")
		id, _, _ = strings.Cut(strings.TrimLeft(id, "!*"), "/") // yum marks stale repositories, and adds the release
		ids = append(ids, id)
	}
	return ids, err
}
