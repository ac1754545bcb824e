package packages

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// dnfGeneration tells apart the three programs whose command lines nearly agree.
type dnfGeneration int

const (
	yum3 dnfGeneration = iota
	dnf4
	dnf5
)

// dnfTask is one run of the dnf, dnf5 or yum module.
type dnfTask struct {
	*module.Call
	program, root string
	generation    dnfGeneration
	installed     []rpmPackage
	named         *rpmMatches // what the specs match by name, once dnf has been asked
	notes         []string    // for `results`
	// repositoryOptions is nil until chooseRepositories has had something to choose.
	repositoryOptions []string
}

func newDnfTask(call *module.Call, moduleName string) (*dnfTask, error) {
	programs := []string{"dnf", "dnf5", "yum"}
	switch backend := call.Args.String("use_backend"); {
	case moduleName == "dnf5" || backend == "dnf5":
		programs = []string{"dnf5"}
	case backend == "dnf4" || backend == "yum4":
		programs = []string{"dnf4", "dnf-3", "dnf"}
	}
	for _, program := range programs {
		if path, found := call.Host.LookPath(program); found {
			t := &dnfTask{Call: call, program: path, generation: dnf4, root: pypath.Abs(call.Args.String("installroot"))}
			switch pypath.Base(pypath.Real(call.Host, path)) {
			case "dnf5":
				t.generation = dnf5
			case "yum":
				t.generation = yum3
			}
			return t, nil
		}
	}
	_, err := module.Require(call.Host, programs[0])
	return nil, err
}

// command is the program with the options that say where packages come from.
func (t *dnfTask) command(ctx context.Context, rest ...string) (host.Command, error) {
	err := t.chooseRepositories(ctx)
	return t.commandLine(slices.Concat(t.repositoryOptions, rest)...), err
}

// commandLine is command without the task's choice of repositories.
func (t *dnfTask) commandLine(rest ...string) host.Command {
	args := t.Args
	each := func(option, param string) option {
		values := strings.Join(commaSeparated(args.Strings(param)), ",")
		return when(values != "", option+"="+values)
	}
	spelt := func(older, newer string) string {
		if t.generation == dnf5 {
			return newer
		}
		return older
	}
	unexcluded := strings.Join(commaSeparated(args.Strings("disable_excludes")), ",")
	if unexcluded == "all" {
		unexcluded = spelt("all", "*")
	}
	argv := arguments(
		always(t.program), when(t.generation != dnf5, "--color=never"), each("--config", "conf_file"),
		when(t.root != "/", "--installroot="+t.root), when(t.root != "/" && t.generation == dnf5, "--use-host-config"),
		each("--releasever", "releasever"), when(args.Bool("cacheonly"), "--cacheonly"),
		each("--exclude", "exclude"),
		each(spelt("--disableplugin", "--disable-plugin"), "disable_plugin"), each(spelt("--enableplugin", "--enable-plugin"), "enable_plugin"),
		when(unexcluded != "", spelt("--disableexcludes=", "--setopt=disable_excludes=")+unexcluded),
		when(!args.Bool("sslverify"), "--setopt=sslverify=0"), always(rest...))
	return t.traceless(host.Command{Argv: argv, Env: englishLocale(t.Host)})
}

// query runs the program for an answer.
func (t *dnfTask) query(ctx context.Context, rest ...string) (string, error) {
	command, err := t.command(ctx, rest...)
	if err != nil {
		return "", err
	}
	return t.answer(ctx, command)
}

func (t *dnfTask) answer(ctx context.Context, command host.Command) (string, error) {
	output, err := t.Host.Query(ctx, command)
	if err == nil && output.Code != 0 {
		err = t.failure(output)
	}
	return output.Stdout, err
}

// refresh is a query, since the cache is the package manager's own affair: any query may rewrite it, in check mode too.
func (t *dnfTask) refresh(ctx context.Context) error {
	words := []string{"--assumeyes", "makecache", "--refresh"}
	if t.generation == yum3 {
		words = []string{"clean", "expire-cache"}
	}
	_, err := t.query(ctx, words...)
	return err
}

func (t *dnfTask) transactionArguments(step dnfStep) []string {
	args, adding := t.Args, step.verb != "remove" && step.verb != "autoremove"
	set := func(name string, on bool) string {
		return "--setopt=" + name + "=" + map[bool]string{true: "1", false: "0"}[on]
	}
	modern, downloading := t.generation != yum3, adding && args.Bool("download_only")
	folder := "--downloaddir=" + args.String("download_dir")
	// An advisory is met by the version that it names, not by the newest.
	verb, advised := step.verb, step.verb == "upgrade" && (args.Bool("security") || args.Bool("bugfix"))
	if advised && t.generation == dnf4 {
		verb = "upgrade-minimal"
	}
	selecting := arguments(
		when(args.Bool("skip_broken"), "--skip-broken"),
		when(advised && args.Bool("security"), "--security"), when(advised && args.Bool("bugfix"), "--bugfix"))
	if t.generation == dnf5 {
		folder, selecting = "--setopt=destdir="+args.String("download_dir"), t.dnf5Options(step)
	}
	return arguments(
		when(t.Check, "--assumeno"), when(!t.Check, "--assumeyes"),
		always(set("clean_requirements_on_remove", args.Bool("autoremove"))), when(modern, set("install_weak_deps", args.Bool("install_weak_deps"))),
		when(modern && args.Given("best"), set("best", args.Bool("best"))), when(modern && args.Given("nobest"), set("best", !args.Bool("nobest"))),
		when(args.Bool("disable_gpg_check"), "--nogpgcheck"),
		// Like Ansible, check signatures unless the repository itself says otherwise.
		when(modern && !args.Bool("disable_gpg_check"), set("gpgcheck", true), set("localpkg_gpgcheck", true)),
		when(!modern && !args.Bool("skip_broken"), set("skip_missing_names_on_install", false)),
		always(verb), when(adding, selecting...), when(adding && modern && args.Bool("allowerasing"), "--allowerasing"),
		when(downloading, "--downloadonly"), when(downloading && !t.Check && args.String("download_dir") != "", folder),
		always(step.specs...))
}

