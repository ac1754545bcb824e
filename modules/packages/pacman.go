package packages

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

func pacmanModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name: "community.general.pacman", Summary: "Install, upgrade and remove packages with pacman.", CheckMode: true,
			Traits: packageTraits("/etc/pacman.conf", "/etc/pacman.d"),
			Params: []module.Param{
				{Name: "name", Type: module.List, Elements: module.Str, Aliases: []string{"pkg", "package"},
					Doc: "Packages, groups, or the paths or URLs of package files."},
				{Name: "state", Default: "present", Choices: []any{"present", "installed", "latest", "absent", "removed"}, Doc: "What the packages should be."},
				{Name: "update_cache", Type: module.Bool, Doc: "Refresh the package databases first."},
				{Name: "upgrade", Type: module.Bool, Doc: "Upgrade every package."},
				{Name: "executable", Default: "pacman", Doc: "The program, which may be a wrapper with pacman's interface."},
				{Name: "extra_args", Default: "", Doc: "Further options for installing and removing."},
				{Name: "update_cache_extra_args", Default: "", Doc: "Further options for refreshing."},
				{Name: "upgrade_extra_args", Default: "", Doc: "Further options for upgrading."},
				{Name: "reason", Choices: []any{"explicit", "dependency"}, Doc: "The install reason to record."},
				{Name: "reason_for", Default: "new", Choices: []any{"new", "all"}, Doc: "Whether `reason` applies to packages that were installed already."},
				flag("force", "Remove packages that others need, and refresh databases that are current."),
				flag("remove_nosave", "Keep no copy of changed configuration files when removing."),
			},
			Rules:           module.Rules{RequiredOneOf: [][]string{{"name", "update_cache", "upgrade"}}, MutuallyExclusive: [][]string{{"name", "upgrade"}}},
			Uninterruptible: true,
		},
		Run: runPacman,
	}
}

// pacmanTask is one run of the pacman module. Its result grows with each step.
type pacmanTask struct {
	*module.Call
	result   *value.Dict
	messages []string
}

func runPacman(ctx context.Context, call *module.Call) (*value.Dict, error) {
	t, args := &pacmanTask{Call: call, result: value.DictOf("changed", false)}, call.Args
	err := refuseOptions(args.Strings("name"))
	if err == nil && args.Bool("update_cache") {
		err = t.refresh(ctx)
	}
	switch state := args.String("state"); {
	case err != nil:
	case args.Bool("upgrade"):
		err = t.upgrade(ctx)
	case len(args.List("name")) == 0 && args.Bool("update_cache"):
	case len(args.List("name")) == 0:
		t.messages = append(t.messages, "Nothing to do")
	case state == "absent" || state == "removed":
		err = t.remove(ctx)
	default:
		err = t.install(ctx, state == "latest")
	}
	return t.result.Set("msg", strings.Join(t.messages, "\n")), err
}

// command splits the parameter named by extra, if any, into further options.
func (t *pacmanTask) command(extra string, args ...string) (host.Command, error) {
	options, err := shlex.Split(t.Args.String(extra))
	if err != nil {
		return host.Command{}, err
	}
	return tool(t.Host, t.Args.String("executable"), append(options, args...)...)
}

// query returns the lines that pacman prints. It exits 1 for an empty answer as for a fault, so that is no error.
func (t *pacmanTask) query(ctx context.Context, args ...string) ([]string, error) {
	command, err := tool(t.Host, t.Args.String("executable"), args...)
	if err != nil {
		return nil, err
	}
	output, err := t.Host.Query(ctx, tracelessPacman(command))
	return lines(output.Stdout), err
}

func (t *pacmanTask) run(ctx context.Context, change host.PackageChange, problem, extra string, args ...string) error {
	command, err := t.command(extra, args...)
	if err != nil || t.Check {
		host.Preview(t.Host, change)
		return err
	}
	output, err := transact(ctx, t.Call, change, command)
	for name, text := range map[string]string{"stdout": output.Stdout, "stderr": output.Stderr} {
		if text != "" {
			t.result.Set(name, t.result.Text(name)+text)
		}
	}
	if err == nil && output.Code != 0 {
		err = module.Failf(value.DictOf("changed", false, "cmd", command.Argv), "%s", problem)
	}
	return err
}

// report notes a change, worded for a real run or for check mode. N stands for the number of packages.
func (t *pacmanTask) report(done, predicted string, packages, before, after []string) {
	if t.Check {
		done = predicted
	}
	t.messages = append(t.messages, strings.Replace(done, "N", strconv.Itoa(len(packages)), 1))
	text := func(items []string) string {
		return strings.Join(append(slices.Sorted(slices.Values(items)), ""), "\n")
	}
	t.result.Set("changed", true).Set("packages", slices.Sorted(slices.Values(packages))).Set("diff", value.DictOf("before", text(before), "after", text(after)))
}

func (t *pacmanTask) refresh(ctx context.Context) error {
	if t.Check {
		host.Preview(t.Host, host.IndexRefresh{})
		t.messages = append(t.messages, "Would have updated the package db")
		t.result.Set("changed", true).Set("cache_updated", true)
		return nil
	}
	before, err := t.query(ctx, "--sync", "--list")
	if err != nil {
		return err
	}
	force := t.Args.Bool("force")
	t.result.Set("cache_updated", false)
	if err := t.run(ctx, host.PackageChange{}, "could not update package db", "update_cache_extra_args",
		arguments(always("--sync", "--refresh"), when(force, "--refresh"))...); err != nil {
		return err
	}
	after, err := t.query(ctx, "--sync", "--list")
	updated := force || !slices.Equal(before, after)
	t.messages = append(t.messages, "Updated package db")
	t.result.Set("changed", updated).Set("cache_updated", updated)
	return err
}

// upgradable gives the installed and the newer version of each package that has one.
func (t *pacmanTask) upgradable(ctx context.Context) (map[string][2]string, error) {
	listed, err := t.query(ctx, "--query", "--upgrades")
	upgrades := map[string][2]string{}
	for _, line := range listed {
		if words := strings.Fields(line); len(words) == 4 && words[2] == "->" { // a fifth word marks an ignored one
			upgrades[words[0]] = [2]string{words[1], words[3]}
		}
	}
	return upgrades, err
}

func (t *pacmanTask) upgrade(ctx context.Context) error {
	upgrades, err := t.upgradable(ctx)
	if err != nil || len(upgrades) == 0 {
		t.messages = append(t.messages, "Nothing to upgrade")
		return err
	}
	var names, before, after []string
	for name, versions := range upgrades {
		names, before, after = append(names, name), append(before, name+"-"+versions[0]), append(after, name+"-"+versions[1])
		t.previewStep(installStep(name, versions[0], versions[1], false))
	}
	if err := t.run(ctx, host.PackageChange{Names: names}, "Could not upgrade", "upgrade_extra_args", "--sync", "--sysupgrade", "--quiet", "--noconfirm"); err != nil {
		return err
	}
	t.report("System upgraded", "N packages would have been upgraded", names, before, after)
	return nil
}

func (t *pacmanTask) previewStep(step host.PackageStep) {
	host.Preview(t.Host, host.Transaction{Steps: []host.PackageStep{step}})
}
