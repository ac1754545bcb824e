package modgen

var settingsTexts = append([]string{
	"# head\nport = 22\n#port = 23\nname = a\nport = 24\n# tail\n",
	"# head\nport = 22\n#port = 23\nname = a\nport = 24\n# tail\n",
	"port = 22\r\nname = a\r\n", "name = a\nport = 22", "  port = 22  \n\ttwo\n", "one\rport = 22\x0cname\u2028two\n",
}, texts...)

var linePatterns = []any{"^port", `^#?port = (\d+)`, "two", "^one$", "name", "^#", "none", `(?i)^PORT\s*=`, "^$", "caf.$", `(?P<key>\w+) = `}

func drawLineinfile(d *drawing) {
	d.sometimesUnprivileged()
	d.set("path", d.target("target", mostlyFiles, settingsTexts...))
	d.maybe(40, "state", "absent", "absent", "present")
	d.maybe(93, "line", "port = 22", "port = 99", "two", "new", "a\nb", "new\n", "caf\u00e9", `port = \1`, `\g<0>!`, `back\slash`, " two", 5)
	d.maybe(55, "regexp", linePatterns...)
	d.maybe(15, "search_string", "port", "= 2", "two\n", "none", ".")
	d.maybe(28, "insertafter", append([]any{"EOF", "BOF"}, linePatterns...)...)
	d.maybe(28, "insertbefore", append([]any{"BOF", "BOF", "EOF"}, linePatterns...)...)
	d.maybe(25, "firstmatch", true)
	d.maybe(30, "create", true)
	d.decided["backrefs"] = true
	if d.Args["regexp"] != nil {
		d.maybe(25, "backrefs", true)
	}
	drawWriting(d)
}

func drawReplace(d *drawing) {
	d.sometimesUnprivileged()
	d.set("path", d.target("target", mostlyFiles, settingsTexts...))
	d.set("regexp", append([]any{"o*", `\s+$`, "$", `\bt`, `(?s)one.*`, `(a)|(o)`, `\n`, `(?<=t)w`, "e"}, linePatterns...)...)
	d.maybe(85, "replace", "new", "port", `[\g<0>]`, `a\nb`, "$1", `\\`, "caf\u00e9", 5)
	d.maybe(10, "replace", `\1`, `\g<key>`, `\d`)
	d.maybe(2, "regexp", "(")
	d.maybe(20, "after", "one", "name", "^#", `head\n`, "none", "(o)")
	d.maybe(20, "before", "three", "tail", "port", "none", "o$")
	d.maybe(7, "encoding", "latin-1", "utf-8", "ascii", "utf-16")
	drawWriting(d)
}

func drawBlockinfile(d *drawing) {
	const begin, end = "# BEGIN ANSIBLE MANAGED BLOCK\n", "# END ANSIBLE MANAGED BLOCK\n"
	d.sometimesUnprivileged()
	d.set("path", d.target("target", mostlyFiles, append([]string{
		"one\n" + begin + "old\n" + end + "two\n", begin + "new\n" + end, "one\n\n" + begin + "new\n" + end + "\ntwo\n",
		"one\n" + begin + "two\n", end + "two\n" + begin, begin + "a\n" + end + "two\n" + begin + "b\n" + end,
		"one\n" + begin + "old\n" + end[:len(end)-1],
	}, settingsTexts...)...))
	d.maybe(88, "block", "new", "new\n", "a\nb\n\n", "  indented\r\nb", "caf\u00e9", "\n", `\1`, 5)
	d.maybe(30, "state", "absent", "present")
	d.maybe(20, "marker", "// {mark}", "# fixed", "{mark} a {mark}", "# {mark}\n")
	d.maybe(8, "marker_begin", "START", `\1`)
	d.maybe(8, "marker_end", "STOP", "BEGIN")
	d.maybe(28, "insertafter", append([]any{"EOF", "BOF", `(?m)one\ntwo`}, linePatterns...)...)
	d.maybe(28, "insertbefore", append([]any{"BOF", "EOF", `(?m)^two$`}, linePatterns...)...)
	d.maybe(25, "append_newline", true)
	d.maybe(25, "prepend_newline", true)
	d.maybe(30, "create", true)
	drawWriting(d)
}

