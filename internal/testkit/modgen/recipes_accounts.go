package modgen

const (
	oldPassword = "$6$salt$old"
	newPassword = "$6$saltsalt$0123456789012345678901234567890123456789012345678901234567890123456789012345678901234."
)

func drawUser(d *drawing) {
	d.Setup = append(d.Setup, "groupadd -g 2100 crew")
	if d.chance(60) {
		d.Setup = append(d.Setup, "useradd -u 2000 "+pick(d,
			"-m", "-M", "-m -G crew,adm -s /bin/bash -c Old", "-m -g crew -p '"+oldPassword+"'", "-m -e 2040-01-01 -p '!"+oldPassword+"'")+" tester")
	}
	d.set("name", "tester")
	if d.chance(8) {
		d.set("name", "Two Words", "a.b$", "crew", "app")
	}
	d.maybe(25, "state", "absent", "absent", "present")
	d.maybe(20, "uid", 2000, 2001, "2002", 1001)
	d.maybe(20, "group", "crew", "crew", "adm", 2100, "none")
	d.maybe(35, "groups", "crew", "adm,crew", []any{"sudo", "crew"}, []any{2100}, "crew, adm", "", []any{}, "none")
	d.maybe(20, "append", true)
	d.maybe(20, "comment", "Old", "New Name,,,", "caf\u00e9", "a:b")
	if d.chance(25) {
		d.set("home", "/home/tester", "/home/moved", d.target("home", anyKind))
		d.maybe(50, "move_home", true)
	}
	if d.chance(8) {
		d.set("skeleton", d.tree(WorkFolder+"/skeleton"))
	}
	d.maybe(6, "umask", "077", "0027")
	d.maybe(25, "shell", "/bin/bash", "/bin/sh", "/usr/sbin/nologin", "/none")
	d.maybe(30, "password", oldPassword, newPassword, newPassword, "!", "*", "plain text")
	d.maybe(20, "password_lock", true, false)
	d.maybe(15, "expires", -1, 0, 2208988800, 2000000000.5, "1900000000")
	d.maybe(8, "password_expire_min", 0, 5)
	d.maybe(8, "password_expire_max", 99999, 30, -1)
	d.maybe(8, "password_expire_warn", 7, 3)
	d.maybe(3, "local", true)
	d.maybe(10, "generate_ssh_key", true)
	// An RSA key takes a second to make.
	d.set("ssh_key_type", "ed25519")
	d.maybe(5, "ssh_key_file", ".ssh/other", WorkFolder+"/key")
	d.maybe(5, "ssh_key_comment", "note")
}

func drawGroup(d *drawing) {
	if d.chance(55) {
		d.Setup = append(d.Setup, "groupadd -g 2100 crew")
		if d.chance(30) {
			d.Setup = append(d.Setup, "useradd "+pick(d, "-g", "-G")+" crew tester")
		}
	}
	d.set("name", "crew", "crew", "crew", "a.b")
	d.maybe(10, "name", "app", "two words", "2100")
	d.maybe(45, "state", "absent", "absent", "present")
	d.maybe(50, "gid", 2100, 2101, "2102")
	d.maybe(10, "gid", 1001, 0)
	d.maybe(20, "system", true)
	d.maybe(3, "local", true)
}

func drawGetent(d *drawing) {
	d.sometimesUnprivileged()
	database := pick(d, "passwd", "passwd", "group", "group", "shadow", "passwd", "hosts", "services", "ahosts")
	d.set("database", database)
	switch database {
	case "hosts", "ahosts":
		d.maybe(80, "key", "localhost", "127.0.0.1", "controller")
	case "services":
		d.set("key", "ssh", "tcp", "22")
	default:
		d.maybe(70, "key", "root", "app", 0, "1001")
		d.maybe(12, "key", "none", "two words")
	}
	d.maybe(3, "database", "none")
	d.maybe(20, "split", ":", " ", "o", ":x:")
	d.maybe(12, "service", "files", "files", "none")
	d.maybe(30, "fail_key", false)
}
