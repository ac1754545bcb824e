package system

import (
	"context"
	"errors"
	"slices"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

func packageAction() *action.Action {
	return &action.Action{
		Spec: module.Spec{
			Name: "ansible.builtin.package", CheckMode: true, OpenEnded: true,
			Summary: "Install or remove packages with the host's own manager, whose module gets every other parameter.",
			Traits:  module.Traits{Preview: module.PreviewAction, Reach: module.ReachSystem},
			Params: []module.Param{
				{Name: "name", Type: module.Raw, Doc: "The packages."},
				{Name: "state", Doc: "`present`, `absent`, or another state that the manager's module has."},
				{Name: "use", Default: "auto", Doc: "The module to use. By default `ansible_package_use`, or else the host's pkg_mgr fact."},
			},
		},
		Run: runPackage, Async: true, ChoosesModule: true,
	}
}

func runPackage(ctx context.Context, call *action.Call) (*value.Dict, error) {
	use, given := call.Args.Delete("use")
	if given && !value.Truthy(use) {
		return nil, module.Failf(nil, `Could not detect which package manager to use. Try gathering facts or setting the "use" option.`)
	}
	if use == nil || value.Str(use) == "auto" {
		var err error
		if use, _, err = call.TargetVariable("ansible_package_use"); err != nil {
			return nil, err
		}
	}
	if value.Truthy(use) && value.Str(use) != "auto" {
		return runManager(ctx, call, value.Str(use), value.Str(use))
	}
	manager, err := targetFact(ctx, call, "pkg_mgr")
	if err != nil {
		return nil, err
	}
	// A host names its manager, so that name must not be able to pick just any module.
	if !slices.Contains([]string{
		"apt", "dnf", "dnf5", "yum", "zypper", "pacman", "apk", "apt_rpm", "opkg", "portage", "swupd", "urpmi", "xbps",
	}, manager) {
		return nil, unknownManager(manager)
	}
	return runManager(ctx, call, manager, "ansible.legacy."+manager)
}

func runManager(ctx context.Context, call *action.Call, manager, moduleName string) (*value.Dict, error) {
	result, err := call.RunModule(ctx, moduleName, call.Args, nil)
	if errors.Is(err, action.ErrNoModule) {
		return nil, unknownManager(manager)
	}
	return result, err
}

func unknownManager(name string) error {
	return module.Failf(nil, `Could not find a matching action for the "%s" package manager.`, name)
}
