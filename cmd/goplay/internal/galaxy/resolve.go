package galaxy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// maxTries bounds the search for versions that agree.
const maxTries = 10_000

// candidate is one version of a collection.
type candidate struct {
	name, version string
	dependencies  map[string]string
	// Exactly one of these says where it is.
	installed bool
	dir       string
	server    *server

	described         bool // the server has been asked for what follows
	address, checksum string
}

// need is a range of versions that the user or a collection asks for.
type need struct {
	name, versions string
	source         string
	by             *candidate // nil for the user
}

// conflict says that no version meets every need of a collection.
type conflict struct {
	needs  []need
	blamed map[string]bool // the collections of which another version might help
}

func (c *conflict) Error() string {
	lines := []string{"Failed to resolve the requested dependencies map. Could not satisfy the following requirements:"}
	for _, n := range c.needs {
		asker := "direct request"
		if n.by != nil {
			asker = "dependency of " + n.by.name + ":" + n.by.version
		}
		lines = append(lines, fmt.Sprintf("* %s:%s (%s)", n.name, n.versions, asker))
	}
	return strings.Join(lines, "\n")
}

// resolver chooses a version of each collection: the installed one if it will do, or else the newest.
type resolver struct {
	*Installer
	stage     string
	installed map[string]*candidate
	fetched   map[Collection][]*candidate // from git, archives and folders
	fixed     map[string]*candidate       // the same by name; no other version of these is considered
	published map[string][]*candidate
	chosen    []*candidate
	tries     int
}

func (r *resolver) choice(name string) *candidate {
	if i := slices.IndexFunc(r.chosen, func(c *candidate) bool { return c.name == name }); i >= 0 {
		return r.chosen[i]
	}
	return nil
}

func conflictOver(name string, needs []need) *conflict {
	c := &conflict{blamed: map[string]bool{name: true}}
	for _, n := range needs {
		if n.name == name {
			if c.needs = append(c.needs, n); n.by != nil {
				c.blamed[n.by.name] = true
			}
		}
	}
	return c
}

// solve meets needs[next:]. After a conflict it goes straight back to a choice that had a part in it.
func (r *resolver) solve(ctx context.Context, needs []need, next int) error {
	if next == len(needs) {
		return nil
	}
	name := needs[next].name
	if chosen := r.choice(name); chosen != nil && allows(needs[next].versions, chosen.version) {
		return r.solve(ctx, needs, next+1)
	} else if chosen != nil {
		return conflictOver(name, needs)
	}
	failure := conflictOver(name, needs)
	wanted := failure.needs
	for _, offer := range []func(context.Context, []need) ([]*candidate, error){r.atHand, r.onServers} {
		candidates, err := offer(ctx, wanted)
		if err != nil {
			return err
		}
		for _, c := range candidates {
			if slices.ContainsFunc(wanted, func(n need) bool { return !allows(n.versions, c.version) }) {
				continue
			}
			err := r.try(ctx, c, needs, next)
			deeper, isConflict := errors.AsType[*conflict](err)
			if !isConflict || !deeper.blamed[name] {
				return err
			}
			failure.needs = deeper.needs
			maps.Copy(failure.blamed, deeper.blamed)
		}
	}
	return failure
}

func (r *resolver) try(ctx context.Context, c *candidate, needs []need, next int) error {
	if r.tries++; r.tries > maxTries {
		return fmt.Errorf("no versions that agree were found in %d tries; pin some of them", maxTries)
	}
	if err := c.describe(ctx); err != nil {
		return err
	}
	needs = slices.Clip(needs)
	for _, name := range slices.Sorted(maps.Keys(c.dependencies)) {
		if r.NoDependencies {
			break
		}
		dependency, err := Collection{name: name, version: c.dependencies[name]}.completed()
		if err != nil {
			return err
		}
		more, err := r.needsOf(ctx, dependency, c)
		if err != nil {
			return err
		}
		needs = append(needs, more...)
	}
	r.chosen = append(r.chosen, c)
	err := r.solve(ctx, needs, next+1)
	if err != nil {
		r.chosen = r.chosen[:len(r.chosen)-1]
	}
	return err
}

