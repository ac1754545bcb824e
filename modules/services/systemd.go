package services

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/inspect"
	"goplay/modules/internal/tool"
	"goplay/modules/internal/units"
)

func stateParam() module.Param {
	return module.Param{Name: "state", Choices: []any{"reloaded", "restarted", "started", "stopped"},
		Doc: "`started` and `stopped` act only if needed. `restarted` and `reloaded` always do."}
}

func enabledParam() module.Param {
	return module.Param{Name: "enabled", Type: module.Bool, Doc: "Whether the service starts at boot."}
}

func systemdModule() *module.Module {
	return &module.Module{Run: runSystemd, Spec: module.Spec{
		Name: "ansible.builtin.systemd_service", OtherNames: []string{"ansible.builtin.systemd"},
		Summary: "Manage a systemd unit", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewService, Reach: module.ReachNames},
		Params: []module.Param{
			{Name: "name", Aliases: []string{"service", "unit"}, Doc: "The unit. Without a suffix it is a service."},
			stateParam(), enabledParam(),
			{Name: "masked", Type: module.Bool, Doc: "Whether the unit is barred from starting."},
			{Name: "force", Type: module.Bool, Doc: "Replace links that are in the way."},
			{Name: "daemon_reload", Type: module.Bool, Aliases: []string{"daemon-reload"}, Default: false, Doc: "Have systemd read its unit files first."},
			{Name: "daemon_reexec", Type: module.Bool, Aliases: []string{"daemon-reexec"}, Default: false, Doc: "Have systemd execute itself anew first."},
			{Name: "scope", Default: "system", Choices: []any{"system", "user", "global"}, Doc: "The system's manager, this user's, or every user's."},
			{Name: "user", Type: module.Bool, Hidden: true, Doc: "The old way of saying `scope: user`."},
			{Name: "no_block", Type: module.Bool, Default: false, Doc: "Queue the job without waiting for it."},
		},
		Rules: module.Rules{RequiredBy: map[string][]string{"state": {"name"}, "enabled": {"name"}, "masked": {"name"}}},
	}}
}

// unit is a systemd unit, as found before the task changed it.
type unit struct {
	*module.Call
	systemctl         tool.Tool
	name              string
	status            *value.Dict
	known, initScript bool
}

