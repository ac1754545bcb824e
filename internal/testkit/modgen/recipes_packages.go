package modgen

// drawInstalled installs some of the packages in a test host's own repository.
func drawInstalled(d *drawing) {
	if d.chance(50) {
		d.Setup = append(d.Setup, "dpkg -i /srv/apt/hello_*.deb")
		if d.chance(30) {
			d.Setup = append(d.Setup, pick(d, "apt-mark auto hello", "apt-mark hold hello"))
		}
	}
}

var packageNames = []any{
	"hello", "hello", "hello", "hello", []any{"hello", "tree"}, "hello,tree", "hell*", "hello=2.10-3", "hello=2*", "hello>=2", "hello=1", "hello:amd64",
	"bash-none", []any{}, "acl",
}

func drawPackage(d *drawing) {
	drawInstalled(d)
	d.set("name", packageNames...)
	d.maybe(90, "state", "present", "present", "absent", "absent", "latest")
	d.maybe(15, "use", "auto", "apt", "ansible.builtin.apt")
}

func drawApt(d *drawing) {
	drawInstalled(d)
	d.decided["upgrade"] = true
	switch pick(d, "package", "package", "package", "package", "package", "deb", "upgrade", "neither") {
	case "package":
		d.set("package", packageNames...)
	case "deb":
		d.Setup = append(d.Setup, "cp /srv/apt/hello_*.deb "+WorkFolder+"/hello.deb")
		d.set("deb", WorkFolder+"/hello.deb", WorkFolder+"/hello.deb", "../work/hello.deb", WorkFolder+"/none.deb", Playbook)
	case "upgrade":
		d.set("upgrade", "dist", "full", "safe", "yes", true, "no")
	}
	d.maybe(60, "state", "present", "present", "absent", "absent", "absent", "latest", "latest", "fixed")
	d.maybe(10, "cache_valid_time", 0, 999999999)
	d.maybe(5, "dpkg_options", "force-confnew", "force-confold,force-confdef")
	d.maybe(5, "policy_rc_d", 101)
	d.maybe(4, "clean", true)
	d.maybe(4, "autoclean", true)
}

func drawAptRepository(d *drawing) {
	const line = "deb [trusted=yes] file:/srv/apt/. ./"
	if d.chance(55) {
		d.systemFile("/etc/apt/sources.list.d/old.list", pick(d,
			line+"\n", "# "+line+"\n", "# note\n"+line+" # why\ndeb-src file:/srv/none stable main\n", "deb  [trusted=yes]  file:/srv/apt/.  ./", "\n"+line+"\n"+line+"\n"))
	}
	d.set("repo", line, line, line, line+" # note", "deb-src file:/srv/none stable main", "deb [arch=amd64 trusted=yes] "+WebURL+"/debian/ stable main contrib", "junk")
	d.maybe(40, "state", "absent", "absent", "present")
	d.maybe(40, "filename", "old", "new", "new.list", "two words", WorkFolder+"/elsewhere")
	d.maybe(30, "mode", "0600", 0o640, "644", "u=rw,go=")
	d.set("update_cache", false)
	if d.Args["repo"] == line && d.chance(25) {
		d.set("update_cache", true)
	}
	d.set("update_cache_retries", 1)
	d.set("update_cache_retry_max_delay", 0)
}

func drawYumRepository(d *drawing) {
	folder := d.folder(pick(d, "/etc/yum.repos.d", WorkFolder+"/repos"))
	if folder != "/etc/yum.repos.d" || d.chance(4) {
		d.set("reposdir", WorkFolder+"/repos")
	}
	if d.chance(60) {
		d.file(folder+"/main.repo", pick(d, "[main]\nbaseurl = file:///srv/a\nname = Main\n\n", "# note\n[other]\nName=Other\nbaseurl=file:///a\n  file:///b\n[main]\nenabled=0\n", "", "junk\n"))
	}
	d.set("name", "main", "main", "main", "other", "two words")
	d.maybe(95, "description", "Main", "100% caf\u00e9", "$releasever")
	d.maybe(90, "baseurl", "file:///srv/a", []any{"file:///a", "file:///b"}, "file:///a,file:///b")
	d.maybe(30, "state", "absent", "present")
	d.maybe(30, "file", "main", "new")
	d.maybe(20, "gpgkey", "file:///key", []any{"file:///a", "file:///b"})
	d.maybe(15, "exclude", "a*", []any{"a", "b"})
	d.maybe(10, "includepkgs", "a b", []any{"a", "b"})
	d.maybe(10, "priority", 1, "99")
	d.maybe(8, "mirrorlist", "file:///list")
	d.maybe(8, "password", "secret-word")
}
