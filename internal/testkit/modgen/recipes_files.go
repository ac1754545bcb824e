package modgen

import (
	"archive/tar"
	"fmt"
	"path"
	"slices"
)

func drawFile(d *drawing) {
	d.sometimesUnprivileged()
	state := pick(d, "", "absent", "directory", "directory", "file", "hard", "link", "link", "touch")
	kinds := anyKind
	switch state {
	case "", "file":
		kinds = mostlyFiles
	case "directory":
		kinds = append(slices.Repeat([]kind{missing, missingParent, fullFolder}, 5), anyKind...)
	case "link", "hard":
		kinds = append(slices.Repeat([]kind{missing}, 8), anyKind...)
		other := d.target("other", mostlyFiles)
		d.maybe(97, "src", other, other, other, other, path.Base(other), "target-real", "nowhere")
		d.maybe(50, "force", true, true, false)
	}
	d.set("path", d.target("target", kinds))
	d.decided["state"], d.decided["recurse"] = true, true
	if state != "" {
		d.set("state", state)
	}
	if state == "directory" || d.chance(4) {
		d.maybe(45, "recurse", true)
	}
	d.maybe(30, "follow", true, false, false)
	for _, name := range []string{"modification_time", "access_time"} {
		d.maybe(15, name, "preserve", "now", "201901020304.05", "202002030405.06")
		if d.chance(4) {
			d.set(name, "2019-01-02")
			d.set(name+"_format", "%Y-%m-%d", "%Y-%d-%m")
		}
	}
}

// drawWriting draws what the modules that replace a file have in common.
func drawWriting(d *drawing) {
	d.maybe(15, "backup", true)
	d.maybe(10, "validate", "test -f %s", "grep -q two %s", "cat %s", "false %s", "true")
}

func drawCopy(d *drawing) {
	d.sometimesUnprivileged()
	sources := slices.Concat(mostlyFiles, slices.Repeat([]kind{fullFolder}, 15))
	d.decided["remote_src"] = true
	switch pick(d, "content", "local", "remote") {
	case "content":
		d.set("content", "one\ntwo\nthree\n", "new", "", "caf\u00e9\r\n", 12, true, []any{"a", 1}, map[string]any{"b": 1, "a": nil})
	case "local":
		d.set("src", d.source(sources, texts...)+pick(d, "", "", "", "", "/"))
	case "remote":
		d.set("src", d.target("other", sources))
		d.set("remote_src", true)
	}
	d.set("dest", d.target("target", mostlyMissing))
	d.maybe(40, "mode", append(modes, "preserve", "preserve", "preserve")...)
	d.maybe(15, "directory_mode", modes...)
	d.maybe(25, "follow", true, true, false)
	d.maybe(4, "checksum", "98ce56098daf1a2ffe03a0d108ea841f1e4e6c69", "0000")
	drawWriting(d)
}

func drawTemplate(d *drawing) {
	d.sometimesUnprivileged()
	d.set("src", d.source(append(slices.Repeat([]kind{regular}, 70), mostlyFiles...),
		"one\ntwo\nthree\n", "{{ 1 + 1 }}", "{{ inventory_hostname }}\n\n", "", "{{ [1, 'a'] }}\n", "caf\u00e9 {# note #}\r\ntwo\r\n",
		"{% for n in [1, 2] %}\n  {% if n %}\n{{ n }}\n  {% endif %}\n{% endfor %}\n", "[[ 2 * 3 ]] <% if true %>x<% endif %>\n",
		"#jinja2: trim_blocks: False\n{% if true %}\ntwo\n{% endif %}\n", "{{ template_destpath }}\n{{ none }}\n"))
	d.rarely("src", d.file(PlayFolder+"/undefined.j2", "{{ undefined_name }}"))
	d.set("dest", d.target("target", mostlyMissing))
	d.maybe(40, "mode", append(modes, "preserve", "preserve", "preserve")...)
	d.maybe(25, "follow", true, true, false)
	d.maybe(12, "output_encoding", "utf-8", "latin-1", "utf-16", "ascii", "cp1252")
	if d.chance(12) {
		d.set("variable_start_string", "[[")
		d.set("variable_end_string", "]]")
	}
	if d.chance(8) {
		d.set("block_start_string", "<%")
		d.set("block_end_string", "%>")
	}
	drawWriting(d)
}

