package packages

import (
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/module"
)

// dnfStep is one transaction.
type dnfStep struct {
	verb  string
	specs []string
	// orInstall installs the group instead, if it isn't there to upgrade.
	orInstall bool
}

// dnfWork sorts a task's specs by what is to be done with them.
type dnfWork struct {
	install, downgrade, upgrade []string
	groups                      []dnfStep
}

func (w *dnfWork) steps() []dnfStep {
	steps := []dnfStep{{verb: "install", specs: w.install}, {verb: "downgrade", specs: w.downgrade}, {verb: "upgrade", specs: w.upgrade}}
	return append(slices.DeleteFunc(steps, func(s dnfStep) bool { return len(s.specs) == 0 }), w.groups...)
}

func isGroup(spec string) bool   { return strings.HasPrefix(spec, "@") }
func isRPMFile(spec string) bool { return isURL(spec) || strings.HasSuffix(spec, ".rpm") }

// planInstallation leaves out what the host has: `dnf install` would upgrade it, or downgrade it unasked.
func (t *dnfTask) planInstallation(ctx context.Context, specs []string, latest bool) ([]dnfStep, error) {
	var work dnfWork
	for _, spec := range specs {
		var err error
		switch {
		case isGroup(spec) && t.generation == dnf5:
			err = t.planDnf5Group(ctx, &work, spec)
		case isGroup(spec):
			t.planGroup(&work, spec, latest)
		case isRPMFile(spec):
			err = t.planFile(ctx, &work, spec)
		default:
			err = t.planPackage(ctx, &work, spec, latest)
		}
		if err != nil {
			return nil, err
		}
	}
	return work.steps(), nil
}

func (t *dnfTask) planGroup(work *dnfWork, spec string, latest bool) {
	if latest {
		work.groups = append(work.groups, dnfStep{verb: "upgrade", specs: []string{spec}, orInstall: !t.Args.Bool("update_only")})
		return
	}
	t.notes = append(t.notes, "Group "+spec[1:]+" installed.")
	work.install = append(work.install, spec)
}

func (t *dnfTask) planPackage(ctx context.Context, work *dnfWork, spec string, latest bool) error {
	host, err := t.standingOf(ctx, spec)
	if err != nil {
		return err
	}
	updateOnly := t.Args.Bool("update_only")
	// With dnf5 and yum, update_only needs `latest` to upgrade anything.
	upgrading := latest || updateOnly && t.generation == dnf4
	leftToDnf := isPattern(spec) && (t.Dialect.DnfResolvesPatterns || t.generation == yum3)
	switch {
	case updateOnly && strings.HasPrefix(spec, "/") && t.generation == dnf4: // Ansible passes over a file's name
	case updateOnly && !host.met:
		t.noteNotUpdated(spec)
	case updateOnly:
		if upgrading {
			work.upgrade = append(work.upgrade, spec)
		}
	case leftToDnf:
		work.install = append(work.install, spec)
		if upgrading && host.met {
			work.upgrade = append(work.upgrade, spec)
		}
	case host.surpassed && !t.Args.Bool("allow_downgrade"):
	case host.met && upgrading:
		work.upgrade = append(work.upgrade, spec)
	case host.surpassed:
		t.planDowngrade(work, spec)
	case !host.met:
		work.install = append(work.install, spec)
	}
	return nil
}

func (t *dnfTask) noteNotUpdated(spec string) {
	t.notes = append(t.notes, "Packages providing "+spec+" not installed due to update_only specified")
}

func (t *dnfTask) planDowngrade(work *dnfWork, spec string) {
	if t.generation == yum3 {
		work.downgrade = append(work.downgrade, spec)
	} else {
		work.install = append(work.install, spec)
	}
}

func (t *dnfTask) planFile(ctx context.Context, work *dnfWork, spec string) error {
	file, wanted, err := t.packageFile(ctx, spec)
	if err != nil {
		return err
	}
	if t.generation != dnf5 {
		t.notes = append(t.notes, "Installed "+file)
	}
	present := slices.ContainsFunc(t.installed, func(p rpmPackage) bool { return orderRPMs(p, wanted) == 0 })
	sideBySide := t.generation == yum3 && installsSideBySide(wanted.name)
	switch {
	case present || t.Args.Bool("update_only"):
	case sideBySide || !t.hasNewerThan(wanted):
		work.install = append(work.install, file)
	case t.Args.Bool("allow_downgrade"):
		t.planDowngrade(work, file)
	}
	return nil
}

// packageFile reads the package in a file, which it downloads first if spec is a URL.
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
		if isGroup(spec) {
			groups := []string{spec}
			if t.generation == dnf5 {
				if groups, err = t.dnf5Groups(ctx, spec); err != nil {
					return nil, err
				}
			}
			steps = append(steps, dnfStep{verb: "remove", specs: groups})
			continue
		}
		found, err := t.removable(ctx, spec)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 && t.generation == dnf4 {
			t.noteUnmatched(spec)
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

func (t *dnfTask) noteUnmatched(spec string) {
	switch {
	case t.Dialect.DnfNotesEveryUnmatched:
		t.notes = append(t.notes, "No match for argument: "+spec)
	case strings.Contains(spec, "*"):
		t.notes = append(t.notes, spec+" is not installed")
	}
}

func (t *dnfTask) removable(ctx context.Context, spec string) ([]rpmPackage, error) {
	if !isRPMFile(spec) {
		return t.installedMatches(ctx, spec)
	}
	if t.generation != yum3 {
		return nil, module.Failf(value.DictOf("results", value.NewList()), "Cannot remove paths -- please specify package name.")
	}
	_, p, err := t.packageFile(ctx, spec)
	return t.installedByName(p.String()), err
}
