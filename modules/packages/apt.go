package packages

import (
	"context"
	"slices"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

func flag(name, doc string, aliases ...string) module.Param {
	return module.Param{Name: name, Type: module.Bool, Default: false, Aliases: aliases, Doc: doc}
}

func aptModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name: "ansible.builtin.apt", Summary: "Install, upgrade and remove Debian packages.", CheckMode: true,
			Traits: packageTraits("/etc/apt", dpkgSelections),
			Params: append([]module.Param{
				{Name: "package", Type: module.List, Elements: module.Str, Aliases: []string{"pkg", "name"},
					Doc: "Packages, as `foo`, `foo=1.0` or `foo>=1.0`. Names and exact versions may hold wildcards."},
				{Name: "state", Default: "present", Choices: []any{"absent", "build-dep", "fixed", "latest", "present"},
					Doc: "`build-dep` installs what building the packages needs, and `fixed` repairs broken dependencies."},
				{Name: "deb", Type: module.Path, Doc: "The path or URL of a .deb file to install, or several paths with commas between."},
				{Name: "upgrade", Default: "no", Choices: []any{"dist", "full", "no", "safe", "yes"},
					Doc: "Upgrade every package. `dist` and `full` may also remove some."},
				{Name: "update_cache", Type: module.Bool, Aliases: []string{"update-cache"}, Doc: "Update the package lists first."},
				{Name: "cache_valid_time", Type: module.Int, Default: 0, Doc: "Update the lists only if they are older than this many seconds."},
				{Name: "default_release", Aliases: []string{"default-release"}, Doc: "The release to prefer, as with `apt-get -t`."},
				{Name: "install_recommends", Type: module.Bool, Aliases: []string{"install-recommends"},
					Doc: "Whether to install recommended packages. The default is the host's."},
				{Name: "dpkg_options", Default: "force-confdef,force-confold", Doc: "Options for dpkg, without dashes and with commas between."},
				{Name: "policy_rc_d", Type: module.Int, Doc: "Make /usr/sbin/policy-rc.d exit with this code meanwhile. 101 keeps services from starting."},
				{Name: "lock_timeout", Type: module.Int, Default: 60, Doc: "How many seconds to wait for another process to release apt's or dpkg's lock."},
				{Name: "auto_install_module_deps", Type: module.Bool, Default: true, Doc: "Has no effect: goplay doesn't need python3-apt."},
				flag("purge", "Remove configuration files too."),
				flag("force", "Go ahead despite unsigned packages, downgrades and holds."),
				flag("autoremove", "Remove packages that nothing needs any more."),
				flag("autoclean", "Delete downloaded packages that the repositories no longer have."),
				flag("clean", "Delete every downloaded package first."),
				flag("fail_on_autoremove", "Fail rather than remove any package."),
				flag("only_upgrade", "Leave out the packages that aren't installed."),
				flag("force_apt_get", "Upgrade with apt-get even where aptitude is installed."),
				flag("allow_unauthenticated", "Install packages whose signature can't be checked.", "allow-unauthenticated"),
				flag("allow_downgrade", "Allow an older version to replace a newer one.", "allow-downgrade", "allow_downgrades", "allow-downgrades"),
				flag("allow_change_held_packages", "Allow changes to packages that are on hold."),
			}, aptUpdateParams()...),
			Rules:           module.Rules{MutuallyExclusive: [][]string{{"deb", "package", "upgrade"}}},
			Uninterruptible: true,
		},
		Run: runApt,
	}
}

// aptTask is one run of the apt module.
type aptTask struct {
	*module.Call
	status *dpkgStatus
}

func runApt(ctx context.Context, call *module.Call) (*value.Dict, error) {
	t, args := &aptTask{Call: call}, call.Args
	if _, err := module.Require(call.Host, "apt-get"); err != nil {
		return nil, err
	}
	names, upgrade := args.Strings("package"), args.String("upgrade")
	hasWork := len(names) > 0 || upgrade != "no" || args.String("deb") != ""
	if args.Bool("clean") {
		if result, err := t.clean(ctx); err != nil || !hasWork {
			return result, err
		}
	}
	cache, err := t.refresh(ctx)
	if err != nil {
		return nil, err
	}
	if !hasWork && (args.Bool("update_cache") || args.Int("cache_valid_time") != 0) {
		return value.DictOf("changed", cache.Value("cache_updated")).Update(cache), nil
	}
	if t.status, err = readDpkgStatus(call.Host); err != nil {
		return nil, err
	}
	switch state := args.String("state"); {
	case upgrade != "no":
		return t.upgrade(ctx, upgrade)
	case args.String("deb") != "" && state != "present":
		return nil, module.Failf(nil, "deb only supports state=present")
	case args.String("deb") != "":
		return t.installFiles(ctx)
	case slices.Contains(names, "*") && state == "latest":
		if slices.ContainsFunc(names, func(name string) bool { return name != "*" }) {
			return nil, module.Failf(nil, "unable to install additional packages when upgrading all installed packages")
		}
		return t.upgrade(ctx, "yes")
	}
	return t.manage(ctx, slices.DeleteFunc(names, func(name string) bool { return name == "*" }), cache)
}