func drawIniFile(d *drawing) {
	d.sometimesUnprivileged()
	d.set("path", d.target("target", mostlyFiles,
		"top = 1\n[main]\nport = 22\nname=a\n\n[other]\nport = 23\n", "[main]\n;port = 21\nport = 22\nport = 24\nflag\n",
		"[main]\nport=22", "[main]\r\nport = 22\r\n", "", "\ufeff[main]\nname = caf\u00e9\n", "[ main ]\n  port  =  22\n\n\n# tail\n",
		"[main]\nname = a\n[main]\nname = b\nport = 22\n", "[other] ; note\n# port = 1\nports = 2\n"))
	d.maybe(88, "section", "main", "main", "main", "other", "new", "a.b]")
	d.maybe(90, "option", "port", "port", "port", "name", "flag", "new", "top", "p.rt")
	d.maybe(95, "value", "22", 99, "a", "two words", "caf\u00e9", true, "a\nb")
	d.maybe(20, "values", []any{"22", "25"}, []any{"a"}, []any{24, 22, 24}, []any{})
	d.maybe(35, "state", "absent", "absent", "present")
	d.maybe(30, "exclusive", false, false, true)
	d.maybe(8, "section_has_values", []any{map[string]any{"option": "name", "value": "b"}}, []any{map[string]any{"option": "port"}})
}

const (
	firstKey  = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"
	secondKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAICAhIiMkJSYnKCkqKywtLi8wMTIzNDU2Nzg5Ojs8PT4/"
)

func drawAuthorizedKey(d *drawing) {
	contents := []string{
		firstKey + " a@b\n", "# note\n\n" + secondKey + "\n" + firstKey + " a@b", "", "junk\n" + firstKey + "\n" + firstKey + " again\n",
		`no-pty,command="echo a, b" ` + firstKey + " two words\n", secondKey + " c\r\n",
	}
	d.set("user", "app", "app", "app", "root")
	d.rarely("user", "nobody-here")
	d.set("key", firstKey, firstKey+" a@b", secondKey+" c\n", firstKey+"\n# note\n"+secondKey, "no-pty "+firstKey, `from="a,b",no-pty `+secondKey+" c")
	d.rarely("key", "junk")
	if d.chance(35) {
		d.set("path", d.target("target", mostlyFiles, contents...))
	} else if d.chance(75) {
		d.file("/home/app/.ssh/authorized_keys", pick(d, contents...))
	} else {
		d.Setup = append(d.Setup, "rm -r /home/app/.ssh")
	}
	d.maybe(35, "state", "absent", "absent", "present")
	d.maybe(25, "key_options", "no-pty", `command="echo a, b",no-pty`, `permitopen="a:1",permitopen="b:2"`)
	d.maybe(20, "comment", "new", "two words", "caf\u00e9")
	d.maybe(25, "exclusive", true)
	d.maybe(25, "manage_dir", false)
}

func drawKnownHosts(d *drawing) {
	name := pick(d, "alpha", "alpha", "alpha", "ALPHA", "beta", "[alpha]:2222")
	d.set("name", name)
	d.maybe(95, "key", name+" "+firstKey, name+" "+secondKey+" note\n", name+",gamma "+firstKey, "@cert-authority "+name+" "+firstKey)
	d.rarely("key", "gamma "+firstKey)
	d.maybe(85, "path", d.target("target", mostlyFiles,
		"alpha "+firstKey+"\n", "# note\nbeta "+secondKey+"\nalpha,gamma "+firstKey, "", "alpha "+firstKey+"\nalpha "+secondKey+"\n",
		"@cert-authority alpha "+firstKey+"\n[alpha]:2222 "+secondKey+"\n"))
	d.maybe(35, "state", "absent", "absent", "present")
}
