package services

import (
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/tool"
)

func sysvinitModule() *module.Module {
	return &module.Module{Run: runSysvinit, Spec: module.Spec{
		Name: "ansible.builtin.sysvinit", Summary: "Manage a service through its init script", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewService, Reach: module.ReachNames},
		Params: []module.Param{
			{Name: "name", Aliases: []string{"service"}, Required: true, Doc: "The script's name in /etc/init.d."},
			{Name: "state", Choices: []any{"started", "stopped", "restarted", "reloaded"}, Doc: stateParam().Doc},
			enabledParam(),
			{Name: "sleep", Type: module.Int, Default: 1, Doc: "Seconds to wait after each half of a restart."},
			{Name: "pattern", Doc: "Text whose presence in the process list means that the service runs."},
			{Name: "arguments", Aliases: []string{"args"}, Doc: "Further arguments for the script."},
			{Name: "runlevels", Type: module.List, Elements: module.Str, Doc: "The runlevels that `enabled` applies to, in place of the script's own."},
			{Name: "daemonize", Type: module.Bool, Default: false, Doc: "Detach the script from the connection, which goplay always does."},
		},
		Rules: module.Rules{RequiredOneOf: [][]string{{"state", "enabled"}}},
	}}
}

type sysvService struct {
	*module.Call
	ctx    context.Context
	name   string
	script tool.Tool
}

func runSysvinit(ctx context.Context, call *module.Call) (*value.Dict, error) {
	name := call.Args.String("name")
	if !hostfs.Exists(call.Host, initScript(name)) {
		return nil, missingService(name, "")
	}
	s := &sysvService{call, ctx, name, tool.At(ctx, call, initScript(name))}
	running, err := s.running()
	if err != nil {
		return nil, err
	}
	status := value.NewDict(2)
	result := value.DictOf("name", name, "changed", false, "status", status)
	report := func(step string, out *host.Output) *value.Dict {
		entry := value.DictOf("changed", false, "rc", nil, "stdout", nil, "stderr", nil)
		if out != nil {
			result.Set("changed", true)
			if entry.Set("changed", true); !call.Check {
				entry.Set("rc", out.Code).Set("stdout", out.Stdout).Set("stderr", out.Stderr)
			}
		}
		status.Set(step, entry)
		return entry
	}
	out, err := s.setEnabled()
	if err != nil {
		return nil, err
	}
	if entry := report("enabled", out); len(call.Args.List("runlevels")) > 0 {
		entry.Set("runlevels", call.Args.Raw("runlevels"))
	}
	if state := call.Args.String("state"); state != "" {
		if out, err = s.setState(state, running); err != nil {
			return nil, err
		}
		report(state, out)
	} else {
		report("null", nil) // Ansible reports on the state even where none was asked for
	}
	return result, nil
}

func (s *sysvService) running() (bool, error) {
	if pattern := s.Args.String("pattern"); pattern != "" {
		return processMatches(s.ctx, s.Call, pattern)
	}
	running, understood := statusSays(s.name, s.script.Ask("status"))
	if !understood {
		s.Warnf("Unable to determine if service is up, assuming it is down")
	}
	return running, nil
}

// setEnabled returns the output of what it ran, or nil where nothing needed doing.
func (s *sysvService) setEnabled() (*host.Output, error) {
	wanted, levels := s.Args.Bool("enabled"), s.Args.Strings("runlevels")
	differs := func(level string) bool { return startsInRunlevel(s.Host, s.name, level) != wanted }
	if !s.Args.Given("enabled") || len(levels) == 0 && !differs("?") || len(levels) > 0 && !slices.ContainsFunc(levels, differs) {
		return nil, nil
	}
	change := host.ServiceChange{Name: s.name, Action: choose(wanted, "enable", "disable")}
	var out host.Output
	if update, found := tool.Find(s.ctx, s.Call, "update-rc.d"); found {
		verb := choose(wanted && len(levels) == 0, "defaults", change.Action)
		if out = update.With(s.name, verb).Do(change, levels...); verb == "defaults" && out.Code == 0 && differs("?") {
			out = update.Do(change, s.name, "enable") // `defaults` leaves the links of a disabled service as they are
		}
	} else if chkconfig, found := tool.Find(s.ctx, s.Call, "chkconfig"); found {
		out = chkconfig.WithIf(len(levels) > 0, "--level", strings.Join(levels, "")).Do(change, s.name, choose(wanted, "on", "off"))
	} else {
		return nil, module.Failf(nil, "Cannot %s %s: the host has neither update-rc.d nor chkconfig", change.Action, s.name)
	}
	return &out, nil
}

func (s *sysvService) setState(state string, running bool) (*host.Output, error) {
	arguments, err := shlex.Split(s.Args.String("arguments"))
	if err != nil {
		return nil, err
	}
	var actions []string
	switch action := actionFor(state, running); {
	case action == "restart":
		actions = []string{"stop", "start"}
	case state == "reloaded":
		actions = []string{"reload"}
	case action == "":
		return nil, nil
	default:
		actions = []string{action}
	}
	var out host.Output
	for _, action := range actions {
		if out = s.script.With(action).Do(host.ServiceChange{Name: s.name, Action: action}, arguments...); out.Code != 0 {
			return nil, module.Failf(value.DictOf("rc", out.Code, "stdout", out.Stdout, "stderr", out.Stderr),
				"Failed to %s service: %s", action, s.name)
		}
		if len(actions) > 1 {
			pause(s.ctx, s.Call, s.Args.Int("sleep"))
		}
	}
	return &out, nil
}
