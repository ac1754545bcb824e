package packages

import (
	"context"
	"slices"
	"strings"

	"goplay/internal/py/pypath"
)

// dnfStep is one transaction.
type dnfStep struct {
	verb  string
	specs []string
}

// find returns the installed packages that a spec names, in any of the ways that dnf allows.
func (t *dnfTask) find(ctx context.Context, spec string) (found []rpmPackage, err error) {
	name, operator, version := cutComparison(spec)
	for _, p := range t.installed {
		if p.answersTo(name) && (operator == "" || holds(p.compareTo(version), operator)) {
			found = append(found, p)
		}
	}
	if len(found) > 0 || operator != "" {
		return found, nil
	}
	return rpmProviders(ctx, t.Host, t.root, spec)
}

// newerInstalled reports whether spec names a version of a package, such as foo-1.0, that the host is already past.
func (t *dnfTask) newerInstalled(spec string) bool {
	name, operator, version := cutComparison(spec)
	return slices.ContainsFunc(t.installed, func(p rpmPackage) bool {
		if operator != "" {
			return p.name == name && !strings.Contains(operator, ">") && p.compareTo(version) >= 0
		}
		version, found := strings.CutPrefix(strings.TrimSuffix(spec, "."+p.architecture), p.name+"-")
		return found && version != "" && '0' <= version[0] && version[0] <= '9' && p.compareTo(strings.TrimRight(version, "*.")) > 0
	})
}

// planInstallation leaves out what the host has, so that a task with nothing to do never starts dnf.
func (t *dnfTask) planInstallation(ctx context.Context, specs []string, latest bool) ([]dnfStep, error) {
	install, upgrade, downgrade := dnfStep{verb: "install"}, dnfStep{verb: "upgrade"}, dnfStep{verb: "downgrade"}
	for _, spec := range specs {
		spec, present, newer, err := t.examine(ctx, spec)
		if err != nil {
			return nil, err
		}
		if group, found := strings.CutPrefix(spec, "@"); found {
			t.notes = append(t.notes, "Group "+group+" installed.")
		} else if isRPMFile(spec) {
			t.notes = append(t.notes, "Installed "+spec)
		}
		// A group or a pattern may stand for more than is installed.
		open := strings.HasPrefix(spec, "@") || strings.ContainsAny(spec, "*?[")
		switch {
		case newer && !t.Args.Bool("allow_downgrade"):
		case newer && t.generation == yum3:
			downgrade.specs = append(downgrade.specs, spec)
		case present && !open:
		case latest && t.Args.Bool("update_only"):
			if !present && !open {
				t.notes = append(t.notes, "Packages providing "+spec+" not installed due to update_only specified")
			}
		default:
			install.specs = append(install.specs, spec)
		}
		if latest && !isRPMFile(spec) && (present || strings.HasPrefix(spec, "@")) {
			upgrade.specs = append(upgrade.specs, spec)
		}
	}
	return slices.DeleteFunc([]dnfStep{install, downgrade, upgrade}, func(s dnfStep) bool { return len(s.specs) == 0 }), nil
}

func isRPMFile(spec string) bool { return isURL(spec) || strings.HasSuffix(spec, ".rpm") }

// examine says whether the host has what spec names, or a newer version. It downloads a URL, and returns the file.
func (t *dnfTask) examine(ctx context.Context, spec string) (local string, present, newer bool, err error) {
	if strings.HasPrefix(spec, "@") {
		return spec, false, false, nil
	}
	if !isRPMFile(spec) {
		found, err := t.find(ctx, spec)
		return spec, len(found) > 0, len(found) == 0 && !installsSideBySide(spec) && t.newerInstalled(spec), err
	}
	file, wanted, err := t.packageFile(ctx, spec)
	for _, p := range t.installed {
		if p.name == wanted.name && (p.architecture == wanted.architecture || p.architecture == "noarch") {
			present, newer = present || p.compare(wanted) == 0, newer || p.compare(wanted) > 0
		}
	}
	return file, present, newer && !present && !installsSideBySide(wanted.name), err
}

// installsSideBySide is true of kernels, of which an older version is no downgrade.
func installsSideBySide(spec string) bool {
	return strings.HasPrefix(spec, "kernel") && !strings.HasPrefix(spec, "kernel-tools") && !strings.HasPrefix(spec, "kernel-headers")
}

func (t *dnfTask) packageFile(ctx context.Context, spec string) (file string, p rpmPackage, err error) {
	file = pypath.Abs(spec)
	if isURL(spec) {
		if file, err = downloadFile(ctx, t.Host, spec, t.Args.Bool("validate_certs")); err != nil {
			return "", p, err
		}
	}
	p, err = rpmInFile(ctx, t.Host, file)
	return file, p, err
}

func (t *dnfTask) planRemoval(ctx context.Context, specs []string) (steps []dnfStep, err error) {
	remove := dnfStep{verb: "remove"}
	for _, spec := range specs {
		if strings.HasPrefix(spec, "@") {
			steps = append(steps, dnfStep{verb: "remove", specs: []string{spec}})
			continue
		}
		if isRPMFile(spec) {
			_, p, err := t.packageFile(ctx, spec)
			if err != nil {
				return nil, err
			}
			spec = p.String()
		}
		found, err := t.find(ctx, spec)
		if err != nil {
			return nil, err
		}
		for _, p := range found {
			remove.specs = append(remove.specs, p.String())
		}
	}
	if len(remove.specs) > 0 {
		steps = append(steps, remove)
	}
	if t.Args.Bool("autoremove") {
		steps = append(steps, dnfStep{verb: "autoremove"})
	}
	return steps, nil
}
