package services

import (
	"cmp"
	"context"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// serviceModule is what the service action falls back on where no module is named after the host's manager.
func serviceModule() *module.Module {
	return &module.Module{Run: runService, Spec: module.Spec{
		Name: "ansible.builtin.service", Summary: "Manage a service with whatever init system the host has", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewService, Reach: module.ReachNames},
		Params: []module.Param{
			{Name: "name", Required: true, Doc: "The service."},
			{Name: "state", Choices: []any{"started", "stopped", "reloaded", "restarted"}, Doc: stateParam().Doc},
			enabledParam(),
			{Name: "sleep", Type: module.Int, Doc: "Seconds between the halves of a restart. Not for systemd."},
			{Name: "pattern", Doc: "Text whose presence in the process list means that the service runs. Not for systemd."},
			{Name: "runlevel", Default: "default", Doc: "The OpenRC runlevel that `enabled` applies to."},
			{Name: "arguments", Aliases: []string{"args"}, Default: "", Doc: "Further arguments for the init script. Not for systemd."},
		},
		Rules: module.Rules{RequiredOneOf: [][]string{{"state", "enabled"}}},
	}}
}

// initSystem is one way of managing a service.
type initSystem interface {
	enabled() (bool, error)
	setEnabled(bool) error
	status() (running, understood bool)
	do(action string) host.Output
}

func runService(ctx context.Context, call *module.Call) (*value.Dict, error) {
	system, err := findInitSystem(ctx, call)
	if err != nil {
		return nil, err
	}
	result := value.DictOf("name", call.Args.String("name"), "changed", false)
	if wanted := call.Args.Bool("enabled"); call.Args.Given("enabled") {
		enabled, err := system.enabled()
		// Under systemd, Ansible's check mode doesn't go on to the state.
		if _, isSystemd := system.(systemdSystem); err == nil && enabled != wanted && call.Check && isSystemd {
			return value.DictOf("changed", true), nil
		}
		if err == nil && enabled != wanted && !call.Check {
			err = system.setEnabled(wanted)
		}
		if err != nil {
			return nil, err
		}
		result.Set("enabled", wanted).Set("changed", enabled != wanted)
	}
	state := call.Args.String("state")
	if state == "" {
		return result, nil
	}
	running, understood := false, true
	if pattern := call.Args.String("pattern"); pattern == "" {
		running, understood = system.status()
	} else if running, err = processMatches(ctx, call, pattern); err != nil {
		return nil, err
	}
	if !understood && (state == "started" || state == "stopped") {
		return nil, module.Failf(nil, "failed determining service state, possible typo of service name?")
	}
	if action := actionFor(state, running); action != "" {
		if call.Check {
			return value.DictOf("changed", true, "msg", "service state changed"), nil
		}
		if out := system.do(action); out.Code != 0 {
			return nil, module.Failf(nil, "%s", cmp.Or(out.Stderr, out.Stdout))
		}
		result.Set("changed", true)
	}
	return result.Set("state", choose(state == "stopped", "stopped", "started")), nil
}
