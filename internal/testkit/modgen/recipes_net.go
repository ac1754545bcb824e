package modgen

import (
	"crypto/sha256"
	"fmt"
)

func drawRequest(d *drawing, paths ...string) {
	d.sometimesUnprivileged()
	d.set("url", WebURL+pick(d, paths...))
	if d.chance(8) {
		d.set("url", "file://"+d.place(WorkFolder+"/served", mostlyFiles, texts...), "http://127.0.0.1:9/")
	}
	d.maybe(15, "headers", map[string]any{"X-Drawn": "a b"}, map[string]any{"X-Drawn": 5}, map[string]any{"content-type": "text/x-drawn"})
	d.maybe(8, "http_agent", "drawn/1")
	d.maybe(8, "timeout", 5, "20")
	if d.chance(20) {
		d.set("url_username", "user")
		d.maybe(90, "url_password", "pass-word", "pass-word", "wrong-word")
	}
}

func drawGetURL(d *drawing) {
	drawRequest(d, "/text", "/text", "/text", "/text", "/text?a=b", "/empty", "/named", "/moved", "/private", "/gzip", "/echo", "/", "/status/404")
	d.set("dest", d.target("target", mostlyMissing))
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(servedText)))
	d.maybe(30, "checksum", "sha256:"+sum, "sha256:"+sum, "sha256:"+sum, "sha256:"+WebURL+"/sums", "sha1:00ff", "md5:xyz", sum)
	d.maybe(30, "force", true)
	if d.chance(8) {
		d.set("tmp_dest", d.target("scratch", mostlyFolders))
	}
}

func drawURI(d *drawing) {
	drawRequest(d, "/echo", "/echo", "/echo", "/echo", "/text", "/json", "/empty", "/named", "/moved", "/private", "/gzip", "/status/201", "/status/404")
	d.maybe(50, "method", "GET", "POST", "POST", "PUT", "DELETE", "HEAD", "patch")
	d.maybe(40, "body", "a=1&b=2", `{"a": 1}`, "caf\u00e9", map[string]any{"a": "b c", "d": []any{1, true}}, []any{[]any{"a", 1}}, 5)
	d.maybe(35, "body_format", "json", "json", "form-urlencoded", "raw")
	d.maybe(25, "status_code", 200, []any{200, 201, 404}, "200,302,304", []any{"401", -1})
	d.maybe(55, "return_content", true)
	d.decided["mode"], d.decided["owner"], d.decided["group"] = true, true, true
	if d.chance(25) {
		d.set("dest", d.target("target", mostlyMissing))
		d.maybe(40, "mode", modes...)
	}
	if d.chance(8) {
		d.set("src", d.source(mostlyFiles, texts...))
	}
	for _, name := range []string{"creates", "removes"} {
		if d.chance(8) {
			d.set(name, d.target(name, anyKind))
		}
	}
}

func drawWaitFor(d *drawing) {
	d.sometimesUnprivileged()
	// Calls that can't succeed take this long, three times over.
	d.set("timeout", 1)
	gone := d.chance(25)
	d.maybe(40, "state", "started", "present")
	if gone {
		d.set("state", "absent", "stopped")
	}
	d.maybe(10, "msg", "gave up")
	d.maybe(10, "delay", 0)
	d.maybe(10, "connect_timeout", 1, "2")
	switch onPort := d.chance(35); {
	case onPort && gone:
		d.set("port", 9, "9")
	case onPort:
		d.set("port", 22, "22")
		d.maybe(40, "host", "127.0.0.1", "localhost", "h1")
		d.maybe(40, "search_regex", "OpenSSH", `^SSH-(\d)\.(?P<minor>\d)`)
	case gone:
		d.set("path", d.target("target", []kind{missing, missing, missingParent, danglingLink, loopingLink, underFile, regular}))
	default:
		d.set("path", d.target("target", mostlyFiles, "one\ntwo\n", "caf\xe9\ntwo", "one\r\ntwo\r\n"))
		d.maybe(50, "search_regex", "two", "^two", "(t)(?P<rest>w.)", "(x)?wo", "(?i)TWO", `\n`)
	}
}

func drawGit(d *drawing) {
	const origin, dest = WorkFolder + "/origin", WorkFolder + "/target"
	// With fixed dates and names, the commits have the same IDs every time.
	d.Setup = []string{
		"export GIT_AUTHOR_DATE=2020-02-03T04:05:06Z GIT_COMMITTER_DATE=2020-02-03T04:05:06Z",
		"git config --global user.name test && git config --global user.email test@localhost",
		"git init -q --template= -b main " + origin + " && cd " + origin,
		"echo one > a.txt && git add . && git commit -qm one && git tag -am v1 v1 && git branch side",
	}
	d.set("dest", dest, dest, dest, dest+"/", "../work/target")
	if d.chance(55) {
		d.Setup = append(d.Setup, "git clone -q --template= "+pick(d, "", "", "-b side ", "-b v1 ")+origin+" "+dest)
		if d.chance(30) {
			d.Setup = append(d.Setup, "echo local >> "+dest+pick(d, "/a.txt", "/new.txt"))
		}
	} else if d.chance(25) {
		d.set("dest", d.target("target", anyKind))
	}
	if d.chance(70) {
		d.Setup = append(d.Setup, "echo two >> a.txt && git commit -qam two && git tag v2")
	}
	d.set("repo", origin, origin, origin, "file://"+origin, "file://"+origin, origin+"/.git", origin+"/", WorkFolder+"/none")
	d.maybe(60, "version", "HEAD", "main", "side", "side", "v1", "v1", "v2", "none")
	d.maybe(20, "depth", 1, "2")
	d.maybe(8, "remote", "upstream")
	d.maybe(6, "refspec", "+refs/heads/*:refs/remotes/origin/*")
	d.maybe(8, "umask", "077", 0o027)
	d.maybe(25, "force", true)
	d.maybe(5, "bare", true)
	d.maybe(5, "separate_git_dir", WorkFolder+"/separate.git")
	d.maybe(8, "archive", WorkFolder+"/out.tar", WorkFolder+"/out.zip")
	d.Probe = "cd " + dest + " && git for-each-ref && git log --format='%H %D' && git config --local -l && git status -s"
}
