package packages

import (
	"context"
	"maps"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

func packageFactsModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name: "ansible.builtin.package_facts", Summary: "List the installed packages in `ansible_facts.packages`.", CheckMode: true,
			Traits: module.Traits{
				Preview: module.PreviewInstalled, Reach: module.ReachNothing,
				Facts: module.FixedFacts("packages"),
			},
			Params: []module.Param{
				{Name: "manager", Type: module.List, Elements: module.Str, Default: []string{"auto"},
					Doc: "The databases to read: `auto`, `apt`, `rpm` (or `dnf`, `dnf5`, `yum`, `zypper`), `pacman`, `apk` or `portage`."},
				{Name: "strategy", Default: "first", Choices: []any{"first", "all"}, Doc: "Stop at the first database that has packages, or read all."},
			},
		},
		Run: runPackageFacts,
	}
}

// packageDatabase is a source of package facts. It is on the host if its program is.
type packageDatabase struct {
	name    string
	aliases []string
	program string
	list    func(context.Context, host.Host) ([]*value.Dict, error)
}

func packageDatabases() []packageDatabase {
	return []packageDatabase{
		{name: "apk", program: "apk", list: apkFacts},
		{name: "apt", program: "apt-cache", list: aptFacts},
		{name: "pacman", program: "pacman", list: pacmanFacts},
		{name: "portage", program: "qlist", list: portageFacts},
		{name: "rpm", aliases: []string{"dnf", "dnf5", "yum", "zypper"}, program: "rpm", list: rpmFacts},
		// These belong to the BSDs, so on Linux they are known and never found.
		{name: "pkg", aliases: []string{"pkg5", "pkgng"}},
		{name: "pkg_info", aliases: []string{"openbsd_pkg"}},
	}
}

func runPackageFacts(ctx context.Context, call *module.Call) (*value.Dict, error) {
	databases, named, err := chooseDatabases(call.Args.Strings("manager"))
	if err != nil {
		return nil, err
	}
	packages, tried := value.NewDict(0), make([]string, len(databases))
	usable := false
	for i, database := range databases {
		tried[i] = database.name
		if packages.Len() > 0 && call.Args.String("strategy") == "first" {
			break
		}
		if _, found := call.Host.LookPath(database.program); !found || database.list == nil {
			if i < named {
				call.Warnf("Requested package manager %s was not usable by this module", database.name)
			}
			continue
		}
		usable = true
		entries, err := database.list(ctx, call.Host)
		if err != nil {
			call.Warnf("Failed to retrieve packages with %s: %v", database.name, err)
		}
		for _, entry := range entries {
			if entry.Has("epoch") && call.Dialect.RPMFactsAreText {
				entry.Set("epoch", value.Str(entry.Value("epoch"))).Set("arch", value.Str(entry.Value("arch")))
			}
			name := entry.Set("source", database.name).Text("name")
			packages.Set(name, append(value.Listed(packages.Value(name)), entry))
		}
	}
	if !usable {
		return nil, module.Failf(nil, "Could not detect a supported package manager from the following list: %s, "+
			"or the required Python library is not installed. Check warnings for details.", value.Repr(value.ListOf(tried)))
	}
	return value.DictOf("ansible_facts", value.DictOf("packages", packages)), nil
}

// chooseDatabases returns those that were named, and how many they are, and after them the rest if `auto` was named.
func chooseDatabases(names []string) (chosen []packageDatabase, named int, err error) {
	rest, automatic := packageDatabases(), false
	var unknown []string
	for _, name := range names {
		name = strings.ToLower(name)
		answers := func(d packageDatabase) bool { return d.name == name || slices.Contains(d.aliases, name) }
		switch i := slices.IndexFunc(rest, answers); {
		case name == "auto":
			automatic = true
		case i >= 0:
			chosen = append(chosen, rest[i])
			rest = slices.Delete(rest, i, i+1)
		case !slices.ContainsFunc(chosen, answers):
			unknown = append(unknown, name)
		}
	}
	switch named = len(chosen); {
	case len(unknown) > 0 && automatic:
		return nil, 0, module.Failf(nil, `Could not auto detect a usable package manager, check warnings for details.`)
	case len(unknown) > 0:
		return nil, 0, module.Failf(nil, "Unsupported package managers requested: %s", strings.Join(unknown, ", "))
	case automatic:
		chosen = append(chosen, rest...)
	}
	return chosen, named, nil
}

