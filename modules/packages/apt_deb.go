package packages

import (
	"context"
	"errors"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// installFiles installs .deb files with dpkg, after what they depend on with apt.
func (t *aptTask) installFiles(ctx context.Context) (*value.Dict, error) {
	list := t.Args.String("deb")
	if isURL(list) {
		var err error
		if list, err = downloadFile(ctx, t.Host, list, true); err != nil {
			return nil, err
		}
	}
	var files, names, needed []string
	var steps []host.PackageStep
	for file := range strings.SplitSeq(list, ",") {
		deb, err := t.readDeb(ctx, asOperand(file))
		if err != nil {
			return nil, err
		}
		if current := t.status.get(deb.key); current.onDisk() && compareDebVersions(deb.version, current.version) == 0 {
			continue
		}
		dependencies, err := t.admit(ctx, deb)
		if err != nil {
			return nil, err
		}
		files = append(files, deb.file)
		names = append(names, deb.key)
		needed = append(needed, dependencies...)
		steps = append(steps, t.fileStep(deb))
	}
	if len(files) == 0 {
		return value.DictOf("changed", false, "stdout", "", "stderr", "", "diff", ""), nil
	}
	prepared, err := t.installDependencies(ctx, needed)
	if err != nil {
		return prepared, err
	}
	host.Preview(t.Host, host.Transaction{Steps: steps})
	var options []string
	for name := range strings.FieldsFuncSeq(t.Args.String("dpkg_options"), func(r rune) bool { return r == ',' }) {
		options = append(options, "--"+name)
	}
	run, err := t.aptGet(ctx, aptRun{program: "dpkg", guarded: true, change: host.PackageChange{Names: names}, args: arguments(
		always(options...), when(t.Check, "--simulate"), when(t.Args.Bool("force"), "--force-all"), always("-i"), always(files...))})
	if err != nil {
		return nil, err
	}
	stdout, stderr := prepared.Text("stdout")+run.Stdout, prepared.Text("stderr")+run.Stderr
	if run.Code != 0 {
		return value.DictOf("stdout", stdout, "stderr", stderr), module.Failf(nil, "dpkg %s failed", strings.Join(run.argv[1:], " "))
	}
	diff := value.DictOf("prepared", aptSummary(run.Stdout))
	if before := prepared.Dict("diff"); before.Has("prepared") {
		diff.Set("prepared", before.Text("prepared")+"\n\n"+run.Stdout)
	}
	return value.DictOf("changed", true, "stdout", stdout, "stderr", stderr, "diff", diff), nil
}

func (t *aptTask) fileStep(deb *debFile) host.PackageStep {
	if current := t.status.get(deb.key); current.onDisk() {
		return debStep(deb.key, current.version, deb.version)
	}
	return debStep(deb.key, "", deb.version)
}

func (t *aptTask) readDeb(ctx context.Context, file string) (*debFile, error) {
	control, err := ask(ctx, t.Host, "dpkg-deb", "--field", file)
	if err != nil {
		return nil, err
	}
	if control.Code == 0 {
		for field := range paragraphs(strings.ReplaceAll(control.Stdout, "\n ", " ")) {
			return newDebFile(file, field, t.status), nil
		}
	}
	return nil, module.Failf(nil, "Unable to install package: %s", strings.TrimSpace(control.Stderr))
}

// admit decides whether a file may be installed, and returns the packages to install before it. Each file is judged
// against the host as it is, without regard to the task's other files.
func (t *aptTask) admit(ctx context.Context, deb *debFile) ([]string, error) {
	check := &debCheck{host: t.Host, status: t.status, release: t.Args.String("default_release"), deb: deb}
	err := check.run(ctx)
	if objection, objected := errors.AsType[debObjection](err); objected {
		// An objection that is overruled ends the check too, and dpkg judges the rest.
		if !t.Args.Bool("force") && (objection != errDowngrade || !t.Args.Bool("allow_downgrade")) {
			return nil, module.Failf(nil, "%s", objection)
		}
		err = nil
	}
	if err != nil || !t.Args.Bool("install_recommends") {
		return check.needed, err
	}
	recommended, err := check.recommended(ctx)
	return slices.Concat(check.needed, recommended), err
}

// installDependencies installs those that are missing. As under Ansible, one that is merely too old isn't upgraded.
func (t *aptTask) installDependencies(ctx context.Context, names []string) (*value.Dict, error) {
	specs := make([]aptSpec, len(names))
	for i, name := range names {
		specs[i] = parseAptSpec(name)
	}
	result, err := t.install(ctx, specs, aptGoal{state: "present"})
	if err != nil || len(names) == 0 || t.Check || !t.Dialect.DebDependenciesAutomatic {
		return result, err
	}
	return result, t.mark(ctx, "auto", names)
}

// asOperand keeps a file's name from being taken for an option, or by apt for a package.
func asOperand(file string) string {
	if strings.HasPrefix(file, "./") || strings.HasPrefix(file, "../") {
		return file
	}
	return pypath.Abs(file)
}
