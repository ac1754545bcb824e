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
	user           string
	// args and the starting state's files are matched as JSON, and message is Ansible's.
	args, state, message, path, want, got string
}

const traceback = "a message in place of a traceback"

var deliberates = []deliberate{
	{reason: traceback, aspect: "status", want: "^crashed", got: "^failed"},
	{reason: traceback, aspect: `result\.(exception|traceback)`},
	{reason: traceback, aspect: `result\.details`, want: "object has no attribute"},
	{reason: traceback, module: "uri", aspect: `result\.msg`, got: "so set body_format"},
	{reason: "no temporary file to name", module: "copy|template|assemble|get_url", aspect: `result\.(src|diff\.after_header)`, want: `TEMPORARY|/tmp\w{8}"`},
	{reason: "no temporary file is left", aspect: "file", path: `TEMPORARY|/\.ansible_m_`, got: `^\(absent`},
	{reason: "a boolean is no mode", aspect: "status", args: `mode":(true|false)`, got: "mode must be in octal"},
	{reason: "a numeric mode is in force from the start", module: "copy|template|assemble|archive|get_url|uri", aspect: `file mode|result\.mode`, message: "^ch(own|grp) failed"},
	{reason: "a file that can't keep its owner keeps its mode", user: "app", aspect: `file mode|result\.(mode|msg|diff\..*)`, want: `^-rw.(-{2}.-{2}.|r--r--)$|"0([67][01]{2}|744)"| and ownership`},
	{reason: "a slash after a file's name doesn't lose its content", aspect: "status|file (content|time)", args: `"create":true.*"/srv/work/[^/]*/"`},
	{reason: "a pattern that can't match is an error", module: "find", aspect: "status", got: "contains is not a valid regular"},
	{reason: "a missing link or a file of another size is unpacked again", module: "unarchive", aspect: "status", want: "accessing exploded file"},
	{reason: "removed syntax is accepted", aspect: `status|result\..*`, message: "^Unsupported parameters for .* module: (thirsty|user)\\."},
	{reason: "a download is staged beside dest", module: "get_url", aspect: "status", args: "tmp_dest", want: "^crashed: PermissionError"},
	{reason: "only the account tool that has work to do is needed", module: "user|group", aspect: `status|result\.msg`, message: `executable "lgroupmod"`},
	{reason: "a wrong checksum leaves the old file", module: "get_url", aspect: `file|result\..*`, message: "^The checksum for"},
	{reason: "a fetched file replaces the old one whole", module: "fetch", aspect: "file (content|links|time)", args: `"flat"`, path: "^/srv/work/target", state: fmt.Sprint(`"Kind":`, tar.TypeLink)},
	{reason: "a folder is no file of settings", module: "sysctl", aspect: `status|result\.msg`, got: "Failed to open .*Is a directory"},
	{reason: "a unit's name is never an option", module: "service|systemd", aspect: `result\.status\..*`, args: `"(name|service|unit)":-1`},
	{reason: "a failure is worded by the command", module: "apt|package", aspect: `result\.msg`, want: `^"(Unable to install package|'/usr/bin/apt-get)`},
	{reason: "a package's name is never an option", module: "apt|package", aspect: `result\.msg`, got: "starts with a dash"},
	{reason: "check mode makes no empty fstab", module: "mount", aspect: "file", path: "^/srv/work/table", got: `^\(absent`},
	{reason: "a mount is recognised however its path is spelt", module: "mount", aspect: "status|probe", args: `"(path|name)":"[^"]*(//|/\./|\.\.|/")`, want: "^changed|Ephemeral mount point"},
	{reason: "a list of sources that stays the same isn't written", module: "apt_repository", aspect: "file time", want: "^$"},
	{reason: "input that a command leaves unread is no error", module: "command|shell", aspect: ".*", message: "Broken pipe"},
	{reason: "a folder is never copied over a file", module: "copy", aspect: "status|result.msg", args: `"remote_src":true`, got: "failed to copy: .*(not a folder|File exists)"},
	{reason: "a folder that can't be read is not left out", module: "copy", aspect: "status", got: "open .*: permission denied"},
	{reason: "a source on the host is validated through a copy", module: "copy", aspect: "status|file (mode|owner)", args: `"remote_src":true.*"validate"`, path: "^$|/other"},
	{reason: "a template's delimiter can't be empty", module: "template", aspect: `status|result\..*`, args: `_string":(null|"")`},
}

func (rule deliberate) covers(call modgen.Call, d difference) bool {
	matches := func(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }
	return matches("^("+cmp.Or(rule.module, ".*")+")$", call.Module) && matches("^("+rule.aspect+")$", d.aspect) &&
		matches(rule.user, call.User) && matches(rule.args, show(call.Args)) && matches(rule.state, show(call.Files)) && matches(rule.message, d.message) &&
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
