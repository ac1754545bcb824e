package modgen

func drawCommand(d *drawing) {
	if d.chance(25) {
		d.set("argv", []any{"echo", "two words", "$HOME", "~"}, []any{"printf", "%s|", 1, true, 1.5}, []any{"touch", "made"}, "echo,a", []any{"none"})
	} else {
		d.set(pick(d, "cmd", "_raw_params"),
			"echo one  two", `printf '%s|' "a b" c\ d ''`, "echo $HOME ${HOME}x $NONE ~ ~app *", "pwd", "touch made", "false",
			`printf 'a\r\n\n\n'`, `printf 'caf\351'`, "ls /none", "echo a > b; c | d", "echo a # b", "none", "/srv", "sh -c 'kill -TERM $$'", "echo a\necho b")
	}
	d.maybe(4, "executable", "/bin/bash")
	drawRunning(d, "cat", "wc -c", "od -c")
}

func drawShell(d *drawing) {
	d.set(pick(d, "cmd", "_raw_params"),
		"echo one  two | tr o 0", "echo $0 $HOME ~ *", "pwd; echo $PWD", "echo new >> made", "exit 3", "echo a; echo b >&2; false",
		`printf 'a\r\n\n\n'`, `printf 'caf\351' >&2`, "none", "kill -KILL $$", "cat <<E\n  a\nE\n", "echo a \\\n  b", "umask", "if", " echo 'caf\u00e9' ")
	d.maybe(25, "executable", "/bin/bash", "/bin/bash", "bash", "/bin/none")
	drawRunning(d, "cat", `read a; echo "[$a]"; cat`, "cat > made")
}

// drawRunning gives input only to readers, since Ansible fails by chance when a command ends without reading it.
func drawRunning(d *drawing, readers ...any) {
	d.sometimesUnprivileged()
	if d.chance(20) {
		clear(d.Args)
		d.set("cmd", readers...)
		d.maybe(90, "stdin", "one\ntwo", "one\n", "caf\u00e9", 5)
	}
	drawConditions(d)
}

func drawConditions(d *drawing) {
	if d.chance(40) {
		d.set("chdir", d.target("folder", mostlyFolders))
	}
	for _, name := range []string{"creates", "removes"} {
		if d.chance(22) {
			d.set(name, d.target(name, anyKind), "made", WorkFolder+"/"+name[:2]+"*", "a.txt")
		}
	}
}

func drawScript(d *drawing) {
	d.sometimesUnprivileged()
	d.file(PlayFolder+"/run.sh", pick(d,
		"#!/bin/sh\nprintf '%s|' \"$@\"\n", "#!/bin/sh\nprintf '%s|' \"$@\"\n", "#!/bin/sh\npwd\necho new >> made\n", "echo no first line\n",
		"#!/bin/bash\necho a >&2\nexit 3\n", "#!/usr/bin/env python3\nprint('caf\\xe9')\n", ""))
	d.set(pick(d, "cmd", "_raw_params"), "run.sh", "run.sh a  'b c'", PlayFolder+"/run.sh $HOME ~ \"*\"", "./run.sh a; echo b", "run.sh ''", "run.sh -x", "none.sh")
	d.maybe(20, "executable", "/bin/sh", "bash", "/bin/bash -e", "none")
	drawConditions(d)
}

func drawCron(d *drawing) {
	table := pick(d, "", "#Ansible: job\n* * * * * /bin/true\n", "A=\"1\"\nB=2\n# note\n0 1 * * * other\n#Ansible: job\n@daily /bin/true\n",
		"#Ansible: job\n#5 * * * * /bin/true\n\n\n", "* * * * * /bin/true\n", "#Ansible: job\n1 * * * * a\n#Ansible: job\n2 * * * * b\n")
	user := pick(d, "root", "app")
	d.maybe(70, "user", user)
	if d.chance(35) {
		d.set("cron_file", "jobs", "jobs", "/etc/cron.d/jobs", "new.file", WorkFolder+"/table")
		d.maybe(90, "user", user)
		d.systemFile("/etc/cron.d/jobs", table)
	} else if table != "" {
		d.systemFile(WorkFolder+"/table", table)
		d.Setup = append(d.Setup, "crontab -u "+user+" "+WorkFolder+"/table")
	}
	d.maybe(35, "state", "absent", "absent", "present")
	d.maybe(93, "job", "/bin/true", "/bin/true", "echo 'a  b' > /dev/null 2>&1", "date +\\%s\n", "caf\u00e9", "1")
	d.decided["env"] = true
	if d.chance(25) {
		d.set("env", true)
		d.set("name", "A", "B", "NEW", "NEW", "two words")
		d.maybe(25, "insertafter", "A", "B", "NONE")
		d.maybe(25, "insertbefore", "A", "B", "NONE")
		return
	}
	d.set("name", "job", "job", "job", "new", "two words", "caf\u00e9")
	d.maybe(15, "special_time", "reboot", "daily", "hourly")
	if d.Args["special_time"] == nil || d.chance(10) {
		d.maybe(40, "minute", 5, "*/5", "0,30", "61")
		d.maybe(25, "hour", 0, "1-3")
		d.maybe(10, "day", 1, "*")
		d.maybe(10, "month", "jan", 12)
		d.maybe(10, "weekday", "mon", 0)
	}
}
