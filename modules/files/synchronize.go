package files

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

func synchronizeModule() *module.Module {
	return &module.Module{Run: runSynchronize, Spec: module.Spec{
		Name: "ansible.posix.synchronize", Summary: "Copy files with rsync, between the controller (or the delegate) and the host.", CheckMode: true,
		Traits: module.Traits{Reach: module.ReachPaths},
		Params: []module.Param{
			{Name: "src", Type: module.Path, Required: true, Doc: "What to copy. With a trailing slash, only the folder's contents."},
			{Name: "dest", Type: module.Path, Required: true, Doc: "Where it goes."},
			{Name: "mode", Default: "push", Choices: []any{"pull", "push"}, Doc: "`push` copies to the host, `pull` from it."},
			boolParam("archive", true, "Turn on `recursive`, `links`, `perms`, `times`, `owner` and `group`."),
			boolParam("recursive", nil, "Enter folders."), boolParam("links", nil, "Copy links as links."), boolParam("perms", nil, "Keep modes."),
			boolParam("times", nil, "Keep modification times."), boolParam("owner", nil, "Keep owners."), boolParam("group", nil, "Keep groups."),
			boolParam("checksum", false, "Compare content rather than size and time."), boolParam("compress", true, "Compress on the way."),
			boolParam("copy_links", false, "Copy what links point to."), boolParam("delay_updates", true, "Move all files into place at the end."),
			boolParam("delete", false, "Remove from `dest` what `src` lacks."), boolParam("dirs", false, "Copy folders without entering them."),
			boolParam("existing_only", false, "Make no new files."), boolParam("partial", false, "Keep what an interrupted transfer left."),
			{Name: "link_dest", Type: module.List, Elements: module.Path, Doc: "Folders whose identical files are hard-linked rather than copied."},
			{Name: "rsync_opts", Type: module.List, Elements: module.Str, Default: value.NewList(), Doc: "Further options."},
			{Name: "rsync_path", Doc: "The rsync command on the other machine."},
			{Name: "rsync_timeout", Type: module.Int, Default: 0, Doc: "How many seconds of silence end the transfer."},
			{Name: "dest_port", Type: module.Int, Doc: "The SSH port. The default is the connection's."},
			{Name: "private_key", Type: module.Path, Doc: "The SSH key. The default is the connection's."},
			boolParam("set_remote_user", true, "Log in as the connection's user."), boolParam("use_ssh_args", false, "Pass on the connection's SSH arguments."),
			boolParam("ssh_connection_multiplexing", false, "Let ssh share connections."), boolParam("verify_host", false, "Check the host's key."),
			{Name: "_local_rsync_path", Type: module.Path, Default: "rsync"},
			{Name: "_local_rsync_password", Secret: true},
			{Name: "_substitute_controller", Type: module.Bool, Default: false},
			{Name: "_ssh_args"},
		},
	}}
}

const changeMarker = "<<CHANGED>>"

func runSynchronize(ctx context.Context, call *module.Call) (*value.Dict, error) {
	argv, err := rsyncCommand(call)
	if err != nil {
		return nil, err
	}
	command := host.Command{Argv: argv}
	if password := call.Args.String("_local_rsync_password"); password != "" {
		sshpass, found := call.Host.LookPath("sshpass")
		if !found {
			return nil, errors.New("to use rsync connection with passwords, you must install the sshpass program")
		}
		command = host.Command{Argv: append([]string{sshpass, "-e"}, argv...), Env: []string{"SSHPASS=" + password}}
	}
	shown := commandLine(command.Argv)
	if len(command.Env) == 0 {
		command.Argv = withStandIn(argv, call.SSHStandIn)
	}
	run := call.Host.Run
	if call.Check {
		run = call.Host.Query
	}
	output, err := run(ctx, command)
	if err != nil {
		return nil, err
	}
	result := value.DictOf("rc", output.Code, "cmd", shown)
	if output.Code != 0 {
		return result, errors.New(output.Stderr)
	}
	changed := strings.Contains(output.Stdout, changeMarker)
	if len(call.Args.List("link_dest")) > 0 { // rsync then lists unchanged files too, with a dot
		changed = !strings.Contains(output.Stdout, changeMarker+".")
	}
	text := strings.ReplaceAll(output.Stdout, changeMarker, "")
	if call.Diff {
		result.Set("diff", value.DictOf("prepared", text))
	}
	return result.Set("changed", changed).Set("msg", text).
		Set("stdout_lines", strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })), nil
}

// commandLine quotes only an option's value, as in --rsh='ssh -S none'.
func commandLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = shlex.Quote(word)
		if option, setting, found := strings.Cut(word, "="); found && strings.HasPrefix(option, "--") {
			words[i] = shlex.Quote(option) + "=" + shlex.Quote(setting)
		}
	}
	return strings.Join(words, " ")
}

