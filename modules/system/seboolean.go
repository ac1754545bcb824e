package system

import (
	"context"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/inspect"
	"goplay/modules/internal/osinfo"
	"goplay/modules/internal/tool"
)

func sebooleanModule() *module.Module {
	return &module.Module{Run: runSEBoolean, Spec: module.Spec{
		Name: "ansible.posix.seboolean", Summary: "Switch an SELinux boolean", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewSetting},
		Params: []module.Param{
			{Name: "name", Required: true, Doc: "The boolean."},
			{Name: "state", Type: module.Bool, Required: true, Doc: "Its value."},
			{Name: "persistent", Type: module.Bool, Default: false, Doc: "Keep the value across reboots."},
			{Name: "ignore_selinux_state", Type: module.Bool, Default: false, Doc: "Go on where SELinux isn't running, as in a chroot."},
		},
	}}
}

func runSEBoolean(ctx context.Context, call *module.Call) (*value.Dict, error) {
	running := osinfo.SELinuxEnabled(call.Host)
	if !running && !call.Args.Bool("ignore_selinux_state") {
		return nil, module.Failf(nil, "SELinux is disabled on this host.")
	}
	files := inspect.Files{Host: call.Host}
	name, wanted, persistent := call.Args.String("name"), call.Args.Bool("state"), call.Args.Bool("persistent")
	result := value.DictOf("name", name, "persistent", persistent, "state", wanted, "changed", false)
	policy := files.Assignments("/etc/selinux/config")["SELINUXTYPE"]
	if renamed, found := inspect.After(files.Text("/etc/selinux/"+policy+"/booleans.subs_dist"), name+" "); found {
		name = renamed
	}
	digit := map[bool]string{true: "1", false: "0"}[wanted]
	current := inspect.Field(files.Text("/sys/fs/selinux/booleans/"+name), 0)
	if running && current == "" {
		return nil, module.Failf(nil, "SELinux boolean %s does not exist.", name)
	}
	outdated := running && current != digit
	if running {
		host.Preview(call.Host, host.Setting{Name: name, Aspect: "running", Before: current, After: digit})
	}
	if persistent && (!outdated || call.Check) {
		stored := storedBoolean(ctx, call, policy, name)
		host.Preview(call.Host, host.Setting{Name: name, Aspect: "at boot", Before: stored, After: digit})
		outdated = outdated || stored != digit
	}
	if !outdated {
		return result, nil
	}
	program, args := "setsebool", []string{name, digit}
	if !running { // setsebool needs a loaded policy
		program, args = "semanage", []string{"boolean", "--modify", "--noreload", "-" + digit, name}
	}
	set, err := tool.Require(ctx, call, program)
	if err != nil {
		return nil, err
	}
	if out := set.WithIf(persistent && running, "-P").Do(nil, args...); out.Code != 0 {
		return nil, module.Failf(nil, "Failed to set boolean %s to %s: %s", name, value.Str(wanted), out.Stderr)
	}
	return result.Set("changed", true), nil
}

// storedBoolean is the value that the next boot gives, as "0" or "1", or "" where that can't be told.
func storedBoolean(ctx context.Context, call *module.Call, policy, name string) string {
	for _, store := range []string{"/var/lib/selinux/" + policy + "/active", "/etc/selinux/" + policy + "/active"} {
		if digit, found := (inspect.Files{Host: call.Host}).Assignments(store + "/booleans.local")[name]; found {
			return digit
		}
	}
	if semanage, found := tool.Find(ctx, call, "semanage"); found {
		row, _ := inspect.After(semanage.Untranslated().Ask("boolean", "--list").Stdout, name+" ")
		_, stored, _ := strings.Cut(row, ",")
		stored, _, _ = strings.Cut(stored, ")")
		return map[string]string{"on": "1", "off": "0"}[strings.TrimSpace(stored)]
	}
	return ""
}
