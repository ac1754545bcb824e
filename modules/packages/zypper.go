package packages

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
)

// zypper's exit codes that need handling.
const (
	zypperNoRepositories = 6
	zypperWantsReboot    = 102
	zypperUpdatedItself  = 103
	zypperNotFound       = 104
	zypperSkippedRepo    = 106
	zypperScriptFailed   = 107
)

func zypperModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name: "community.general.zypper", Summary: "Install, upgrade and remove packages with zypper.", CheckMode: true,
			Traits: packageTraits("/etc/zypp"),
			Params: []module.Param{
				{Name: "name", Type: module.List, Elements: module.Str, Required: true, Aliases: []string{"pkg"},
					Doc: "Names, `foo>=1.0`, .rpm paths and URLs, or `*` for everything. A leading `-` removes, and `+` installs."},
				{Name: "state", Default: "present", Choices: []any{"absent", "installed", "latest", "present", "removed", "dist-upgrade"},
					Doc: "`dist-upgrade` needs the name `*`."},
				{Name: "type", Default: "package", Choices: []any{"package", "patch", "pattern", "product", "srcpackage", "application"},
					Doc: "What the names stand for."},
				{Name: "extra_args_precommand", Doc: "Global options for zypper."},
				{Name: "extra_args", Doc: "Options for zypper's subcommand."},
				{Name: "disable_recommends", Type: module.Bool, Default: true, Doc: "Leave out recommended packages."},
				{Name: "quiet", Type: module.Bool, Default: true, Doc: "Pass --quiet."},
				flag("update_cache", "Refresh the repositories first.", "refresh"),
				flag("auto_import_keys", "Trust repositories' new keys."),
				flag("disable_gpg_check", "Install packages without checking their signatures."),
				flag("force", "Allow reinstalling, downgrading, and a change of vendor or architecture."),
				flag("force_resolution", "Let the solver settle conflicts by itself."),
				flag("oldpackage", "Allow an older version to replace a newer one. A name with a version implies it."),
				flag("allow_vendor_change", "Let `dist-upgrade` change a package's vendor."),
				flag("replacefiles", "Overwrite other packages' files."),
				flag("clean_deps", "With `absent`, also remove dependencies that nothing else needs."),
				flag("simple_errors", "After a failure, give zypper's messages instead of its XML."),
				flag("skip_post_errors", "Succeed even if a package's install script failed."),
			},
			Uninterruptible: true,
		},
		Run: runZypper,
	}
}

func runZypper(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args, state := call.Args, call.Args.String("state")
	names := slices.DeleteFunc(args.Strings("name"), func(name string) bool { return name == "" })
	if args.Bool("update_cache") {
		host.Preview(call.Host, host.IndexRefresh{})
	}
	if args.Bool("update_cache") && !call.Check {
		if result, _, err := zypperTransaction(ctx, call, "refresh", nil); err != nil {
			return result, err
		}
	}
	verb, targets, err := planZypper(ctx, call, names)
	if err != nil {
		return nil, err
	}
	result, changes := value.DictOf("rc", 0), zypperChanges{}
	if verb != "" {
		if result, changes, err = zypperTransaction(ctx, call, verb, targets); err != nil {
			return result, err
		}
	}
	host.Preview(call.Host, host.Transaction{Steps: changes.steps()})
	if len(changes.order) == 0 {
		result.Delete("stdout")
		result.Delete("stderr")
	}
	if call.Diff {
		result.Set("diff", value.DictOf("prepared", changes.diff()))
	}
	return result.Set("changed", len(changes.order) > 0).Set("name", names).Set("state", state).Set("update_cache", args.Bool("update_cache")), nil
}

// planZypper returns the subcommand and its targets, or "" if there is nothing to do.
func planZypper(ctx context.Context, call *module.Call, names []string) (verb string, targets []string, err error) {
	state, patches := call.Args.String("state"), call.Args.String("type") == "patch"
	removing := state == "absent" || state == "removed"
	switch everything := slices.Equal(names, []string{"*"}); {
	case everything && (state == "latest" || state == "dist-upgrade") && patches:
		return "patch", nil, nil
	case everything && state == "latest":
		return "update", nil, nil
	case everything && state == "dist-upgrade":
		return "dist-upgrade", nil, nil
	case state == "dist-upgrade":
		return "", nil, module.Failf(nil, "Can not dist-upgrade specific packages.")
	case removing && slices.ContainsFunc(names, isRPMFile):
		return "", nil, module.Failf(nil, "Can not remove via URL.")
	case removing && patches:
		return "", nil, module.Failf(nil, "Can not remove patches.")
	case removing && slices.ContainsFunc(names, func(name string) bool { return name[0] == '+' }):
		return "", nil, module.Failf(nil, "Can not combine '+' prefix with state=remove/absent.")
	}
	var installed []zypperSolvable
	if state != "latest" && len(names) > 0 {
		if installed, err = zypperInstalled(ctx, call, names); err != nil {
			return "", nil, err
		}
	}
	for _, name := range names {
		spec, unwanted := strings.TrimLeft(name, "+-~"), removing || name[0] == '-' || name[0] == '~'
		bare, operator, _ := cutComparison(spec)
		present := slices.ContainsFunc(installed, func(s zypperSolvable) bool { return s.Name == bare })
		switch {
		case state != "latest" && present != unwanted && (operator == "" || removing):
		case removing || isRPMFile(spec):
			targets = append(targets, spec)
		case unwanted:
			targets = append(targets, "-"+spec)
		default:
			targets = append(targets, "+"+spec)
		}
	}
	if len(targets) == 0 {
		return "", nil, nil
	}
	return map[bool]string{true: "remove", false: "install"}[removing], targets, nil
}