func runSystemd(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args
	if i := strings.IndexAny(args.String("name"), "*?["); i >= 0 {
		return nil, module.Failf(nil, "This module does not currently support using glob patterns, found '%c' in service name: %s",
			args.String("name")[i], args.String("name"))
	}
	if args.Bool("user") {
		args.Values.Set("scope", "user")
	}
	systemctl, err := tool.Require(ctx, call, "systemctl")
	if err != nil {
		return nil, err
	}
	if call.Host.Getenv("XDG_RUNTIME_DIR") == "" {
		systemctl = systemctl.Env("XDG_RUNTIME_DIR=/run/user/" + strconv.Itoa(call.Host.Process().EffectiveUID))
	}
	systemctl = systemctl.WithIf(args.String("scope") != "system", "--"+args.String("scope")).
		WithIf(args.Bool("no_block"), "--no-block").WithIf(args.Bool("force"), "--force")
	u := &unit{Call: call, systemctl: systemctl, name: args.String("name"), status: value.NewDict(0)}
	for _, verb := range []string{"reload", "reexec"} {
		if err := u.refreshManager(verb); err != nil {
			return nil, err
		}
	}
	result := value.DictOf("name", args.Raw("name"), "changed", false, "status", u.status)
	if args.Given("user") {
		result.Set("deprecations", value.NewList(value.DictOf("msg", "The `user` parameter has given way to `scope`")))
	}
	if u.name == "" {
		return result, nil
	}
	if err := u.look(); err != nil {
		return nil, err
	}
	for _, step := range []struct {
		param string
		apply func(*value.Dict) error
	}{{"masked", u.setMasked}, {"enabled", u.setEnabled}, {"state", u.setState}} {
		if !args.Given(step.param) {
			continue
		}
		if err := step.apply(result); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (u *unit) offline() bool {
	return inspect.InChroot(u.Host) || u.Host.Getenv("SYSTEMD_OFFLINE") == "1"
}

func (u *unit) refreshManager(verb string) error {
	if !u.Args.Bool("daemon_" + verb) {
		return nil
	}
	if u.Check && strings.Contains(u.systemctl.Ask("show", "--property=NeedDaemonReload", "*").Stdout, "=yes") {
		host.Preview(u.Host, host.Setting{Aspect: "unit files", Before: "as loaded", After: "as on the disk"})
	}
	switch out := u.systemctl.Do(host.ServiceChange{Action: "daemon-" + verb}, "daemon-"+verb); {
	case out.Code == 0:
	case u.offline():
		u.Warnf("daemon-%s failed, but target is a chroot or systemd is offline. Continuing. Error was: %d / %s", verb, out.Code, out.Stderr)
	default:
		return module.Failf(nil, "failure %d during daemon-%s: %s", out.Code, verb, out.Stderr)
	}
	return nil
}

func (u *unit) look() error {
	u.initScript = hostfs.Exists(u.Host, initScript(u.name))
	out := u.systemctl.Ask("show", "--", u.name)
	ignored := !strings.Contains(out.Stdout, "=") && strings.Contains(strings.ToLower(out.Stdout+out.Stderr), "ignoring ")
	switch {
	case out.Code == 0 && !ignored:
		units.ReadProperties(out.Stdout, u.status)
		load := u.status.Text("LoadState")
		if u.known = load != "" && load != "not-found"; u.known && load != "masked" && u.status.Has("LoadError") {
			return module.Failf(nil, "Error loading unit file '%s': %s", u.name, u.status.Text("LoadError"))
		}
	case strings.Contains(out.Stderr, "Failed to parse bus message"):
		// An old systemctl stops half way through the properties on a newer kernel.
		units.ReadProperties(out.Stdout, u.status)
		u.status.Set("ActiveState", strings.TrimSpace(u.systemctl.Ask("is-active", "--", u.name).Stdout))
		u.known = u.hasUnitFile()
	default:
		if u.known = u.hasUnitFile(); !u.known {
			if _, err := u.systemctl.Answer(); err != nil {
				return err
			}
		}
	}
	if u.initScript && !u.known {
		u.Warnf("The service (%s) is actually an init script but the system is managed by systemd", u.name)
	}
	return nil
}

// hasUnitFile works without a running manager, and for a template, which `show` refuses.
func (u *unit) hasUnitFile() bool {
	enablement, _ := u.enablement()
	return enablement != "" && enablement != "not-found" || u.systemctl.Ask("list-unit-files", "--", u.name).Code == 0
}

func (u *unit) enablement(options ...string) (string, int) {
	out := u.systemctl.With("is-enabled").With(options...).Ask("--", u.name)
	return strings.TrimSpace(out.Stdout), out.Code
}

func (u *unit) mustExist() error {
	if u.known || u.initScript {
		return nil
	}
	return missingService(u.name, "host")
}

func missingService(name, where string) error {
	return module.Failf(nil, "Could not find the requested service %s: %s", name, where)
}

func (u *unit) do(action string) host.Output {
	if !u.Check && (action == "start" || action == "restart") {
		units.ForgetStarts(u.systemctl, u.status)
	}
	return u.systemctl.Do(host.ServiceChange{Name: u.name, Action: action}, action, "--", u.name)
}

func (u *unit) setMasked(result *value.Dict) error {
	if enablement, _ := u.enablement(); (enablement == "masked") == u.Args.Bool("masked") {
		return nil
	}
	result.Set("changed", true)
	action := choose(u.Args.Bool("masked"), "mask", "unmask")
	out := u.do(action)
	if out.Code == 0 {
		return nil
	} else if err := u.mustExist(); err != nil || !u.Dialect.MaskFailureReported {
		return err
	}
	return module.Failf(nil, "Failed to %s the service (%s): %s", action, u.name, strings.TrimSpace(out.Stderr))
}

func (u *unit) isEnabled() bool {
	// `show` has answered already in the commonest case, unless the name is an alias or the task changed the mask.
	id := u.status.Text("Id")
	if u.status.Text("UnitFileState") == "enabled" && (id == u.name || id == u.name+".service") && !u.Args.Given("masked") &&
		u.status.Text("NeedDaemonReload") == "no" && u.wantedAtBoot(id) {
		return true
	}
	// With -l the links that enabling makes follow the word, so a bare "indirect" means that there are none.
	switch enablement, code := u.enablement("-l"); code {
	case 0:
		return !slices.Contains(u.Dialect.UnitStatesNotEnabled, enablement)
	case 1:
		return u.Args.String("scope") == "system" && u.initScript && !strings.HasSuffix(enablement, "disabled") &&
			startsInRunlevel(u.Host, u.name, "?")
	}
	return false
}

// wantedAtBoot checks the manager's memory against the disk, where a link may have been removed since.
func (u *unit) wantedAtBoot(id string) bool {
	return u.Args.String("scope") == "system" && slices.ContainsFunc(strings.Fields(u.status.Text("WantedBy")),
		func(target string) bool { return hostfs.Exists(u.Host, "/etc/systemd/system/"+target+".wants/"+id) })
}

func (u *unit) setEnabled(result *value.Dict) error {
	if err := u.mustExist(); err != nil {
		return err
	}
	wanted := u.Args.Bool("enabled")
	if result.Set("enabled", wanted); u.isEnabled() == wanted {
		return nil
	}
	result.Set("changed", true)
	action := choose(wanted, "enable", "disable")
	if out := u.do(action); out.Code != 0 {
		return module.Failf(nil, "Unable to %s service %s: %s", action, u.name, out.Stdout+out.Stderr)
	}
	return nil
}

func (u *unit) setState(result *value.Dict) error {
	if err := u.mustExist(); err != nil {
		return err
	}
	state, active := u.Args.String("state"), u.status.Text("ActiveState")
	result.Set("state", state)
	if !u.status.Has("ActiveState") {
		if !u.offline() {
			return module.Failf(value.DictOf("status", u.status), "Service is in unknown state")
		}
		u.Warnf("Target is a chroot or systemd is offline. " +
			"This can lead to false positives or prevent the init system tools from working.")
		return nil
	}
	running := active == "active" || active == "activating"
	action := actionFor(state, running || state == "stopped" && active == "deactivating")
	if action == "restart" && !running {
		action = "start"
	}
	result.Set("state", choose(state == "stopped", "stopped", "started"))
	if action == "" {
		return nil
	}
	result.Set("changed", true)
	if out := u.do(action); out.Code != 0 {
		return module.Failf(nil, "Unable to %s service %s: %s", action, u.name, out.Stderr)
	}
	return nil
}

// actionFor is the verb that leads to a state, or "" where nothing needs doing.
func actionFor(state string, running bool) string {
	switch {
	case state == "restarted":
		return "restart"
	case state == "stopped":
		return choose(running, "stop", "")
	case !running:
		return "start"
	}
	return choose(state == "reloaded", "reload", "")
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
