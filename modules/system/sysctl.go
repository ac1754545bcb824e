package system

import (
	"context"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/tool"
)

func sysctlModule() *module.Module {
	return &module.Module{Run: runSysctl, Spec: module.Spec{
		Name: "ansible.posix.sysctl", Summary: "Keep a kernel setting in a sysctl file", CheckMode: true,
		Traits: module.Traits{
			Preview: module.PreviewSetting, Reach: module.ReachPaths,
			SettingFiles: func(args module.Args) []string { return args.Strings("sysctl_file") },
		},
		Params: []module.Param{
			{Name: "name", Aliases: []string{"key"}, Required: true, Doc: "The setting, such as vm.swappiness."},
			{Name: "value", Aliases: []string{"val"}, Doc: "Its value."},
			{Name: "state", Default: "present", Choices: []any{"present", "absent"}, Doc: "Whether the file should hold the setting."},
			{Name: "sysctl_file", Type: module.Path, Default: "/etc/sysctl.conf", Doc: "The file."},
			{Name: "reload", Type: module.Bool, Default: true, Doc: "Load the file after a change."},
			{Name: "sysctl_set", Type: module.Bool, Default: false, Doc: "Also set the running kernel's value if it differs."},
			{Name: "ignoreerrors", Type: module.Bool, Default: false, Doc: "Pass over settings that the kernel doesn't know."},
		},
		Rules: module.Rules{RequiredIf: []module.RequiredIf{{Param: "state", Is: "present", Need: []string{"value"}}}},
	}}
}

func runSysctl(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args
	name, wanted := strings.TrimSpace(args.String("name")), strings.TrimSpace(args.String("value"))
	present, file := args.String("state") == "present", args.String("sysctl_file")
	switch {
	case name == "":
		return nil, module.Failf(nil, "name cannot be blank")
	case present && !args.Given("value"):
		return nil, module.Failf(nil, "value cannot be None")
	case present && args.String("value") == "":
		return nil, module.Failf(nil, "value cannot be blank")
	}
	if on, isBool := value.AsBool(wanted); isBool {
		wanted = map[bool]string{true: "1", false: "0"}[on]
	}
	sysctl, err := tool.Require(ctx, call, "sysctl")
	if err != nil {
		return nil, err
	}
	text, err := readIfFile(call.Host, file)
	if err != nil {
		return nil, module.Failf(nil, "Failed to open %s: %s", file, err)
	}
	edited, written, listed := editSysctlFile(text, name, wanted, present)
	rewrite := present && (!listed || written != wanted) || !present && listed
	sysctl = sysctl.Untranslated()
	running := sysctl.Ask("-e", "-n", name)
	stale := present && (running.Code != 0 || oneSpaced(running.Stdout) != oneSpaced(wanted))
	changed := rewrite || stale && (args.Bool("reload") || args.Bool("sysctl_set"))
	saved := host.Setting{Name: name, Aspect: "in " + file, Before: written}
	if present {
		saved.After = wanted
	}
	host.Preview(call.Host, saved)
	if present && (args.Bool("reload") || args.Bool("sysctl_set")) {
		host.Preview(call.Host, host.Setting{Name: name, Aspect: "running", Before: oneSpaced(running.Stdout), After: oneSpaced(wanted)})
	}

	sysctl = sysctl.WithIf(args.Bool("ignoreerrors"), "-e")
	set := func(now bool) error {
		if now && stale && running.Code == 0 && args.Bool("sysctl_set") {
			if out := sysctl.Do(nil, "-w", name+"="+wanted); sysctlFailed(out) {
				return module.Failf(nil, "setting %s failed: %s", name, out.Stdout+out.Stderr)
			}
		}
		return nil
	}
	if err := set(call.Dialect.SysctlSetsFirst); err != nil {
		return nil, err
	}
	if rewrite && !call.Check {
		target := pypath.Real(call.Host, file)
		if err := call.Host.WriteFile(target, strings.NewReader(edited), host.WriteOptions{Unsafe: true}); err != nil {
			return nil, fileattr.WriteFailure(target, err)
		}
	}
	if changed && args.Bool("reload") {
		if out := sysctl.Do(nil, "-p", file); sysctlFailed(out) {
			return nil, module.Failf(nil, "Failed to reload sysctl: %s", out.Stdout+out.Stderr)
		}
	}
	return value.DictOf("changed", changed), set(!call.Dialect.SysctlSetsFirst)
}

func oneSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// editSysctlFile also tidies the other settings as Ansible does: no spaces around `=`, and only the first of a name.
func editSysctlFile(text, name, wanted string, present bool) (edited, written string, listed bool) {
	seen := map[string]bool{}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		key, setting, assigns := strings.Cut(line, "=")
		if !assigns || line[0] == '#' || line[0] == ';' {
			edited += line + "\n"
			continue
		}
		if key, setting = strings.TrimSpace(key), strings.TrimSpace(setting); key == name {
			written, setting = setting, wanted
		}
		if !seen[key] && (key != name || present) {
			edited += key + "=" + setting + "\n"
		}
		seen[key] = true
	}
	if present && !seen[name] {
		edited += name + "=" + wanted + "\n"
	}
	return edited, written, seen[name]
}

// sysctlFailed reads the messages too, since some versions of sysctl exit with 0 after refusing a value.
func sysctlFailed(out host.Output) bool {
	for line := range strings.SplitSeq(out.Stderr, "\n") {
		if strings.HasPrefix(line, "sysctl: setting key ") &&
			(strings.HasSuffix(line, `": Invalid argument`) || strings.HasSuffix(line, `": Read-only file system`)) {
			return true
		}
	}
	return out.Code != 0
}
