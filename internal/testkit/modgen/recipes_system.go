package modgen

import "fmt"

// drawUnit leaves a unit in some state, and returns its name. The unit logs what systemd does to it.
func drawUnit(d *drawing) string {
	const unit = `[Unit]
StartLimitIntervalSec=0
[Service]
ExecStartPre=/bin/sh -c 'echo start >> /run/drawn.log'
ExecStopPost=/bin/sh -c 'echo stop >> /run/drawn.log'
`
	const install = "[Install]\nWantedBy=multi-user.target\n"
	units := map[string]string{
		"daemon":  "ExecStart=/bin/sleep infinity\nExecReload=/bin/sh -c 'echo reload >> /run/drawn.log'\n" + install,
		"static":  "ExecStart=/bin/sleep infinity\n",
		"oneshot": "Type=oneshot\nExecStart=/bin/true\n" + install,
		"broken":  "Type=oneshot\nExecStart=/bin/false\n" + install,
		"each@":   "ExecStart=/bin/sleep infinity\n" + install,
	}
	kind := pick(d, "daemon", "daemon", "daemon", "daemon", "static", "oneshot", "broken", "each@", "none")
	name := "drawn-" + kind
	if text, exists := units[kind]; exists {
		d.systemFile("/usr/lib/systemd/system/"+name+".service", unit+text)
	}
	if kind == "each@" {
		name += "one"
	}
	d.Live = true
	d.Setup = []string{
		"systemctl stop 'drawn-*'; systemctl reset-failed",
		"find /etc/systemd /run/systemd/system -name 'drawn-*' -delete",
		pick(d, "true", "true", "true", "systemctl --no-reload enable "+name, "systemctl --no-reload enable "+name,
			"systemctl --no-reload enable --runtime "+name, "systemctl --no-reload mask "+name) + " || true",
		"systemctl daemon-reload",
		pick(d, "true", "systemctl start "+name) + " || true",
		": > /run/drawn.log",
	}
	d.Probe = fmt.Sprintf(`while systemctl list-jobs | grep -q drawn-; do sleep 0.02; done
systemctl show -p ActiveState -p LoadState %s; cat /run/drawn.log; find /etc/systemd /run/systemd/system -name 'drawn-*' | sort`, name)
	return name + pick(d, "", "", ".service")
}

func drawService(d *drawing) {
	d.set("name", drawUnit(d))
	d.maybe(80, "state", "started", "stopped", "restarted", "reloaded")
	d.maybe(55, "enabled", true, false, "yes")
	d.maybe(10, "use", "auto", "systemd", "service")
	d.maybe(5, "sleep", 0)
	d.maybe(5, "pattern", "none")
	d.maybe(5, "arguments", "-x")
	d.maybe(5, "runlevel", "default")
}

func drawSystemd(d *drawing) {
	d.maybe(95, "name", drawUnit(d))
	d.maybe(70, "state", "started", "stopped", "restarted", "reloaded")
	d.maybe(50, "enabled", true, false, "yes")
	d.maybe(25, "masked", true, false)
	d.maybe(8, "scope", "system", "system", "global")
	// Without waiting, what the second run finds is a race.
	d.maybe(5, "no_block", false)
}

