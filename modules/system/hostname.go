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

var hostnameFacts = []string{"ansible_hostname", "ansible_nodename", "ansible_fqdn", "ansible_domain"}

func hostnameModule() *module.Module {
	return &module.Module{Run: runHostname, Spec: module.Spec{
		Name: "ansible.builtin.hostname", Summary: "Set the host's name", CheckMode: true,
		Traits: module.Traits{
			Preview:          module.PreviewSetting,
			SettingFiles:     module.FixedFiles("/etc/hostname"),
			Facts:            module.FixedFacts(hostnameFacts...),
			ChangesFacts:     hostnameFacts,
			UnpredictedFacts: []string{"ansible_fqdn", "ansible_domain"},
		},
		Params: []module.Param{
			{Name: "name", Required: true, Doc: "The name."},
			{Name: "use", Doc: "Whose way of keeping the name to follow. By default it is detected.", Choices: []any{
				"alpine", "debian", "freebsd", "generic", "macos", "macosx", "darwin", "openbsd", "openrc", "redhat", "sles", "solaris", "systemd",
			}},
		},
	}}
}

// nameStore is a place where the host's name is kept.
type nameStore struct {
	get func() (string, error)
	set func(name string) error
}

func runHostname(ctx context.Context, call *module.Call) (*value.Dict, error) {
	stores, err := nameStores(ctx, call)
	if err != nil {
		return nil, err
	}
	name := call.Args.String("name")
	result := value.DictOf("changed", false, "name", name)
	var outdated []nameStore
	setting := host.Setting{Before: name, After: name}
	for _, store := range stores {
		old, err := store.get()
		if err != nil {
			return nil, err
		} else if old != name {
			outdated = append(outdated, store)
			setting.Before = old
			result.Set("changed", true).Set("diff", value.DictOf("after", "hostname = "+name+"\n", "before", "hostname = "+old+"\n"))
		}
	}
	host.Preview(call.Host, setting)
	for _, store := range outdated {
		if call.Check {
			break
		} else if err := store.set(name); err != nil {
			return nil, err
		}
	}
	uname, err := call.Host.Uname()
	fqdn := osinfo.QualifiedName(ctx, call.Host, uname.Node)
	short, _, _ := strings.Cut(name, ".")
	_, domain, _ := strings.Cut(fqdn, ".")
	return result.Set("ansible_facts",
		value.DictOf("ansible_hostname", short, "ansible_nodename", name, "ansible_fqdn", fqdn, "ansible_domain", domain)), err
}

func detectNameStrategy(call *module.Call) string {
	if osinfo.SystemdRuns(call.Host) {
		return "systemd"
	}
	switch d := osinfo.Detect(call.Host); d.Family {
	case "RedHat", "Altlinux":
		return "redhat"
	case "Alpine":
		return "alpine"
	case "Gentoo":
		return "openrc"
	}
	return "file"
}

// nameStores lists the permanent store first, lest NetworkManager see the running name change without it.
func nameStores(ctx context.Context, call *module.Call) ([]nameStore, error) {
	files := inspect.Files{Host: call.Host}
	whole := func(file string) nameStore {
		return nameStore{
			func() (string, error) { return files.Text(file), nil },
			func(name string) error { return writeThrough(call.Host, file, name+"\n") },
		}
	}
	variable := func(file, key, quote string) nameStore {
		return nameStore{
			func() (string, error) { return files.Assignments(file)[key], nil },
			func(name string) error { return assign(call.Host, file, key, quote+name+quote) },
		}
	}
	strategy := call.Args.String("use")
	if strategy == "" {
		strategy = detectNameStrategy(call)
	}
	switch strategy {
	case "systemd", "debian":
		hostnamectl, err := tool.Require(ctx, call, "hostnamectl")
		return []nameStore{systemdNameStore(hostnamectl, "--static", "--pretty"), systemdNameStore(hostnamectl, "--transient")}, err
	case "file":
		return []nameStore{whole("/etc/hostname")}, nil
	case "sles":
		return []nameStore{whole("/etc/HOSTNAME")}, nil
	case "openrc":
		return []nameStore{variable("/etc/conf.d/hostname", "hostname", `"`)}, nil
	case "redhat":
		if _, found := files.Assignments("/etc/sysconfig/network")["HOSTNAME"]; !found {
			return nil, module.Failf(nil, "Unable to locate HOSTNAME entry in /etc/sysconfig/network")
		}
		return []nameStore{variable("/etc/sysconfig/network", "HOSTNAME", "")}, nil
	case "alpine":
		hostname, err := tool.Require(ctx, call, "hostname")
		store := whole("/etc/hostname")
		return []nameStore{store, {store.get, func(string) error { return hostname.Must(nil, "-F", "/etc/hostname") }}}, err
	}
	return nil, module.Failf(nil, "The hostname strategy %q is not for Linux hosts, and goplay manages no others.", strategy)
}

func systemdNameStore(hostnamectl tool.Tool, kinds ...string) nameStore {
	const failure = "Command failed rc=%d, out=%s, err=%s"
	return nameStore{
		get: func() (string, error) {
			out := hostnamectl.Ask(kinds[0], "status")
			if out.Code != 0 {
				return "", module.Failf(nil, failure, out.Code, out.Stdout, out.Stderr)
			}
			return strings.TrimSpace(out.Stdout), nil
		},
		set: func(name string) error {
			if len(name) > 64 {
				return module.Failf(nil, "name cannot be longer than 64 characters on systemd servers, try a shorter name")
			}
			if out := hostnamectl.With(kinds...).Do(nil, "set-hostname", "--", name); out.Code != 0 {
				return module.Failf(nil, failure, out.Code, out.Stdout, out.Stderr)
			}
			return nil
		},
	}
}
