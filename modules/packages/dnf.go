package packages

import (
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

func dnfModule() *module.Module {
	return dnfLike("dnf", "Install, upgrade and remove RPM packages with dnf.")
}

func dnf5Module() *module.Module {
	return dnfLike("dnf5", "Install, upgrade and remove RPM packages with dnf5.")
}

func yumModule() *module.Module {
	return dnfLike("yum", "The dnf module, which also drives yum on a host that has only that.")
}

func dnfLike(name, summary string) *module.Module {
	list := func(name, doc string) module.Param {
		return module.Param{Name: name, Type: module.List, Elements: module.Str, Default: []string{}, Doc: doc}
	}
	on := func(name, doc string) module.Param {
		return module.Param{Name: name, Type: module.Bool, Default: true, Doc: doc}
	}
	packages := list("name", "Names, versions (`foo-1.0`, `foo >= 1.0`), capabilities, files, `@groups`, `@module:streams`, or .rpm paths and URLs.")
	packages.Aliases = []string{"pkg"}
	return &module.Module{
		Spec: module.Spec{
			Name: "ansible.builtin." + name, Summary: summary, CheckMode: true,
			Traits: packageTraits("/etc/yum.repos.d", "/etc/dnf", "/etc/yum.conf"),
			Params: []module.Param{
				packages,
				{Name: "state", Choices: []any{"absent", "installed", "latest", "present", "removed"},
					Doc: "The default is `present`, or `absent` with `autoremove`."},
				{Name: "list", Doc: "Only list: `installed`, `updates`, `available`, `repos`, or the packages that match a name."},
				list("enablerepo", "Repositories to use for this task."),
				list("disablerepo", "Repositories to leave out of this task."),
				list("enable_plugin", "Plugins to use for this task."),
				list("disable_plugin", "Plugins to leave out of this task."),
				list("exclude", "Packages to leave out."),
				{Name: "disable_excludes", Doc: "Ignore the exclusions of `all`, of `main` or of one repository."},
				{Name: "conf_file", Doc: "The configuration file."},
				{Name: "installroot", Default: "/", Doc: "The root folder to install into."},
				{Name: "releasever", Doc: "The release to install from."},
				{Name: "download_dir", Doc: "Where `download_only` puts packages."},
				{Name: "lock_timeout", Type: module.Int, Default: 30, Doc: "Has no effect: the package manager waits for its own lock."},
				{Name: "best", Type: module.Bool, Doc: "Fail unless the newest version can be installed."},
				{Name: "nobest", Type: module.Bool, Doc: "The opposite of `best`."},
				{Name: "use_backend", Default: "auto", Choices: []any{"auto", "dnf", "yum", "yum4", "dnf4", "dnf5"}, Doc: "The program to prefer."},
				flag("update_cache", "Fetch the metadata afresh.", "expire-cache"),
				flag("cacheonly", "Use only cached metadata."),
				flag("update_only", "Upgrade the packages that are installed, and leave out the others."),
				flag("security", "With `latest`, take only security updates."),
				flag("bugfix", "With `latest`, take only bug fixes."),
				flag("allow_downgrade", "Allow an older version to replace a newer one."),
				flag("allowerasing", "Remove installed packages that are in the way."),
				flag("skip_broken", "Leave out packages that are missing or can't be installed."),
				flag("autoremove", "Remove packages that nothing needs any more."),
				flag("download_only", "Download the packages without installing them."),
				flag("disable_gpg_check", "Install packages without checking their signatures."),
				on("install_weak_deps", "Install recommended packages too."),
				on("sslverify", "Check the repositories' certificates."),
				on("validate_certs", "Check the certificate of a package's URL."),
				on("install_repoquery", "Has no effect."),
				on("auto_install_module_deps", "Has no effect: goplay doesn't need python3-libdnf5."),
			},
			Rules:           module.Rules{MutuallyExclusive: [][]string{{"name", "list"}, {"best", "nobest"}}},
			Uninterruptible: true,
		},
		Run: func(ctx context.Context, call *module.Call) (*value.Dict, error) { return runDnf(ctx, call, name) },
	}
}

func runDnf(ctx context.Context, call *module.Call, moduleName string) (*value.Dict, error) {
	t, err := newDnfTask(call, moduleName)
	if err != nil {
		return nil, err
	}
	args, specs := call.Args, commaSeparated(call.Args.Strings("name"))
	if err := checkDnfSpecs(specs); err != nil {
		return nil, err
	}
	removing := args.String("state") == "absent" || args.String("state") == "removed"
	if args.Bool("autoremove") && args.Given("state") && args.String("state") != "absent" {
		return nil, module.Failf(value.DictOf("results", value.NewList()), "Autoremove should be used alone or with state=absent")
	}
	if args.Bool("update_cache") {
		if err := t.refresh(ctx); err != nil {
			return nil, err
		}
		if len(specs) == 0 && !args.Given("list") {
			return value.DictOf("msg", "Cache updated", "changed", false, "results", value.NewList(), "rc", 0), nil
		}
	}
	if args.Given("list") {
		return t.list(ctx, args.String("list"))
	}
	if t.installed, err = rpmInstalled(ctx, call.Host, t.root); err != nil {
		return nil, err
	}
	var steps []dnfStep
	switch state := args.String("state"); {
	case removing || args.Bool("autoremove"):
		steps, err = t.planRemoval(ctx, specs)
	case state == "latest" && slices.Equal(specs, []string{"*"}):
		steps = []dnfStep{{verb: "upgrade"}}
	default:
		steps, err = t.planInstallation(ctx, specs, state == "latest")
	}
	if err != nil {
		return nil, err
	}
	return t.perform(ctx, steps)
}

// commaSeparated splits the items that hold several values.
func commaSeparated(items []string) (split []string) {
	for item := range strings.SplitSeq(strings.Join(items, ","), ",") {
		if item = strings.TrimSpace(item); item != "" {
			split = append(split, item)
		}
	}
	return split
}

func checkDnfSpecs(specs []string) error {
	for _, spec := range specs {
		if strings.Contains(spec, " ") && !strings.ContainsAny(spec, "@<>=") {
			return module.Failf(nil, "It appears that a space separated string of packages was passed in as an argument. "+
				"To operate on several packages, pass a comma separated string of packages or a list of packages.")
		}
	}
	return refuseOptions(specs)
}
