package system

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/inspect"
	"goplay/modules/internal/osinfo"
	"goplay/modules/internal/tool"
)

func selinuxModule() *module.Module {
	return &module.Module{Run: runSELinux, Spec: module.Spec{
		Name: "ansible.posix.selinux", Summary: "Set SELinux's mode and policy", CheckMode: true,
		Traits: module.Traits{
			Preview:      module.PreviewSetting,
			ChangesFacts: []string{"ansible_selinux"},
			SettingFiles: module.FixedFiles("/etc/selinux/config"),
		},
		Params: []module.Param{
			{Name: "state", Required: true, Choices: []any{"enforcing", "permissive", "disabled"}, Doc: "The mode."},
			{Name: "policy", Doc: "The policy, such as targeted. Needed unless the mode is disabled."},
			{Name: "configfile", Aliases: []string{"conf", "file"}, Default: "/etc/selinux/config", Doc: "SELinux's configuration file."},
			{Name: "update_kernel_param", Type: module.Bool, Default: false, Doc: "Add or remove the kernel argument selinux=0, with grubby."},
		},
	}}
}

type selinuxTask struct {
	*module.Call
	ctx            context.Context
	state, policy  string
	changes        []string
	rebootRequired bool
}

func runSELinux(ctx context.Context, call *module.Call) (*value.Dict, error) {
	s := &selinuxTask{Call: call, ctx: ctx, state: call.Args.String("state"), policy: call.Args.String("policy")}
	file := call.Args.String("configfile")
	if !hostfs.IsFile(call.Host, file) {
		return nil, module.Failf(value.DictOf("details", "Please install SELinux-policy package, if this package is not installed previously."),
			"Unable to find file %s", file)
	}
	config := inspect.Files{Host: call.Host}.Assignments(file)
	if s.policy == "" && s.state != "disabled" {
		return nil, module.Failf(nil, "Policy is required if state is not 'disabled'")
	} else if s.policy == "" {
		s.policy = config["SELINUXTYPE"]
	}
	running := inspect.Files{Host: call.Host}.Assignments("/etc/selinux/config")["SELINUXTYPE"]
	if running == "" {
		running = "targeted"
	}
	if s.policy != running {
		s.note("Running SELinux policy changed from '%s' to '%s'", running, s.policy)
	}
	err := s.setRunningMode()
	if err == nil {
		err = s.configure(file, config)
	}
	if err == nil && call.Args.Bool("update_kernel_param") {
		err = s.setKernelArgument()
	}
	if err != nil {
		return nil, err
	} else if call.Check && len(s.changes) > 0 {
		return value.DictOf("changed", true), nil
	}
	return value.DictOf("changed", len(s.changes) > 0, "msg", strings.Join(s.changes, ", "), "configfile", file,
		"policy", s.policy, "state", s.state, "reboot_required", s.rebootRequired), nil
}

func (s *selinuxTask) note(format string, args ...any) {
	s.changes = append(s.changes, fmt.Sprintf(format, args...))
}

// setRunningMode can only move between enforcing and permissive. Turning SELinux on or off takes a reboot.
func (s *selinuxTask) setRunningMode() error {
	if !osinfo.SELinuxEnabled(s.Host) {
		if s.rebootRequired = s.state != "disabled"; s.rebootRequired {
			s.Warnf("Reboot is required to set SELinux state to '%s'", s.state)
		}
		return nil
	}
	enforcing := inspect.Files{Host: s.Host}.Text("/sys/fs/selinux/enforce") == "1"
	s.rebootRequired = s.state == "disabled"
	modes := map[bool]string{true: "enforcing", false: "permissive"}
	host.Preview(s.Host, host.Setting{Name: "SELINUX", Aspect: "running", Before: modes[enforcing], After: modes[s.state == "enforcing"]})
	switch {
	case s.rebootRequired && !enforcing:
		s.Warnf("SELinux state change will take effect next reboot")
		return nil
	case enforcing == (s.state == "enforcing"):
		return nil
	case s.rebootRequired:
		s.Warnf("SELinux state temporarily changed from 'enforcing' to 'permissive'. State change will take effect next reboot.")
		s.note("SELinux state changed from 'enforcing' to 'permissive'")
	default:
		s.note("SELinux state changed from '%s' to '%s'", modes[enforcing], s.state)
	}
	setenforce, err := tool.Require(s.ctx, s.Call, "setenforce")
	if err != nil {
		return err
	}
	return setenforce.Must(nil, map[bool]string{true: "0", false: "1"}[enforcing])
}

func (s *selinuxTask) configure(file string, config map[string]string) error {
	for _, setting := range []struct{ key, wanted, message string }{
		{"SELINUXTYPE", s.policy, "SELinux policy configuration in '%[1]s' changed from '%[2]s' to '%[3]s'"},
		{"SELINUX", s.state, "Config SELinux state changed from '%[2]s' to '%[3]s'"},
	} {
		old, found := config[setting.key]
		host.Preview(s.Host, host.Setting{Name: setting.key, Aspect: "in " + file, Before: old, After: setting.wanted})
		if old == setting.wanted {
			continue
		} else if !found {
			old = "None"
		}
		if s.note(setting.message, file, old, setting.wanted); s.Check {
			continue
		}
		if setting.key == "SELINUXTYPE" && !hostfs.Exists(s.Host, "/etc/selinux/"+s.policy+"/policy") {
			return module.Failf(nil, "Policy %s does not exist in /etc/selinux/", s.policy)
		}
		if err := assign(s.Host, file, setting.key, setting.wanted); err != nil {
			return err
		}
	}
	return nil
}

func (s *selinuxTask) setKernelArgument() error {
	grubby, found := tool.Find(s.ctx, s.Call, "grubby")
	if !found {
		s.Warnf("'grubby' command not found on the host, so the kernel's arguments are left as they are")
		return nil
	}
	kernels, err := grubby.Answer("--info=ALL")
	if err != nil {
		return module.Failf(nil, "unable to run grubby")
	}
	disable := s.state == "disabled"
	outdated := slices.ContainsFunc(inspect.Lines(kernels), func(line string) bool {
		arguments, isArgs := strings.CutPrefix(line, "args=")
		return isArgs && slices.Contains(strings.Fields(strings.Trim(arguments, `"`)), "selinux=0") != disable
	})
	if !outdated {
		return nil
	}
	words := map[bool][3]string{true: {"--args", "enabled", "disabled"}, false: {"--remove-args", "disabled", "enabled"}}[disable]
	s.note("Kernel SELinux state changed from '%s' to '%s'", words[1], words[2])
	return grubby.Must(nil, "--update-kernel=ALL", words[0], "selinux=0")
}
