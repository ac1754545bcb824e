package vars

import (
	"slices"
	"strings"

	"goplay/internal/base/value"
)

// Variables that steer a connection, or the controller. No host may set them through a fact.
var (
	restrictedFacts = []string{
		"host", "port", "user", "password", "pass", "connection", "timeout", "private_key_file", "pipelining",
		"module_compression", "network_os", "connection_user", "executable", "rsync_path", "playbook_python", "facts",
		"remote_tmp", "system_tmpdirs", "async_dir", "admin_users", "common_remote_group", "host_key_checking",
		"search_path", "check_mode", "diff_mode", "scp_extra_args", "sftp_extra_args", "scp_executable", "sftp_executable",
	}
	restrictedPrefixes = []string{
		"become", "ssh_", "shell_", "sudo_", "su_", "doas_", "paramiko_", "winrm_", "psrp_", "local_", "docker_", "podman_",
		"kubectl_", "chroot_", "control_path",
	}
)

// Restricted reports whether a fact of this name is kept from becoming a variable.
func (s *Scope) Restricted(name string) bool { return restricted(name, s.store.projectConnections()) }

func (s *Store) projectConnections() []string {
	if s.ProjectConnections == nil {
		return nil
	}
	return s.ProjectConnections()
}

// restricted also covers the options of the named connection plugins.
func restricted(name string, connections []string) bool {
	rest, prefixed := strings.CutPrefix(name, "ansible_")
	switch {
	case !prefixed:
		return name == "add_host" || name == "add_group"
	case strings.HasPrefix(rest, "ssh_host_key_"):
		return false
	case strings.HasSuffix(rest, "_bridge") || strings.HasSuffix(rest, "_gwbridge"): // network interfaces
		return false
	}
	return slices.Contains(restrictedFacts, rest) || strings.HasSuffix(rest, "_interpreter") ||
		slices.ContainsFunc(restrictedPrefixes, func(prefix string) bool { return strings.HasPrefix(rest, prefix) }) ||
		slices.ContainsFunc(connections, func(plugin string) bool { return strings.HasPrefix(rest, plugin+"_") })
}

// injectable returns facts without the restricted ones.
func (s *Store) injectable(facts *value.Dict) *value.Dict {
	safe, connections := facts, s.projectConnections()
	for name := range facts.Named() {
		if restricted(name, connections) || strings.HasPrefix(name, "_ansible_") {
			if safe == facts {
				safe = facts.Copy()
			}
			safe.Delete(name)
		}
	}
	return safe
}

// namespace gives `ansible_facts`, in which names have no prefix.
func namespace(facts *value.Dict) value.Value {
	namespaced, known := value.NewDict(facts.Len()), true
	for name, v := range facts.Named() {
		if name != "ansible_local" {
			name = strings.TrimPrefix(name, "ansible_")
		}
		namespaced.Put(value.Unsafe(name), v)
		switch v.(type) {
		case *value.Unknown, value.Mapping:
			known = false
		}
	}
	if !known {
		return partlyKnown{namespaced}
	}
	return namespaced
}

// partlyKnown is `ansible_facts` where some are unknown, or views that hold what is. Only reading that is an error.
type partlyKnown struct{ facts *value.Dict }

func (partlyKnown) TypeName() string { return "dict" }

func (p partlyKnown) Keys() []string { return p.facts.Names() }

func (p partlyKnown) Item(name string) (value.Value, bool, error) {
	return value.KnownItem(p.facts.Get(name))
}