// manage brings the named packages to the wanted state.
func (t *aptTask) manage(ctx context.Context, names []string, cache *value.Dict) (*value.Dict, error) {
	switch {
	case len(names) == 0 && t.Args.Bool("autoclean"):
		return t.tidy(ctx, "autoclean", "Del ")
	case len(names) == 0 && t.Args.Bool("autoremove"):
		return t.tidy(ctx, "autoremove", "The following packages will be REMOVED")
	}
	specs := make([]aptSpec, len(names))
	for i, name := range names {
		if strings.Count(name, "=") > 1 {
			return nil, module.Failf(nil, "invalid package spec: %s", name)
		}
		specs[i] = parseAptSpec(strings.TrimSpace(name))
	}
	specs, err := expandWildcards(ctx, t.Host, t.status, specs)
	if err != nil {
		return nil, err
	}
	if t.Args.String("state") == "absent" {
		return t.remove(ctx, specs)
	}
	result, err := t.install(ctx, specs, t.goal())
	if result != nil {
		result.Update(cache)
	}
	return result, err
}

// refresh updates the package lists if they are wanted fresher, and says whether and when they were updated.
func (t *aptTask) refresh(ctx context.Context) (*value.Dict, error) {
	before, validFor := aptUpdateTime(t.Host), time.Duration(t.Args.Int("cache_valid_time"))*time.Second
	after, updated := before, false
	if (t.Args.Bool("update_cache") || validFor != 0) && time.Since(before) > validFor {
		host.Preview(t.Host, host.IndexRefresh{})
		if !t.Check {
			if err := aptUpdate(ctx, t.Call, t.Args.Int("lock_timeout")); err != nil {
				return nil, err
			}
		}
		after = aptUpdateTime(t.Host)
		updated = t.Check || !after.Equal(before)
	}
	return value.DictOf("cache_updated", updated, "cache_update_time", after.Unix()), nil
}

func (t *aptTask) clean(ctx context.Context) (*value.Dict, error) {
	run, err := t.aptGet(ctx, aptRun{cacheOnly: true, args: arguments(when(t.Check, "--simulate"), always("clean"))})
	if err == nil && run.Code != 0 {
		err = module.Failf(value.DictOf("stdout", run.Stdout, "rc", run.Code), "apt-get clean failed")
	}
	return value.DictOf("changed", err == nil, "msg", run.Stdout, "stdout", run.Stdout, "stderr", run.Stderr), err
}

// tidy runs autoclean or autoremove, which changed something if its output holds the sign.
func (t *aptTask) tidy(ctx context.Context, operation, sign string) (*value.Dict, error) {
	run, err := t.aptGet(ctx, aptRun{cacheOnly: operation == "autoclean", args: arguments(
		always("-y"), always(t.dpkgOptions()...), when(t.Args.Bool("purge"), "--purge"), when(t.Args.Bool("force"), "--force-yes"),
		always(operation), when(t.Check, "--simulate"))})
	if err != nil {
		return nil, err
	}
	if run.Code != 0 {
		return nil, run.failure("'apt-get " + operation + "'")
	}
	return t.outcome(run.Output).Set("changed", strings.Contains(run.Stdout, sign)), nil
}

func (t *aptTask) upgrade(ctx context.Context, mode string) (*value.Dict, error) {
	args := t.Args
	_, aptitude := t.Host.LookPath("aptitude")
	aptitude = aptitude && mode != "dist" && !args.Bool("force_apt_get")
	program, operation := "apt-get", arguments(always("upgrade", "--with-new-pkgs"), when(args.Bool("autoremove"), "--auto-remove"))
	switch {
	case aptitude && mode == "full":
		program, operation = "aptitude", []string{"full-upgrade"}
	case aptitude:
		program, operation = "aptitude", []string{"safe-upgrade"}
	case mode == "dist" || mode == "full":
		operation = arguments(always("dist-upgrade"), when(args.Bool("autoremove"), "--auto-remove"))
	}
	run, err := t.aptGet(ctx, aptRun{program: program, guarded: true, args: arguments(
		always("-y"), always(t.dpkgOptions()...),
		when(args.Bool("force") && !aptitude, "--force-yes"),
		when(args.Bool("force") && aptitude, "--assume-yes", "--allow-untrusted"),
		when(args.Bool("fail_on_autoremove") && !aptitude, "--no-remove"),
		when(args.Bool("allow_unauthenticated") && !aptitude, "--allow-unauthenticated"),
		when(args.Bool("allow_downgrade") && !aptitude, "--allow-downgrades"),
		when(t.Check, "--simulate"), always(operation...),
		when(args.String("default_release") != "", "-t", args.String("default_release")))})
	if err != nil {
		return nil, err
	}
	if run.Code != 0 {
		return nil, run.failure("'" + run.argv[0] + " " + strings.Join(operation, " ") + " '")
	}
	result := t.outcome(run.Output).Set("msg", run.Stdout)
	if t.nothingDone(run.Stdout) {
		result.Set("changed", false).Delete("diff")
	}
	return result, nil
}
