package osinfo

import (
	"path"
	"strings"

	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/modules/internal/inspect"
)

// PackageManager is the pkg_mgr fact. The family decides where a host has several managers.
func PackageManager(h host.Host, d Distribution) string {
	files := inspect.Files{Host: h}
	switch d.Family {
	case "Debian":
		return "apt"
	case "RedHat":
		return redHatPackageManager(files)
	case "Altlinux":
		return "apt_rpm"
	}
	for _, candidate := range [][2]string{
		{"/usr/bin/swupd", "swupd"}, {"/usr/sbin/sorcery", "sorcery"}, {"/usr/bin/xbps-install", "xbps"},
		{"/usr/bin/emerge", "portage"}, {"/sbin/apk", "apk"}, {"/opt/homebrew/bin/brew", "homebrew"},
		{"/usr/local/bin/brew", "homebrew"}, {"/bin/opkg", "opkg"}, {"/usr/bin/pacman", "pacman"},
		{"/usr/sbin/urpmi", "urpmi"}, {"/usr/bin/zypper", "zypper"}, {"/usr/bin/apt-get", "apt"},
		{"/usr/bin/dnf5", "dnf5"}, {"/usr/bin/dnf-3", "dnf"}, {"/usr/bin/yum", "dnf"},
	} {
		if files.Exists(candidate[0]) {
			return candidate[1]
		}
	}
	return "unknown"
}

func redHatPackageManager(files inspect.Files) string {
	if files.Exists("/run/ostree-booted") {
		return "atomic_container"
	}
	for _, program := range []string{"/usr/bin/dnf", "/usr/bin/microdnf"} {
		if pypath.Real(files.Host, program) == "/usr/bin/dnf5" {
			return "dnf5"
		} else if files.Exists(program) {
			return "dnf"
		}
	}
	if files.Exists("/usr/bin/yum") {
		return "yum"
	}
	return "unknown"
}

// ServiceManager is the service_mgr fact.
func ServiceManager(h host.Host) string {
	files := inspect.Files{Host: h}
	// "init" could be any system, and a shell is only a container's first process.
	switch first := files.Text("/proc/1/comm"); {
	case first == "procd":
		return "openwrt_init"
	case first == "runit-init":
		return "runit"
	case first == "openrc-init":
		return "openrc"
	case first != "" && first != "init" && !strings.HasSuffix(first, "sh"):
		return first
	}
	switch {
	case SystemdRuns(h):
		return "systemd"
	case files.Has("initctl") && files.Exists("/etc/init"):
		return "upstart"
	case files.Exists("/sbin/openrc"):
		return "openrc"
	case files.Has("systemctl") && path.Base(files.Link("/sbin/init")) == "systemd":
		return "systemd"
	case files.Exists("/etc/init.d"):
		return "sysvinit"
	case files.Exists("/etc/dinit.d"):
		return "dinit"
	}
	return "service"
}

// SystemdRuns reports whether systemd booted the host, as sd_booted(3) does.
func SystemdRuns(h host.Host) bool {
	files := inspect.Files{Host: h}
	return files.Exists("/run/systemd/system") && files.Has("systemctl")
}

// SELinuxEnabled reports whether a policy is loaded, as is_selinux_enabled(3) does.
func SELinuxEnabled(h host.Host) bool {
	files := inspect.Files{Host: h}
	return files.Exists("/sys/fs/selinux/enforce") && files.Exists("/etc/selinux/config")
}
