package overlay

import "strings"

// Kind is how a plan treats a module.
type Kind uint8

// The kinds. A module that is not listed is Opaque.
const (
	// Opaque modules are never started.
	Opaque Kind = iota
	// Reader, Editor, Writer, Account and Command modules run as in a real run, against the overlay. An Editor's
	// outcome depends on what the file holds, and a Writer's doesn't.
	Reader
	Editor
	Writer
	Account
	Command
	// Package, Service and Checked modules run in their own check mode.
	Package
	Service
	Checked
	// Survey modules list packages or services, which the overlay doesn't hold in full.
	Survey
	// Verified modules use their check mode too, but it is only believed when it finds nothing to do.
	Verified
)

// ShortName drops a module's collection.
func ShortName(module string) string { return module[strings.LastIndexByte(module, '.')+1:] }

// KindOf classifies one of goplay's own modules.
func KindOf(module string) Kind {
	switch ShortName(module) {
	case "ping", "setup", "stat", "slurp", "find", "getent":
		return Reader
	case "lineinfile", "blockinfile", "replace", "ini_file", "assemble", "authorized_key", "pam_limits":
		return Editor
	case "copy", "file", "yum_repository":
		return Writer
	case "user", "group":
		return Account
	case "command", "shell":
		return Command
	case "apt", "dnf", "dnf5", "yum", "zypper", "pacman":
		return Package
	case "service", "systemd", "systemd_service", "sysvinit":
		return Service
	case "acl", "alternatives", "apt_repository", "cron", "debconf", "dpkg_selections", "firewalld", "hostname", "iptables",
		"known_hosts", "locale_gen", "modprobe", "mount", "seboolean", "selinux", "sysctl", "timezone", "ufw":
		return Checked
	case "apt_key", "deb822_repository", "get_url", "git", "pip", "rpm_key", "unarchive", "zypper_repository":
		return Verified
	case "package_facts", "service_facts":
		return Survey
	}
	return Opaque
}

func (k Kind) usesCheckMode() bool { return k >= Package }
