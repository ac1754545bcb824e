package services

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/inspect"
	"goplay/modules/internal/osinfo"
	"goplay/modules/internal/tool"
)

func findInitSystem(ctx context.Context, call *module.Call) (initSystem, error) {
	name := call.Args.String("name")
	arguments, err := shlex.Split(call.Args.String("arguments"))
	if err != nil {
		return nil, err
	}
	if systemctl, _ := tool.Find(ctx, call, "systemctl"); osinfo.SystemdRuns(call.Host) {
		u := &unit{Call: call, systemctl: systemctl, name: name, status: value.NewDict(0)}
		if err := u.look(); err != nil {
			return nil, err
		}
		return systemdSystem{u}, u.mustExist()
	}
	s := scriptSystem{Call: call, ctx: ctx, name: name, arguments: arguments, control: tool.At(ctx, call, initScript(name))}
	if initctl, found := tool.Find(ctx, call, "initctl"); found && hostfs.Exists(call.Host, "/etc/init/"+name+".conf") {
		return upstartSystem{s, initctl}, nil
	}
	if control, found := tool.Find(ctx, call, "rc-service"); found {
		s.control = control.With(name)
		update, err := tool.Require(ctx, call, "rc-update")
		return openRCSystem{s, update}, err
	}
	if !hostfs.Exists(call.Host, initScript(name)) {
		return nil, missingService(name, "host")
	}
	if control, found := tool.Find(ctx, call, "service"); found {
		s.control = control.With(name)
	}
	return s, nil
}

func enablementError(out host.Output, action, name string) error {
	if out.Code == 0 {
		return nil
	}
	return module.Failf(nil, "Error when trying to %s %s: rc=%d %s", action, name, out.Code, cmp.Or(out.Stderr, out.Stdout))
}

type systemdSystem struct{ *unit }

func (s systemdSystem) enabled() (bool, error) {
	_, code := s.enablement()
	return code == 0, nil
}

func (s systemdSystem) setEnabled(wanted bool) error {
	action := choose(wanted, "enable", "disable")
	return enablementError(s.do(action), action, s.name)
}

func (s systemdSystem) status() (running, understood bool) {
	return s.unit.status.Text("ActiveState") == "active", s.unit.status.Has("ActiveState")
}

// scriptSystem is System V's init, and what OpenRC and Upstart have in common with it.
type scriptSystem struct {
	*module.Call
	ctx       context.Context
	name      string
	arguments []string
	control   tool.Tool
}

func (s scriptSystem) change(action string) host.Change {
	return host.ServiceChange{Name: s.name, Action: action}
}

func (s scriptSystem) enabled() (bool, error) { return startsInRunlevel(s.Host, s.name, "?"), nil }

func (s scriptSystem) setEnabled(wanted bool) error {
	action := choose(wanted, "enable", "disable")
	if update, found := tool.Find(s.ctx, s.Call, "update-rc.d"); found {
		if wanted && len(pypath.Glob(s.Host, "/etc/rc?.d/K??"+s.name)) == 0 {
			if err := enablementError(update.Do(s.change(action), s.name, "defaults"), action, s.name); err != nil {
				return err
			}
		}
		return enablementError(update.Do(s.change(action), s.name, action), action, s.name)
	}
	if insserv, found := tool.Find(s.ctx, s.Call, "insserv"); found {
		return enablementError(insserv.WithIf(!wanted, "-r").Do(s.change(action), s.name), action, s.name)
	}
	chkconfig, err := tool.Require(s.ctx, s.Call, "chkconfig")
	if err != nil {
		return err
	}
	if chkconfig.Ask("--list", s.name).Code != 0 {
		chkconfig.Do(s.change(action), "--add", s.name) // if this fails, so does the next
	}
	return enablementError(chkconfig.Do(s.change(action), s.name, choose(wanted, "on", "off")), action, s.name)
}

func (s scriptSystem) status() (running, understood bool) {
	return statusSays(s.name, s.control.With("status").Ask(s.arguments...))
}

func (s scriptSystem) do(action string) host.Output {
	return s.restartInHalves(action, func(action string) host.Output { return s.control.With(action).Do(s.change(action), s.arguments...) })
}

// restartInHalves stops and starts, since not every script knows `restart`. Only the start has to succeed.
func (s scriptSystem) restartInHalves(action string, do func(string) host.Output) host.Output {
	if action == "restart" {
		do("stop")
		pause(s.ctx, s.Call, s.Args.Int("sleep"))
		action = "start"
	}
	return do(action)
}

type openRCSystem struct {
	scriptSystem
	update tool.Tool
}

func (s openRCSystem) enabled() (bool, error) {
	table, err := s.update.Answer("show")
	levels, _ := inspect.After(table, s.name+" |")
	return slices.Contains(strings.Fields(levels), s.Args.String("runlevel")), err
}

func (s openRCSystem) setEnabled(wanted bool) error {
	verb := choose(wanted, "add", "delete")
	return enablementError(s.update.Do(s.change(choose(wanted, "enable", "disable")), verb, s.name, s.Args.String("runlevel")), verb, s.name)
}

func (s openRCSystem) status() (running, understood bool) {
	return strings.Contains(s.control.Ask("status").Stdout, "started"), true
}

func (s openRCSystem) do(action string) host.Output {
	if action == "start" && strings.Contains(s.control.Ask("status").Stderr, "crashed") {
		s.control.Do(s.change("stop"), "zap") // OpenRC won't start what it takes for crashed
	}
	return s.control.With(action).Do(s.change(action), s.arguments...)
}

type upstartSystem struct {
	scriptSystem
	initctl tool.Tool
}

func (s upstartSystem) override() (file string, lines []string) {
	file = "/etc/init/" + s.name + ".override"
	return file, inspect.Files{Host: s.Host}.Lines(file)
}

func (s upstartSystem) enabled() (bool, error) {
	_, lines := s.override()
	return !slices.Contains(lines, "manual"), nil
}

func (s upstartSystem) setEnabled(wanted bool) error {
	file, lines := s.override()
	if lines = slices.DeleteFunc(lines, func(line string) bool { return line == "manual" }); !wanted {
		lines = append(lines, "manual")
	}
	return s.Host.WriteFile(file, strings.NewReader(strings.Join(lines, "\n")+"\n"), host.WriteOptions{})
}

func (s upstartSystem) status() (running, understood bool) {
	out := s.initctl.With("status", s.name).Ask(s.arguments...)
	return strings.Contains(out.Stdout, "start/running"), out.Code == 0
}

func (s upstartSystem) do(action string) host.Output {
	return s.restartInHalves(action, func(action string) host.Output {
		return s.initctl.With(action, s.name).Do(s.change(action), s.arguments...)
	})
}