// run makes one transaction, and adds what it announced to the table.
func (t *dnfTask) run(ctx context.Context, step dnfStep, table *dnfTable) error {
	change := host.PackageChange{Names: step.specs, Remove: step.verb == "remove"}
	if change.Remove && t.generation == dnf5 && !t.Args.Bool("allowerasing") {
		if err := t.refuseDependants(ctx, step); err != nil {
			return err
		}
	}
	command, err := t.command(ctx, t.transactionArguments(step)...)
	if err != nil {
		return err
	}
	output, err := transact(ctx, t.Call, change, command)
	if err != nil {
		return err
	}
	said := output.Stdout + output.Stderr
	if step.verb != "install" && len(step.specs) == 1 && isGroup(step.specs[0]) {
		// Upgrading or removing a group that isn't installed is an error to dnf, but not to the task.
		missing := strings.Contains(said, "is not installed") || strings.Contains(said, "No groups marked")
		switch group := step.specs[0][1:]; {
		case missing && step.orInstall:
			t.notes = append(t.notes, "Group "+group+" installed.")
			return t.run(ctx, dnfStep{verb: "install", specs: step.specs}, table)
		case missing:
			return nil
		case step.verb == "upgrade":
			t.notes = append(t.notes, "Group "+group+" upgraded.")
		}
	}
	declined := t.Check && (strings.Contains(said, "Operation aborted") || strings.Contains(said, "Exiting on user command"))
	if output.Code != 0 && !declined {
		return t.failure(output)
	}
	if step.verb == "install" && t.generation != dnf5 {
		t.notes = append(t.notes, missingPackages(output)...) // skip_broken let them pass
	}
	table.read(output.Stdout)
	return nil
}

// perform runs the transactions, and words the result as Ansible does.
func (t *dnfTask) perform(ctx context.Context, steps []dnfStep) (*value.Dict, error) {
	var table dnfTable
	for _, step := range steps {
		if err := t.run(ctx, step, &table); err != nil {
			return nil, err
		}
	}
	if len(steps) > 0 && !t.Check && !t.Args.Bool("download_only") {
		after, err := rpmInstalled(ctx, t.Host, t.root)
		if err != nil {
			return nil, err
		}
		table.settle(t.installed, after)
	}
	if len(steps) > 0 && !t.Args.Bool("download_only") {
		host.Preview(t.Host, host.Transaction{Steps: table.steps(t.installed)})
	}
	results, changed := t.describe(&table)
	message := ""
	switch {
	case !changed:
		message = "Nothing to do"
	case t.Check:
		message = "Check mode: No changes made, but would have if not in check mode"
	}
	return value.DictOf("msg", message, "changed", changed, "results", append(t.notes, results...), "rc", 0), nil
}

func missingPackages(output host.Output) (missing []string) {
	for _, line := range lines(output.Stdout + output.Stderr) {
		if spec, found := strings.CutPrefix(line, "No match for argument: "); found {
			missing = append(missing, "No package "+spec+" available.")
		} else if _, spec, found := strings.Cut(line, "filtering for argument: "); found {
			missing = append(missing, spec+" "+line)
		} else if strings.HasPrefix(line, "No package ") && strings.HasSuffix(line, " available.") {
			missing = append(missing, line)
		}
	}
	return missing
}

var missingGroup = regexp.MustCompile(`Module or Group '(.*)' is not available`)

// failure gives the messages that playbooks match on.
func (t *dnfTask) failure(output host.Output) error {
	if t.generation == dnf5 {
		return dnf5Failure(output)
	}
	missing, said := missingPackages(output), strings.TrimSpace(output.Stderr)
	if group := missingGroup.FindStringSubmatch(said); group != nil {
		return module.Failf(value.DictOf("results", value.NewList()), "No group %s available.", group[1])
	}
	details := value.DictOf("failures", missing, "results", value.NewList(), "rc", 1)
	_, problem, unsolved := strings.Cut(said, " Problem")
	switch {
	case len(missing) > 0:
		return module.Failf(details, "Failed to install some of the specified packages")
	case unsolved:
		return module.Failf(details, "Depsolve Error occurred: \n Problem%s", problem)
	case strings.Contains(said, "GPG check FAILED"):
		printed := lines(output.Stdout + said)
		reason := slices.IndexFunc(printed, func(line string) bool {
			return strings.Contains(line, "is not signed") || strings.HasPrefix(line, "Public key for")
		})
		return module.Failf(nil, "Failed to validate GPG signature: %s", printed[max(reason, 0)])
	}
	return module.Failf(details, "%s", strings.TrimPrefix(said, "Error: "))
}