func drawStat(d *drawing) {
	d.sometimesUnprivileged()
	d.set("path", d.target("target", anyKind))
	d.maybe(40, "follow", true, true, false)
	if d.chance(5) {
		d.add(tar.TypeFifo, WorkFolder+"/pipe", "", 0o644)
		d.set("path", WorkFolder+"/pipe")
	}
}

func drawSlurp(d *drawing) {
	d.sometimesUnprivileged()
	d.set("src", d.target("target", mostlyFiles))
}

func drawFetch(d *drawing) {
	d.sometimesUnprivileged()
	d.set("src", d.target("other", mostlyFiles))
	d.set("dest", d.target("target", slices.Concat(anyKind, slices.Repeat([]kind{missing, missing, emptyFolder}, 7)))+pick(d, "", "", "/"))
	d.maybe(50, "flat", true, true, "yes", false)
	d.maybe(25, "fail_on_missing", false, false, true)
}

func drawFind(d *drawing) {
	d.sometimesUnprivileged()
	first := d.target("target", slices.Concat(mostlyFolders, slices.Repeat([]kind{fullFolder}, 30)))
	d.set("paths", first, first, []any{first, WorkFolder}, WorkFolder, first+","+WorkFolder+"/none")
	d.maybe(55, "recurse", true)
	d.maybe(40, "file_type", "any", "any", "directory", "file", "link")
	if d.chance(25) {
		d.set("use_regex", true)
		d.maybe(80, "patterns", `.*\.txt`, "a", `^(a|b)\.`, []any{"txt", "s.b$"}, "(?i)A", "*")
		d.maybe(25, "excludes", "a", `.*\.log$`)
	} else {
		d.maybe(45, "patterns", "*.txt", "*.txt,*.log", []any{"?.*", "sub"}, "[!a]*", ".*", "A*")
		d.maybe(20, "excludes", "*.log", []any{"sub", "a*"})
	}
	d.maybe(20, "contains", "two", "wo", ".*wo", "^t", "one$", `one\ntwo`, "caf\u00e9", "(")
	d.maybe(4, "encoding", "latin-1", "utf-8", "ascii")
	d.maybe(15, "age", "1d", "-1d", "2w", "-9999w", 3600, "5H", "1y")
	d.maybe(12, "age_stamp", "mtime", "ctime")
	d.maybe(15, "size", "1", "-8", 8, "1k", "-1M", "8b", "0")
	d.maybe(15, "depth", 0, 1, 2, "3")
	d.maybe(12, "mode", "0644", "644", "u=rw,g=r,o=r", "0111", "o=r", 0o644)
}

func drawTempfile(d *drawing) {
	d.sometimesUnprivileged()
	d.maybe(70, "path", d.target("target", mostlyFolders))
	d.maybe(40, "prefix", "pre.", "two words", "sub/", "-", ".")
	d.maybe(40, "suffix", ".txt", ".\u00e9", "/x", ".a b")
	d.maybe(60, "state", "file", "directory")
}

func drawAssemble(d *drawing) {
	d.sometimesUnprivileged()
	root := pick(d, WorkFolder, PlayFolder) + "/parts"
	d.folder(root)
	for _, name := range []string{"10-a", "2-b.conf", "B.conf", ".hidden"} {
		if d.chance(75) {
			d.file(root+"/"+name, pick(d, texts...))
		}
	}
	if d.chance(20) {
		d.tree(root + "/nested")
	}
	d.set("src", root, root, root+"/")
	d.rarely("src", root+"/10-a")
	d.set("dest", d.target("target", mostlyMissing))
	d.maybe(50, "remote_src", true, false)
	d.maybe(35, "delimiter", "---", "# part\n", `\t\n`, "\u00e9")
	d.maybe(25, "regexp", `\.conf$`, `^\d`, "none")
	d.maybe(2, "regexp", "(")
	drawWriting(d)
}

