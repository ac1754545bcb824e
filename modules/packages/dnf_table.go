package packages

import (
	"slices"
	"strconv"
	"strings"

	"goplay/internal/sdk/host"
)

// dnfTable collects the tables in which the package manager announces its transactions.
type dnfTable struct {
	added, removed  []rpmPackage
	replacing       []rpmPackage // those of added that take an installed version's place
	dependants      []rpmPackage // those of removed that go only because they need another
	switchesModules bool
}

func (d *dnfTable) read(output string) {
	output, _, _ = strings.Cut(output, "\nTransaction Summary")
	heading, wrapped := "", ""
	for _, line := range lines(output) {
		if !strings.HasPrefix(line, " ") {
			heading = strings.ToLower(line)
			continue
		}
		action, kind, _ := strings.Cut(strings.TrimSuffix(heading, ":"), " ")
		words := strings.Fields(wrapped + line)
		switch wrapped = ""; {
		case !strings.HasSuffix(heading, ":") || action == "skipping" || action == "changing" || len(words) == 0:
		case words[0] == "replacing":
			d.readReplaced(words[1:])
		case strings.HasSuffix(kind, "groups"): // an installed one is announced too, so only its packages tell of a change
		case strings.HasPrefix(kind, "module"):
			d.switchesModules = d.switchesModules || kind != "module profiles"
		case len(words) < 5: // a long name pushes the other columns to the next line
			wrapped = strings.Join(words, " ")
		case action == "removing":
			d.removed = append(d.removed, tableRow(words))
			if kind == "dependent packages" {
				d.dependants = append(d.dependants, tableRow(words))
			}
		case action == "installing":
			d.added = append(d.added, tableRow(words))
		case action == "upgrading" || action == "updating" || action == "downgrading":
			d.added, d.replacing = append(d.added, tableRow(words)), append(d.replacing, tableRow(words))
		}
	}
}

// readReplaced notes a package that another one makes obsolete. dnf 4 writes name.arch and a version, and dnf5 a whole row.
func (d *dnfTable) readReplaced(words []string) {
	switch {
	case len(words) == 2 && strings.Contains(words[0], "."):
		dot := strings.LastIndexByte(words[0], '.')
		d.removed = append(d.removed, tableRow([]string{words[0][:dot], words[0][dot+1:], words[1]}))
	case len(words) > 2:
		d.removed = append(d.removed, tableRow(words))
	}
}

// tableRow reads the columns name, architecture and version.
func tableRow(words []string) rpmPackage {
	p := rpmPackage{name: words[0], architecture: words[1]}
	version := words[2]
	if epoch, rest, found := strings.Cut(version, ":"); found {
		p.epoch, _ = strconv.Atoi(epoch)
		version = rest
	}
	p.version, p.release, _ = strings.Cut(version, "-")
	return p
}

// settle replaces what was announced by what rpm's database shows to have happened.
func (d *dnfTable) settle(before, after []rpmPackage) {
	only := func(in, notIn []rpmPackage) []rpmPackage {
		return slices.DeleteFunc(slices.Clone(in), func(p rpmPackage) bool { return p.name == "gpg-pubkey" || slices.Contains(notIn, p) })
	}
	d.added, d.removed, d.replacing = only(after, before), only(before, after), nil
}

// describe words the table as `results`.
func (t *dnfTask) describe(d *dnfTable) (results []string, changed bool) {
	addition, removal := "Installed: ", "Removed: "
	downloadOnly := t.Args.Bool("download_only")
	if downloadOnly {
		addition = "Downloaded: "
	}
	if downloadOnly && t.generation == dnf5 {
		removal = addition
	}
	var gone []rpmPackage
	for _, p := range t.installed {
		if slices.ContainsFunc(d.replacing, p.isVersionOf) ||
			slices.ContainsFunc(d.removed, func(r rpmPackage) bool { return p.isVersionOf(r) && r.compare(p) == 0 }) {
			gone = append(gone, p)
		}
	}
	for _, p := range d.added {
		lower := slices.ContainsFunc(gone, func(old rpmPackage) bool { return p.isVersionOf(old) && p.compare(old) < 0 })
		if lower && t.generation == dnf5 && !downloadOnly {
			results = append(results, "Downgrade: "+p.String())
		} else {
			results = append(results, addition+p.String())
		}
	}
	for _, p := range gone {
		results = append(results, removal+p.String())
	}
	return results, len(results) > 0 || d.switchesModules
}

// steps is what was announced, for a plan.
func (d *dnfTable) steps(installed []rpmPackage) (steps []host.PackageStep) {
	for _, p := range d.added {
		step := installStep(p.name, "", p.edition(), false)
		i := slices.IndexFunc(installed, p.isVersionOf)
		if i >= 0 && slices.Contains(d.replacing, p) {
			step = installStep(p.name, installed[i].edition(), p.edition(), p.compare(installed[i]) < 0)
		}
		steps = append(steps, step)
	}
	for _, p := range d.removed {
		if !slices.ContainsFunc(d.replacing, func(newer rpmPackage) bool { return newer.name == p.name }) {
			steps = append(steps, host.PackageStep{Verb: host.Remove, Name: p.name, From: p.edition()})
		}
	}
	return steps
}

func (p rpmPackage) edition() string { return p.version + "-" + p.release }
