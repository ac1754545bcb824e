//go:build conform

package compare

import (
	"archive/tar"
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"goplay/internal/testkit/modgen"
)

// deliberate describes differences that stay. Each field is a regular expression, and an empty one matches anything.
// docs/differences.md lists them for users.
type deliberate struct {
	reason string
	// module and aspect must match whole.
	module, aspect string
	step, user     string
	// args and the starting state's files are matched as JSON, and message is Ansible's.
	args, state, message, path, want, got string
}

const traceback = "a message in place of a traceback"

var deliberates = []deliberate{
	{reason: traceback, aspect: "status", want: "^crashed", got: "^failed"},
	{reason: traceback, aspect: `result\.(exception|traceback)`},
	{reason: traceback, aspect: `result\.details`, want: "object has no attribute"},
	{reason: traceback, module: "uri", aspect: `result\.msg`, got: "so set body_format|url is required"},
	{reason: "no temporary file to name", module: "copy|template|assemble|get_url", aspect: `result\.(src|diff\.after_header)`, want: `TEMPORARY|/tmp\w{8}"`},
	{reason: "no temporary file is left", aspect: "file", path: `TEMPORARY|/\.ansible_m_`, got: `^\(absent`},
	{reason: "a boolean is no mode", aspect: "status", args: `mode":(true|false)`, got: "mode must be in octal"},
	{reason: "a numeric mode is in force from the start", module: "copy|template|assemble|archive|get_url|uri|yum_repository", aspect: `file mode|result\.mode`, message: "^ch(own|grp) failed"},
	{reason: "a file that can't keep its owner keeps its mode", user: "app", aspect: `file mode|result\.(mode|msg|diff\..*)`, want: `^-rw.(-{2}.-{2}.|r--r--)$|"0([67][01]{2}|744)"| and ownership`},
	{reason: "a slash after a file's name doesn't lose its content", aspect: "status|file (content|time)", args: `"create":true.*"/srv/work/[^/]*/"`},
	{reason: "a pattern that can't match is an error", module: "find", aspect: "status", got: "contains is not a valid regular"},
	{reason: "a missing link or a file of another size is unpacked again", module: "unarchive", aspect: "status", want: "accessing exploded file"},
	{reason: "removed syntax is accepted", aspect: `status|result\..*`, message: "^Unsupported parameters for .* module: (thirsty|user)\\."},
	{reason: "a download is staged beside dest", module: "get_url", aspect: "status", args: "tmp_dest", want: "^crashed: PermissionError"},
	{reason: "only the account tool that has work to do is needed", module: "user|group", aspect: `status|result\.msg`, message: `executable "lgroupmod"`},
	{reason: "a wrong checksum leaves the old file", module: "get_url", aspect: `file|result\..*`, message: "^The checksum for"},
	{reason: "a fetched file replaces the old one whole", module: "fetch", aspect: "file (content|links|time)", args: `"flat"`, path: "^/srv/work/target", state: fmt.Sprint(`"Kind":`, tar.TypeLink)},
	{reason: "a unit's name is never an option", module: "service|systemd", aspect: `result\.status\..*`, args: `"(name|service|unit)":-1`},
	{reason: "a unit's name is never an option", module: "systemd", aspect: "status", args: `"masked":true.*"name":-1`, want: "find the requested service -1"},
	{reason: "a quote in a unit's name doesn't end it", module: "service|systemd", aspect: `result\.status\.Id`, got: `x27`},
	{reason: "a failure is worded by the command", module: "apt|package", aspect: `result\.msg`, want: `^"(Unable to install package|'/usr/bin/apt-get)`},
	{reason: "a package's name is never an option", module: "apt|package", aspect: `result\.msg`, got: "starts with a dash"},
	{reason: "check mode makes no empty fstab", module: "mount", step: "check", aspect: "file", want: `"Content":""`, got: `^\(absent`},
	{reason: "a failed mount leaves the backup of the old table", module: "mount", aspect: "file( content| time)?", path: `\.BACKUP`, message: "^Error mounting"},
	{reason: "only what the kernel lists is unmounted", module: "mount", aspect: `result\.msg`, want: "umount: .*: not mounted", got: ": mount: "},
	{reason: "a bind mount on a path with a space isn't stacked", module: "mount", step: "second", aspect: "status", args: `"opts":"bind"`, state: `target two words"`, want: "^changed", got: "^ok"},
	{reason: "a mount behind a link isn't stacked", module: "mount", step: "second", aspect: "probe", want: `(?s)target-real .*target-real `},
	{reason: "a source with a space is recognised", module: "mount", step: "second", aspect: "status", args: `"src":"two words"`, want: "Ephemeral mount point", got: "^changed"},
	{reason: "a mount is recognised however its path is spelt", module: "mount", aspect: "status|probe", args: `"(path|name)":"[^"]*(//|/\./|\.\.|/")`, want: "^changed|Ephemeral mount point"},
	{reason: "a list of sources that stays the same isn't written", module: "apt_repository", aspect: "file time", want: "^$"},
	{reason: "input that a command leaves unread is no error", module: "command|shell", aspect: ".*", message: "Broken pipe"},
	{reason: "a folder is never copied over a file", module: "copy", aspect: "status|result.msg", args: `"remote_src":true`, got: "failed to copy: .*(not a folder|File exists)"},
	{reason: "a folder that can't be read is not left out", module: "copy", aspect: "status", got: "open .*: permission denied"},
	{reason: "a source on the host is validated through a copy", module: "copy", aspect: "status|file (mode|owner)", args: `"remote_src":true.*"validate"`, path: "^$|/other"},
	{reason: "a path may be a bare name", module: "mount|known_hosts|ini_file|authorized_key|assemble", aspect: "status", want: `^crashed: FileNotFoundError.*: b?''$`, got: "^changed"},
	{reason: "a path may be a bare name", module: "uri", aspect: "status", want: `^failed: failed to copy .*No such file or directory: b''`, got: "^changed"},
	{reason: "a key may be a number", module: "getent", aspect: "status", args: `"key":-?\d`, want: "^crashed", got: "^ok"},
	{reason: "a new folder's path is absolute and tidy, as under Python 3.12", module: "tempfile", aspect: `result\.(path|msg)`, args: `"path":([^"]|"[^/]|"[^"]*(/\.|//)).*"state":"directory"`},
	{reason: "check mode leaves a remote's address", module: "git", step: "check", aspect: "file content|probe", want: `url ?= ?file://`},
	{reason: "an address is never an option", module: "git", aspect: `result\.cmd`, want: "git.*(ls-remote|fetch)", got: `git.*( -- |"--")`},
	{reason: "a value without an option is passed over", module: "ini_file", aspect: "status", want: "^crashed: TypeError: decoding to str", got: "^(ok|changed)"},
	{reason: "a file that has been written needn't be readable", module: "get_url|assemble", aspect: "status", args: `"mode":("0"|644)`, want: "^crashed: PermissionError", got: "^changed"},
	{reason: "a slash after a file's name doesn't lose its content", module: "ini_file", aspect: "status", want: "^changed", got: "^failed: Path .* is not a directory"},
	{reason: "a failed validation leaves a link in place", module: "copy|template|assemble", aspect: "file (content|mode|links|time)", message: "^failed to validate", state: fmt.Sprint(`"Kind":`, tar.TypeSymlink), path: "^/srv/work/target"},
	{reason: "every copy of a source is removed", module: "apt_repository", aspect: "file content", args: `"state":"absent"`, want: `^"deb `, got: `^""$`},
	{reason: "a crontab doesn't pass through /tmp", module: "cron", aspect: `result\.msg`, want: `^"\\"/tmp/crontabRANDOM`, got: `^"\\"-\\":`},
	{reason: "a script runs in the folder that chdir names", module: "script", aspect: `status|result\.stderr(_lines)?`, args: `"chdir":"[^"]*[ ']`, state: `folder( two words|'s)"`, want: "non-zero|can't cd to"},
	{reason: "an authority doesn't displace the host's own key", module: "known_hosts", aspect: `file content|result\.diff\.after`, args: `"key":"@`, got: `(^"|\\n)(alpha|\|1\|)`},
	{reason: "a folder that is named as the file isn't given to the user", module: "authorized_key", aspect: "file (mode|owner)", message: "^(Could not replace|Unable to make)", want: "^(drw-------|1002:1002)$"},
	{reason: "a folder that is named as the file isn't given to the user", module: "authorized_key", aspect: "file (mode|owner)", path: "-real$", state: `-real/a\.txt"`, want: "^(drw-------|1002:1002)$"},
	{reason: "a stray quote adds no commas to a key's options", module: "authorized_key", aspect: `file content|result\.diff\.after`, want: `\[,',`},
	{reason: "two keys never share a line", module: "known_hosts", aspect: `file content|result\.diff\.(before|after)`, want: `ssh-ed25519 [^ \\]+ ([^ \\]+ )?ssh-ed25519`},
	{reason: "no half-made archive is left", module: "archive", aspect: "file|probe", message: "^(Errors when writing archive|Unable to write to compressed file)", got: `^(\(absent\)|"")$`},
	{reason: "root makes no file where a user's broken link points", module: "authorized_key", aspect: "file", path: "/nowhere$", got: `^\(absent`},
	{reason: "a template's delimiter can't be empty", module: "template", aspect: `status|result\..*`, args: `_string":(null|"")`},
}

func (rule deliberate) covers(call modgen.Call, d difference) bool {
	matches := func(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }
	return matches("^("+cmp.Or(rule.module, ".*")+")$", call.Module) && matches("^("+rule.aspect+")$", d.aspect) &&
		matches(rule.step, d.step) && matches(rule.user, call.User) && matches(rule.args, show(call.Args)) && matches(rule.state, show(call.Files)) && matches(rule.message, d.message) &&
		matches(rule.path, d.path) && matches(rule.want, d.want) && matches(rule.got, d.got)
}

// sift parts a step's differences into faults, and the reasons of deliberate ones. Another status on purpose explains
// all the rest, unless both tools fail.
func sift(call modgen.Call, found []difference) (faults []difference, reasons []string) {
	for _, d := range found {
		i := slices.IndexFunc(deliberates, func(rule deliberate) bool { return rule.covers(call, d) })
		if i < 0 {
			faults = append(faults, d)
			continue
		}
		reasons = append(reasons, deliberates[i].reason)
		if d.aspect == "status" && deliberates[i].reason != traceback {
			break
		}
	}
	return faults, reasons
}