func drawUnarchive(d *drawing) {
	d.sometimesUnprivileged()
	content := d.tree(WorkFolder + "/content")
	name := pick(d, "a.tar", "a.tar.gz", "a.tgz", "a.tar.bz2", "a.tar.xz", "a.zip", "a.zip", "a.zip")
	archive := PlayFolder + "/" + name
	pack := fmt.Sprintf("tar --sort=name -caf %s %s", archive, pick(d, "*", "*", ".", "-C .. content"))
	if name == "a.zip" {
		pack = fmt.Sprintf("find * | sort | zip -qXy@ %s", archive)
	}
	d.Setup = append(d.Setup, fmt.Sprintf("cd %s && %s", content, pack))
	d.set("src", archive)
	if d.chance(5) {
		d.set("src", d.source(anyKind, texts...))
	}
	d.set("dest", d.target("target", mostlyFolders))
	d.maybe(50, "remote_src", true, true, false)
	d.maybe(3, "copy", true, false)
	d.maybe(10, "creates", WorkFolder+"/target/a.txt", WorkFolder, "a.txt")
	d.maybe(15, "exclude", "a.txt", []any{"sub"}, []any{"*.log", "link"}, "sub/*")
	d.maybe(12, "include", "a.txt", []any{"sub/b.log"}, []any{"none"})
	d.maybe(10, "extra_opts", []any{"--strip-components=1"}, "-j", []any{"--transform", "s/a/z/"})
	d.maybe(25, "list_files", true)
}

func drawArchive(d *drawing) {
	first := d.target("other", slices.Concat(anyKind, slices.Repeat([]kind{regular, fullFolder, fullFolder}, 6)))
	d.set("path", first, first, first, first+"/*", []any{first, d.file(WorkFolder+"/second", "two\n")}, WorkFolder+"/o*")
	d.maybe(90, "dest", WorkFolder+"/packed")
	if d.chance(15) {
		d.file(WorkFolder+"/packed", "old")
	}
	d.maybe(60, "format", "bz2", "gz", "tar", "xz", "zip")
	d.maybe(12, "exclude_path", first+"/a.txt", []any{first + "/sub"}, WorkFolder+"/second")
	d.maybe(12, "exclusion_patterns", "*.log", []any{"sub", "a.txt"})
	d.Probe = `for f in ` + WorkFolder + `/packed ` + WorkFolder + `/*.*z* ` + WorkFolder + `/*.tar; do
	[ -f "$f" ] && { tar -tvf "$f" | grep . || unzip -Z1 "$f" || gzip -dc "$f" || bzip2 -dc "$f" || xz -dc "$f"; } 2>/dev/null
done | sed -E 's/20[3-9].{13}|202[2-9].{12}/recent/' | sort`
}

func drawACL(d *drawing) {
	d.set("path", d.target("target", slices.Concat(mostlyFiles, mostlyFolders)))
	state := pick(d, "present", "present", "present", "absent", "query")
	d.set("state", state)
	d.decided["etype"] = true
	if state != "query" && d.chance(25) {
		d.set("entry", "user:app:rw-", "group:admin:r", "default:user:app:rx", "user:app", "other::r")
	} else if state != "query" {
		d.set("etype", "user", "user", "user", "group", "group", "other", "mask")
		d.maybe(85, "entity", "app", "app", "admin", "1001")
	}
	if state == "present" && d.Args["entry"] == nil {
		d.set("permissions", "rw", "r-x", "rwX", "-", "7")
	}
	if d.chance(50) {
		d.Setup = append(d.Setup, "setfacl -R -m user:app:rw "+WorkFolder)
	}
	d.Probe = "cd " + WorkFolder + " && find . ! -type l -print0 | sort -z | xargs -0 getfacl"
}
