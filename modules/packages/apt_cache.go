package packages

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/py/fnmatch"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// aptPolicy is what apt knows of a package. One with no versions is virtual.
type aptPolicy struct {
	candidate string
	versions  []string // newest first
	// installedFrom names the first index that has the installed version.
	installedFrom string
}

func (p *aptPolicy) virtual() bool { return p != nil && len(p.versions) == 0 }

// aptPolicies asks apt about packages, in one run. Those that it has never heard of are left out.
func aptPolicies(ctx context.Context, h host.Host, release string, names []string) (map[string]*aptPolicy, error) {
	policies := map[string]*aptPolicy{}
	if len(names) == 0 {
		return policies, nil
	}
	text, err := readApt(ctx, h, "apt-cache", arguments(when(release != "", "-t", release), always("policy", "--"), always(names...))...)
	current, underInstalled := &aptPolicy{}, false
	for _, line := range lines(text) {
		words := strings.Fields(line)
		switch {
		case len(words) == 0:
		case line[0] != ' ':
			current = &aptPolicy{}
			policies[strings.TrimSuffix(line, ":")] = current
		case words[0] == "Candidate:" && len(words) == 2 && words[1] != "(none)":
			current.candidate = words[1]
		case words[0] == "***" && len(words) > 1:
			current.versions, underInstalled = append(current.versions, words[1]), true
		case strings.HasPrefix(line, "     ") && line[5] != ' ':
			current.versions, underInstalled = append(current.versions, words[0]), false
		case underInstalled:
			current.installedFrom, underInstalled = strings.Join(words[1:], " "), false
		}
	}
	return policies, err
}

// aptProviders lists the packages that provide a virtual one.
func aptProviders(ctx context.Context, h host.Host, name string) ([]string, error) {
	text, err := readApt(ctx, h, "apt-cache", "showpkg", "--", name)
	_, text, _ = strings.Cut(text, "\nReverse Provides:")
	var providers []string
	for _, line := range lines(text) {
		if words := strings.Fields(line); len(words) > 0 && !slices.Contains(providers, words[0]) {
			providers = append(providers, words[0])
		}
	}
	return providers, err
}

// expandWildcards replaces each name that is a pattern by the packages that match it.
func expandWildcards(ctx context.Context, h host.Host, status *dpkgStatus, specs []aptSpec) (expanded []aptSpec, err error) {
	var known []string
	for _, spec := range specs {
		if !strings.ContainsAny(spec.name, "*?[]!") {
			expanded = append(expanded, spec)
			continue
		}
		if known == nil {
			text, err := readApt(ctx, h, "apt-cache", "pkgnames")
			if err != nil {
				return nil, err
			}
			known = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(lines(text), maps.Keys(status.packages)))))
		}
		before := len(expanded)
		for _, name := range known {
			if strings.Contains(name, ":") == strings.Contains(spec.name, ":") && fnmatch.Match(spec.name, name) {
				expanded = append(expanded, aptSpec{text: name, name: name})
			}
		}
		if len(expanded) == before {
			return nil, module.Failf(nil, "No package(s) matching '%s' available", spec.name)
		}
	}
	return expanded, nil
}

// aptUpdateTime is when the package lists were last updated.
func aptUpdateTime(h host.Host) time.Time {
	for _, path := range []string{"/var/lib/apt/periodic/update-success-stamp", "/var/lib/apt/lists"} {
		if info, err := h.Stat(path); err == nil {
			return info.Modified
		}
	}
	return time.Unix(0, 0)
}

// aptUpdate fetches the package lists, and tries again with a growing pause as the module's parameters say.
func aptUpdate(ctx context.Context, call *module.Call, lockTimeout int) error {
	command, err := aptTool(call.Host, "apt-get", "update")
	if err != nil {
		return err
	}
	reason := "unknown reason"
	attempts, longest := call.Args.Int("update_cache_retries"), call.Args.Int("update_cache_retry_max_delay")
	for attempt := range attempts {
		if attempt > 0 {
			pause := time.Duration(min(1<<min(attempt-1, 20), longest))*time.Second + rand.N(time.Second)
			if err := clock.Sleep(ctx, pause); err != nil {
				return err
			}
		}
		output, err := untilUnlocked(ctx, lockTimeout, dpkgLocked, func() (host.Output, error) { return call.Host.Run(ctx, command) })
		// apt-get exits 0 when it can't reach a server. Ansible counts that as a failure.
		if err != nil || output.Code == 0 && !strings.Contains(output.Stderr, "Some index files failed to download") {
			return err
		}
		reason = strings.NewReplacer("E: ", "E:", "W: ", "W:").Replace(strings.Join(lines(output.Stderr), ", "))
		if dpkgLocked(output) || strings.Contains(output.Stderr, "Could not open lock file") {
			return module.Failf(nil, "Failed to lock apt for exclusive operation: %s", reason)
		}
	}
	if call.Dialect.AptCountsRetries {
		return module.Failf(nil, "Failed to update apt cache after %d retries: %s", attempts, reason)
	}
	return module.Failf(nil, "Failed to update apt cache: %s", reason)
}

func aptUpdateParams() []module.Param {
	return []module.Param{
		{Name: "update_cache_retries", Type: module.Int, Default: 5, Doc: "How many times to try updating the package lists."},
		{Name: "update_cache_retry_max_delay", Type: module.Int, Default: 12, Doc: "The longest pause between those tries, in seconds."},
	}
}
