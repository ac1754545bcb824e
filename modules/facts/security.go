package facts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/modules/internal/inspect"
	"goplay/modules/internal/osinfo"
)

func selinuxFacts(s *survey) *value.Dict {
	if !osinfo.SELinuxEnabled(s.Host) {
		// Roles test for these very words on hosts without libselinux.
		folders := []string{"/usr/lib/" + s.uname.Machine + "-linux-gnu", "/lib/" + s.uname.Machine + "-linux-gnu",
			"/usr/lib64", "/lib64", "/usr/lib", "/lib", "/lib/arm-linux-gnueabihf", "/lib/i386-linux-gnu"}
		present := slices.ContainsFunc(folders, func(dir string) bool { return s.Exists(dir + "/libselinux.so.1") })
		status := "disabled"
		if !present {
			status = "Missing selinux Python library"
		}
		return value.DictOf("selinux", value.DictOf("status", status), "selinux_python_present", present)
	}
	config := s.Assignments("/etc/selinux/config")
	mode := "permissive"
	if s.Text("/sys/fs/selinux/enforce") == "1" {
		mode = "enforcing"
	}
	return value.DictOf("selinux_python_present", true, "selinux", value.DictOf(
		"status", "enabled", "policyvers", number(s.Text("/sys/fs/selinux/policyvers")),
		"config_mode", cmp.Or(strings.ToLower(config["SELINUX"]), "unknown"), "mode", mode,
		"type", cmp.Or(config["SELINUXTYPE"], "targeted")))
}

func apparmorFacts(s *survey) *value.Dict {
	status := "disabled"
	if s.Exists("/sys/kernel/security/apparmor") {
		status = "enabled"
	}
	return value.DictOf("apparmor", value.DictOf("status", status))
}

func fipsFacts(s *survey) *value.Dict {
	return value.DictOf("fips", s.Text("/proc/sys/crypto/fips_enabled") == "1")
}

// capabilityFacts hold capsh's notation, which varies with its version except where there are no capabilities.
func capabilityFacts(s *survey) *value.Dict {
	facts := func(capabilities, enforced any) *value.Dict {
		return value.DictOf("system_capabilities_enforced", enforced, "system_capabilities", capabilities)
	}
	if !s.Has("capsh") {
		return facts("N/A", "N/A")
	}
	status := s.Text("/proc/self/status")
	permitted, _ := inspect.After(status, "CapPrm:")
	inheritable, _ := inspect.After(status, "CapInh:")
	if permitted != "" && strings.Trim(permitted+inheritable, "0") == "" {
		return facts([]string{""}, "True")
	}
	out, ok := s.output("capsh", "--print")
	current, found := inspect.After(out, "Current:")
	switch {
	case !ok || !found || !strings.Contains(current, "="):
		return facts("N/A", "N/A")
	case current == "=ep":
		return facts([]string{}, "False")
	}
	return facts(strings.Split(strings.TrimSpace(strings.Split(current, "=")[1]), ","), "True")
}

func hostKeyFacts(s *survey) *value.Dict {
	facts := value.NewDict(8)
	for _, dir := range []string{"/etc/ssh", "/etc/openssh", "/etc"} {
		for _, kind := range []string{"dsa", "rsa", "ecdsa", "ed25519"} {
			if fields := strings.Fields(s.Text(dir + "/ssh_host_" + kind + "_key.pub")); len(fields) >= 2 {
				name := "ssh_host_key_" + kind + "_public"
				facts.Set(name, fields[1]).Set(name+"_keytype", fields[0])
			}
		}
		if facts.Len() > 0 {
			break
		}
	}
	return facts
}

func userFacts(s *survey) *value.Dict {
	process := s.Host.Process()
	name := cmp.Or(s.Host.Getenv("LOGNAME"), s.Host.Getenv("USER"), s.Host.Getenv("LNAME"), s.Host.Getenv("USERNAME"))
	user, _ := s.Host.User(cmp.Or(name, strconv.Itoa(process.UID)))
	if user == nil {
		user, _ = s.Host.User(strconv.Itoa(process.UID))
	}
	facts := value.NewDict(10)
	if user != nil {
		facts = value.DictOf("user_id", cmp.Or(name, user.Name), "user_uid", user.UID, "user_gid", user.GID,
			"user_gecos", user.Comment, "user_dir", user.Home, "user_shell", user.Shell)
	}
	return facts.Set("real_user_id", process.UID).Set("effective_user_id", process.EffectiveUID).
		Set("real_group_id", process.GID).Set("effective_group_id", process.EffectiveGID)
}

// number reads a decimal number, or gives 0.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