func aptFacts(ctx context.Context, h host.Host) (entries []*value.Dict, err error) {
	status, err := readDpkgStatus(h)
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(status.packages)), func(name string) bool { return !status.packages[name].onDisk() })
	origins, err := aptOrigins(ctx, h)
	if err != nil {
		return nil, err
	}
	var policies map[string]*aptPolicy
	if len(origins) > 0 {
		if policies, err = aptPolicies(ctx, h, "", names); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		p, origin := status.packages[name], ""
		if policy := policies[name]; policy != nil {
			origin = origins[policy.installedFrom]
		}
		entries = append(entries, value.DictOf("name", name, "version", p.version, "arch", p.architecture, "category", p.section, "origin", origin))
	}
	return entries, nil
}

// aptOrigins gives the Origin of each index that has one.
func aptOrigins(ctx context.Context, h host.Host) (map[string]string, error) {
	text, err := readApt(ctx, h, "apt-cache", "policy")
	origins, index := map[string]string{}, ""
	for _, line := range lines(text) {
		first, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if first != "release" {
			index = rest
			continue
		}
		for field := range strings.SplitSeq(rest, ",") {
			if origin, found := strings.CutPrefix(field, "o="); found {
				origins[index] = origin
			}
		}
	}
	return origins, err
}

func rpmFacts(ctx context.Context, h host.Host) (entries []*value.Dict, err error) {
	installed, err := rpmInstalled(ctx, h, "/")
	for _, p := range installed {
		var epoch, architecture value.Value
		if p.hasEpoch {
			epoch = p.epoch
		}
		if p.architecture != "(none)" {
			architecture = p.architecture
		}
		entries = append(entries, value.DictOf("name", p.name, "version", p.version, "release", p.release, "epoch", epoch, "arch", architecture))
	}
	return entries, err
}

func pacmanFacts(ctx context.Context, h host.Host) (entries []*value.Dict, err error) {
	text, err := read(ctx, h, "pacman", "-Qi")
	for block := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
		fields := pacmanFields(block)
		var provides value.Value
		if words := strings.Fields(fields["Provides"]); fields["Provides"] != "None" {
			for i, word := range words {
				words[i], _, _ = strings.Cut(word, "=")
			}
			provides = value.ListOf(words)
		}
		if fields["Name"] != "" {
			entries = append(entries, value.DictOf("name", fields["Name"], "version", fields["Version"], "arch", fields["Architecture"], "provides", provides))
		}
	}
	return entries, err
}

// pacmanFields reads one package's `Key : value` lines, whose values may go on over further lines.
func pacmanFields(block string) map[string]string {
	fields, key := map[string]string{}, ""
	for _, line := range lines(block) {
		text := line
		if name, rest, found := strings.Cut(line, " : "); found && !strings.HasPrefix(line, " ") {
			key, text = strings.TrimSpace(name), rest
		}
		fields[key] = strings.TrimSpace(fields[key] + " " + strings.TrimSpace(text))
	}
	return fields
}

func apkFacts(ctx context.Context, h host.Host) (entries []*value.Dict, err error) {
	text, err := read(ctx, h, "apk", "info", "-v")
	for _, line := range lines(text) {
		if parts := strings.Split(line, "-"); len(parts) >= 3 {
			n := len(parts)
			entries = append(entries, value.DictOf("name", strings.Join(parts[:n-2], "-"), "version", parts[n-2], "release", parts[n-1]))
		}
	}
	return entries, err
}

func portageFacts(ctx context.Context, h host.Host) (entries []*value.Dict, err error) {
	atoms, err := read(ctx, h, "qlist", "-Iv")
	if err != nil {
		return nil, err
	}
	text, err := read(ctx, h, "qatom", strings.Fields(atoms)...)
	for _, line := range lines(text) {
		entry, words := value.NewDict(7), strings.Fields(line)
		for i, key := range []string{"category", "name", "version", "ebuild_revision", "slot", "prefix", "sufix"} {
			if i < len(words) {
				entry.Set(key, words[i])
			}
		}
		entries = append(entries, entry)
	}
	return entries, err
}