func zypperInstalled(ctx context.Context, call *module.Call, names []string) ([]zypperSolvable, error) {
	bare := make([]string, len(names))
	for i, name := range names {
		bare[i], _, _ = cutComparison(strings.TrimLeft(name, "+-~"))
	}
	command, err := zypperCommand(call, "search", bare)
	if err != nil {
		return nil, err
	}
	output, err := call.Host.Query(ctx, command)
	if err == nil && !slices.Contains([]int{0, zypperNotFound, zypperSkippedRepo}, output.Code) {
		err = module.Failf(value.DictOf("rc", output.Code, "stdout", output.Stdout, "stderr", output.Stderr, "cmd", command.Argv),
			"Zypper run command failed with return code %d.", output.Code)
	}
	return readZypperReport(output.Stdout).Found, err
}

func zypperCommand(call *module.Call, verb string, targets []string) (host.Command, error) {
	args, refreshing := call.Args, verb == "refresh"
	installing := !refreshing && verb != "search" && verb != "remove"
	versioned := slices.ContainsFunc(targets, func(target string) bool { return strings.ContainsAny(target, "<=>") })
	global, err := shlex.Split(args.String("extra_args_precommand"))
	if err != nil {
		return host.Command{}, err
	}
	command, err := tool(call.Host, "zypper", arguments(
		always("--non-interactive", "--xmlout"), when(args.Bool("quiet"), "--quiet"), always(global...),
		when((installing || refreshing) && args.Bool("disable_gpg_check"), "--no-gpg-checks"),
		when(refreshing && args.Bool("auto_import_keys"), "--gpg-auto-import-keys"), when(verb == "search", "--disable-repositories"),
		always(verb), when(verb != "patch" && verb != "dist-upgrade" && !refreshing, "--type", args.String("type")),
		when(call.Check && verb != "search", "--dry-run"), when(installing, "--auto-agree-with-licenses"),
		when(installing && args.Bool("disable_recommends"), "--no-recommends"), when(installing && args.Bool("force"), "--force"),
		when(installing && args.Bool("force_resolution"), "--force-resolution"),
		when(installing && (args.Bool("oldpackage") || versioned), "--oldpackage"), when(installing && args.Bool("replacefiles"), "--replacefiles"),
		when(verb == "remove" && args.Bool("clean_deps"), "--clean-deps"),
		when(verb == "dist-upgrade" && args.Bool("allow_vendor_change"), "--allow-vendor-change"),
		when(verb != "search" && !refreshing, strings.Fields(args.String("extra_args"))...),
		when(verb == "search", "--match-exact", "--details", "--installed-only", "--"),
		when(verb == "install", "--"), always(targets...))...)
	// On a read-only root, changes go to a new snapshot.
	if wrapper := "/usr/sbin/transactional-update"; hostfs.Exists(call.Host, wrapper) && !call.Host.Access("/usr", hostfs.Writable) {
		command.Argv = append([]string{wrapper, "--continue", "--drop-if-no-change", "--quiet", "run"}, command.Argv...)
	}
	command.Env = append(command.Env, "ZYPP_LOCK_TIMEOUT="+cmp.Or(call.Host.Getenv("ZYPP_LOCK_TIMEOUT"), "60"))
	return tracelessZypper(command, verb != "search"), err
}

func zypperTransaction(ctx context.Context, call *module.Call, verb string, targets []string) (result *value.Dict, changes zypperChanges, err error) {
	command, err := zypperCommand(call, verb, targets)
	if err != nil {
		return nil, changes, err
	}
	change := host.PackageChange{Remove: verb == "remove"}
	for _, target := range targets {
		if name, _, _ := cutComparison(strings.TrimPrefix(target, "+")); !strings.HasPrefix(name, "-") {
			change.Names = append(change.Names, name)
		}
	}
	output, err := transact(ctx, call, change, command)
	report := readZypperReport(output.Stdout)
	changes.add(report)
	if err == nil && output.Code == zypperUpdatedItself && !call.Check {
		output, err = transact(ctx, call, change, command)
		report = readZypperReport(output.Stdout)
		changes.add(report)
	}
	result = value.DictOf("rc", output.Code, "cmd", command.Argv, "stdout", output.Stdout, "stderr", output.Stderr)
	switch code := output.Code; {
	case err != nil:
		return nil, changes, err
	case code == 0 || code == zypperWantsReboot || code == zypperUpdatedItself || code == zypperSkippedRepo:
	case code == zypperScriptFailed && call.Args.Bool("skip_post_errors"):
		result.Set("failed", false) // despite `rc`
	case code == zypperNotFound && len(report.Messages) > 0:
		err = module.Failf(nil, "%s", report.Messages[len(report.Messages)-1].Text)
	default:
		if call.Args.Bool("simple_errors") {
			result.Set("stdout", report.problems())
		}
		err = module.Failf(nil, "Zypper run command failed with return code %d.", code)
	}
	return result, changes, err
}