// needsOf fetches a source that isn't a server, since only its content tells which collections it has.
func (r *resolver) needsOf(ctx context.Context, wanted Collection, by *candidate) (needs []need, err error) {
	if wanted.kind == "galaxy" {
		return []need{{wanted.name, wanted.version, wanted.source, by}}, nil
	}
	if r.fetched[wanted] == nil {
		if r.fetched[wanted], err = r.fetch(ctx, wanted); err != nil {
			return nil, fmt.Errorf("%s: %w", withoutSecrets(wanted.source), err)
		}
	}
	for _, c := range r.fetched[wanted] {
		if r.fixed[c.name] == nil {
			r.fixed[c.name] = c
		}
		needs = append(needs, need{name: c.name, versions: c.version, by: by})
	}
	return needs, nil
}

func (r *resolver) mayKeep(wanted []need) *candidate {
	direct := slices.ContainsFunc(wanted, func(n need) bool { return n.by == nil })
	if r.ForceDependencies || r.Force && direct {
		return nil
	}
	return r.installed[wanted[0].name]
}

func (r *resolver) atHand(_ context.Context, wanted []need) ([]*candidate, error) {
	if fixed := r.fixed[wanted[0].name]; fixed != nil {
		return []*candidate{fixed}, nil
	} else if kept := r.mayKeep(wanted); kept != nil && (!r.Upgrade || r.Offline) {
		return []*candidate{kept}, nil
	}
	return nil, nil
}

// onServers lists versions from the newest down. Of equal ones, the installed one or the earlier server's comes first.
func (r *resolver) onServers(ctx context.Context, wanted []need) (candidates []*candidate, err error) {
	name := wanted[0].name
	if r.fixed[name] != nil || r.Offline {
		return nil, nil
	}
	if _, listed := r.published[name]; !listed {
		servers := r.Servers.searched
		if source := wanted[0].source; source != "" {
			servers = []*server{r.Servers.named(source)}
		}
		if r.published[name], err = r.listVersions(ctx, servers, name); err != nil {
			return nil, err
		}
	}
	if kept := r.mayKeep(wanted); kept != nil && r.Upgrade {
		candidates = append(candidates, kept)
	}
	prereleases := r.Prereleases || slices.ContainsFunc(wanted, func(n need) bool { return isPinned(n.versions) })
	for _, c := range r.published[name] {
		if prereleases || !isPrerelease(c.version) {
			candidates = append(candidates, c)
		}
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return compareVersions(b.version, a.version) })
	return candidates, nil
}

// listVersions fails only if no server answers.
func (r *resolver) listVersions(ctx context.Context, servers []*server, name string) (candidates []*candidate, err error) {
	var failures []error
	for _, s := range servers {
		var releases []struct{ Version string }
		address, err := s.versionsAddress(ctx, name)
		if err == nil {
			address.RawQuery = "limit=100"
			releases, err = list[struct{ Version string }](ctx, s, address)
		}
		if err != nil && !isNotFound(err) {
			failures = append(failures, fmt.Errorf("Error when getting available collection versions for %s from %s: %w", name, s.name, err))
		}
		for _, release := range releases {
			candidates = append(candidates, &candidate{name: name, version: release.Version, server: s})
		}
	}
	if len(failures) == len(servers) {
		return nil, errors.Join(failures...)
	}
	for _, failure := range failures {
		r.Warn("Skipping a Galaxy server. " + failure.Error())
	}
	return candidates, nil
}

func (s *server) versionsAddress(ctx context.Context, name string) (*url.URL, error) {
	return s.endpoint(ctx, "collections/"+strings.Replace(name, ".", "/", 1)+"/versions/", "v3", "v2")
}

func (c *candidate) describe(ctx context.Context) error {
	if c.server == nil || c.described {
		return nil
	}
	versions, err := c.server.versionsAddress(ctx, c.name)
	if err != nil {
		return err
	}
	var answer struct {
		Address  string `json:"download_url"`
		Artifact struct{ SHA256 string }
		Metadata struct{ Dependencies map[string]string }
	}
	if err := c.server.getJSON(ctx, versions.JoinPath(c.version+"/"), &answer); err != nil {
		return fmt.Errorf("Error when getting collection version metadata for %s:%s: %w", c.name, c.version, err)
	}
	address, err := resolveDownload(versions, answer.Address)
	if err != nil {
		return err
	}
	c.described, c.address, c.checksum, c.dependencies = true, address, answer.Artifact.SHA256, answer.Metadata.Dependencies
	return nil
}