func rsyncCommand(call *module.Call) ([]string, error) {
	args := call.Args
	rsync, err := module.Require(call.Host, args.String("_local_rsync_path"))
	if err != nil {
		return nil, err
	}
	argv := []string{rsync}
	add := func(wanted bool, options ...string) {
		if wanted {
			argv = append(argv, options...)
		}
	}
	add(args.Bool("delay_updates"), "--delay-updates", "-F")
	add(args.Bool("compress"), "--compress")
	add(args.Int("rsync_timeout") != 0, "--timeout="+strconv.Itoa(args.Int("rsync_timeout")))
	add(call.Check, "--dry-run")
	add(args.Bool("delete"), "--delete-after")
	add(args.Bool("existing_only"), "--existing")
	add(args.Bool("checksum"), "--checksum")
	add(args.Bool("copy_links"), "--copy-links")
	add(args.Bool("archive"), "--archive")
	for _, name := range []string{"recursive", "links", "perms", "times", "owner", "group"} {
		add(args.Bool("archive") && args.Raw(name) == false, "--no-"+name)
		add(!args.Bool("archive") && args.Bool(name), "--"+name)
	}
	add(args.Bool("dirs"), "--dirs")
	src, dest := args.String("src"), args.String("dest")
	if strings.HasPrefix(src, "rsync://") && strings.HasPrefix(dest, "rsync://") {
		return nil, module.Failf(value.DictOf("rc", 1), "either src or dest must be a localhost")
	}
	if needsShell(src) || needsShell(dest) {
		shell, err := remoteShell(call)
		if err != nil {
			return nil, err
		}
		add(shell != "", "--rsh="+shell)
	}
	add(args.String("rsync_path") != "", "--rsync-path="+args.String("rsync_path"))
	for _, option := range args.Strings("rsync_opts") {
		// Ansible joins the options into one line, so that one item may hold several, or quotes.
		words, err := shlex.Split(option)
		if err != nil {
			return nil, fmt.Errorf("rsync_opts: %w", err)
		}
		add(true, words...)
	}
	add(args.Bool("partial"), "--partial")
	add(len(args.List("link_dest")) > 0, "-H", "-vv")
	for _, folder := range args.Strings("link_dest") {
		if folder = pypath.Abs(folder); strings.HasPrefix(pypath.Abs(pypath.Dir(dest)), folder) {
			return nil, fmt.Errorf("Hardlinking into a subdirectory of the source would cause recursion. %s and %s", pypath.Abs(pypath.Dir(dest)), dest)
		}
		add(true, "--link-dest="+folder)
	}
	return append(argv, "--out-format="+changeMarker+"%i %n%L", src, dest), nil
}

func needsShell(location string) bool {
	return !strings.HasPrefix(location, "rsync://") && !strings.HasPrefix(location, "/") && strings.Contains(location, ":")
}

// remoteShell is the ssh command for rsync, or "" if rsync_opts has its own.
func remoteShell(call *module.Call) (string, error) {
	args := call.Args
	for _, option := range args.Strings("rsync_opts") {
		if strings.HasPrefix(option, "--rsh") {
			return "", nil
		}
	}
	ssh, err := module.Require(call.Host, "ssh")
	argv := []string{ssh}
	if !args.Bool("ssh_connection_multiplexing") {
		argv = append(argv, "-S", "none")
	}
	if args.Given("private_key") {
		argv = append(argv, "-i", args.String("private_key"))
	}
	if args.Given("dest_port") {
		argv = append(argv, "-o", "Port="+strconv.Itoa(args.Int("dest_port")))
	}
	if !args.Bool("verify_host") {
		argv = append(argv, "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null")
	}
	return strings.TrimSpace(shlex.Join(argv) + " " + args.String("_ssh_args")), err
}

// withStandIn has rsync start ssh through the program that the action offers for that, where it makes no difference:
// ssh must be the system's own, and rsync passes -4 and -6 on only to a program of that name.
func withStandIn(argv, standIn []string) []string {
	at := slices.IndexFunc(argv, func(word string) bool { return strings.HasPrefix(word, "--rsh=/usr/bin/ssh -S none") })
	if len(standIn) == 0 || at < 0 || slices.ContainsFunc(argv, choosesAddressFamily) {
		return argv
	}
	ssh := strings.TrimPrefix(argv[at], "--rsh=")
	argv = slices.Clone(argv)
	argv[at] = "--rsh=" + strings.Join([]string{shlex.Join(standIn), ssh, standIn[1]}, " ")
	return argv
}

func choosesAddressFamily(word string) bool {
	if strings.HasPrefix(word, "--") {
		return strings.HasPrefix(word, "--ipv")
	}
	return strings.HasPrefix(word, "-") && strings.ContainsAny(word, "46")
}