func drawSysctl(d *drawing) {
	const ttl, ports = "net.ipv4.ip_default_ttl", "net.ipv4.ip_local_port_range"
	contents := []string{"", ttl + "=64\n", "# note\n\n" + ttl + " = 70\n; other\n" + ports + " = 32768 60999", ttl + "=65\n" + ttl + "=70\n", "  " + ttl + "\t=\t70  \n"}
	// The kernel's settings outlive a sandbox.
	d.Setup = []string{"sysctl -q -w " + ttl + "=64 " + ports + "='32768 60999' net.ipv4.ip_forward=0"}
	d.Probe = "sysctl " + ttl + " " + ports + " net.ipv4.ip_forward"
	name := pick(d, ttl, ttl, ttl, ttl, ports, "net.ipv4.ip_forward", "net/ipv4/ip_default_ttl", "net.none")
	d.set("name", name)
	switch name {
	case ports:
		d.set("value", "32768 60999", "32768\t60999", "30000   60000")
	case "net.ipv4.ip_forward":
		d.set("value", true, false, "yes", "off", 1, 0)
	default:
		d.maybe(95, "value", 64, 70, "70", " 71 ", "999")
	}
	if d.chance(50) {
		d.set("sysctl_file", d.target("target", mostlyFiles, contents...))
	} else {
		d.systemFile("/etc/sysctl.conf", pick(d, contents...))
	}
	d.maybe(30, "state", "absent", "present")
	d.maybe(35, "sysctl_set", true)
	d.maybe(30, "reload", false)
}

func drawMount(d *drawing) {
	const point = WorkFolder + "/target"
	table := pick(d, "", "# note\n\nproc /proc proc defaults 0 0\n", "tmpfs "+point+" tmpfs defaults 0 0\n", "tmpfs\t"+point+"  tmpfs size=1m # note\nnone /other tmpfs ro",
		"tmpfs "+point+" tmpfs ro 0 0\nother "+point+" tmpfs rw 0 0\n", "tmpfs "+point+`\040two\040words tmpfs size=1m 0`+"\n")
	if d.chance(35) {
		d.set("path", d.folder(point))
		d.Setup = []string{"mount -t tmpfs -o size=1m tmpfs " + point}
	} else {
		d.set("path", d.target("target", append([]kind{missing, missing, missing, emptyFolder, emptyFolder, emptyFolder}, anyKind...)))
	}
	if d.chance(20) {
		d.set("fstab", d.target("table", mostlyFiles, table))
	} else {
		d.systemFile("/etc/fstab", table)
	}
	d.set("state", "absent", "absent_from_fstab", "mounted", "mounted", "mounted", "present", "present", "unmounted", "remounted", "ephemeral")
	d.maybe(96, "src", "tmpfs", "tmpfs", "other", "two words")
	d.maybe(96, "fstype", "tmpfs")
	d.maybe(55, "opts", "size=1m", "size=2m,noexec", "ro", "defaults", "noauto", "none-such")
	if d.chance(12) {
		d.set("src", d.tree(WorkFolder+"/other"))
		d.set("fstype", "none")
		d.set("opts", "bind", "bind,ro")
	}
	d.maybe(12, "dump", 1, "0")
	d.maybe(12, "passno", 2, "0")
	d.Probe = "grep " + WorkFolder + " /proc/mounts | sed 's/,lowerdir.*//'"
}

func drawSetup(d *drawing) {
	d.sometimesUnprivileged()
	subsets := []string{"user", "distribution", "platform", "pkg_mgr", "local", "dns", "fips", "lsb", "os_family", "apparmor", "selinux", "cmdline"}
	d.set("gather_subset", "!all,!min,"+pick(d, subsets...), []any{"!all", "!min", pick(d, subsets...), "local"}, "!all,!min,local", "!all", "min")
	d.maybe(45, "filter", "ansible_dist*", "ansible_local", []any{"user_*", "*_mgr"}, "distribution,system", "*_[a-f]*_id", "none")
	root := "/etc/ansible/facts.d"
	if d.chance(50) {
		root = WorkFolder + "/facts"
		d.set("fact_path", root, root+"/", "../work/facts")
	}
	for _, name := range []string{"a.fact", "b-c.d.fact", "other.txt"} {
		if d.chance(60) {
			d.file(root+"/"+name, pick(d, `{"a": [1, 2.5, null]}`, "[main]\nKey = 1\nb: two\n", "#!/bin/sh\necho '{\"b\": true}'\n", "junk", "", "[1]", "#!/bin/sh\nexit 1\n"))
		}
	}
}
