package net

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
)

func subversionModule() *module.Module {
	return &module.Module{Run: runSubversion, Spec: module.Spec{
		Name: "ansible.builtin.subversion", Summary: "Keep a Subversion working copy at a revision.", CheckMode: true,
		Traits: module.Traits{Reach: module.ReachPaths},
		Params: []module.Param{
			{Name: "repo", Required: true, Aliases: []string{"name", "repository"}, Doc: "The repository's URL."},
			{Name: "dest", Type: module.Path, Doc: "The working copy."},
			{Name: "revision", Default: "HEAD", Aliases: []string{"rev", "version"}, Doc: "The revision."},
			boolParam("checkout", true, "Check out if there is no working copy."),
			boolParam("update", true, "Update a working copy that exists."),
			boolParam("switch", true, "Switch the working copy to `repo` first."),
			boolParam("export", false, "Export the files instead of checking them out."),
			boolParam("force", false, "Discard local changes."),
			boolParam("in_place", false, "Check out over a folder that is no working copy."),
			boolParam("validate_certs", false, "Refuse a certificate from an unknown authority."),
			{Name: "username", Doc: "The user to log in as."},
			{Name: "password", Secret: true, Doc: "That user's password. It needs svn 1.10 or later."},
			{Name: "executable", Type: module.Path, Doc: "The svn program."},
		},
	}}
}

// workingCopy is one subversion task. After a command fails, the rest do nothing and err says why.
type workingCopy struct {
	*module.Call
	ctx                  context.Context
	program              string
	repo, dest, revision string
	err                  error
}

func runSubversion(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args
	w := &workingCopy{Call: call, ctx: ctx, program: args.String("executable"),
		repo: args.String("repo"), dest: args.String("dest"), revision: args.String("revision")}
	if w.program == "" {
		w.program, w.err = module.Require(call.Host, "svn")
	}
	result, err := w.converge()
	if w.err != nil {
		return nil, w.err
	}
	return result, err
}

func (w *workingCopy) converge() (*value.Dict, error) {
	args := w.Args
	missing := args.Bool("export") || !hostfs.Exists(w.Host, w.dest)
	switch {
	case !args.Bool("checkout") && !args.Bool("update") && !args.Bool("export"):
		return value.DictOf("changed", false, "after", w.info(w.repo)[0]), nil
	case w.dest == "":
		return nil, errors.New("the destination directory must be specified unless checkout=no, update=no, and export=no")
	case missing && w.Check:
		return value.DictOf("changed", true), nil
	case args.Bool("export"):
		w.change(w.forced(args.Bool("force"), "export")...)
		return value.DictOf("changed", true), nil
	case missing && !args.Bool("checkout"):
		return value.DictOf("changed", false), nil
	case missing:
		w.change(w.forced(false, "checkout")...)
	case w.isWorkingCopy():
		return w.update()
	case !args.Bool("in_place"):
		return nil, fmt.Errorf("ERROR: %s folder already exists, but its not a subversion repository.", w.dest)
	case w.Check:
		return value.DictOf("changed", true), nil
	default:
		if w.change(w.forced(true, "checkout")...); args.Bool("force") && w.modified() {
			w.change("revert", "-R", w.dest)
		}
	}
	return value.DictOf("changed", true, "before", nil, "after", w.info(w.dest)), nil
}

func (w *workingCopy) forced(force bool, verb string) []string {
	if force {
		return []string{verb, "--force", "-r", w.revision, w.repo, w.dest}
	}
	return []string{verb, "-r", w.revision, w.repo, w.dest}
}

func (w *workingCopy) update() (*value.Dict, error) {
	if !w.Args.Bool("update") {
		return value.DictOf("changed", false), nil
	}
	before := w.info(w.dest)
	modified, changed := w.modified(), false
	if modified && !w.Args.Bool("force") {
		return nil, errors.New("ERROR: modified files exist in the repository.")
	}
	if w.Check {
		after := w.info("-r", w.revision, w.dest)[0]
		return value.DictOf("changed", revisionNumber(before[0]) < revisionNumber(after), "before", before[0], "after", after), nil
	}
	if w.Args.Bool("switch") {
		changed = w.change("switch", "--revision", w.revision, w.repo, w.dest)
	}
	if modified {
		w.change("revert", "-R", w.dest)
	}
	changed = w.change("update", "-r", w.revision, w.dest) || changed
	return value.DictOf("changed", changed || modified, "before", before, "after", w.info(w.dest)), nil
}

func revisionNumber(line string) int {
	number, _ := strconv.Atoi(strings.TrimPrefix(line, "Revision: "))
	return number
}

func (w *workingCopy) svn(run func(context.Context, host.Command) (host.Output, error), args ...string) string {
	if w.err != nil {
		return ""
	}
	command := host.Command{Argv: []string{w.program, "--non-interactive", "--no-auth-cache"}, Env: []string{"LC_ALL=C.UTF-8", "LANGUAGE=C"}}
	if !w.Args.Bool("validate_certs") {
		command.Argv = append(command.Argv, "--trust-server-cert")
	}
	if user := w.Args.String("username"); user != "" {
		command.Argv = append(command.Argv, "--username", user)
	}
	if password := w.Args.String("password"); password != "" {
		command.Argv, command.Stdin = append(command.Argv, "--password-from-stdin"), strings.NewReader(password+"\n")
	}
	command.Argv = append(command.Argv, args...)
	output, err := run(w.ctx, command)
	if w.err = err; err == nil && output.Code != 0 {
		w.err = module.CommandFailed(command.Argv, output)
	}
	return output.Stdout
}

// change reports whether svn listed a file that it added, deleted, updated or merged.
func (w *workingCopy) change(args ...string) (changed bool) {
	for line := range strings.Lines(w.svn(w.Host.Run, args...)) {
		if fields := strings.Fields(line); len(fields) > 1 && strings.Trim(fields[0], "ABDUCGE") == "" {
			changed = true
		}
	}
	return changed
}

func (w *workingCopy) isWorkingCopy() bool {
	probe := *w
	probe.svn(w.Host.Query, "info", w.dest)
	return probe.err == nil
}

func (w *workingCopy) modified() bool {
	for line := range strings.Lines(w.svn(w.Host.Query, "status", "--quiet", "--ignore-externals", w.dest)) {
		if !strings.ContainsAny(line[:1], "?X\n") {
			return true
		}
	}
	return false
}

// info gives the Revision and URL lines of `svn info`.
func (w *workingCopy) info(args ...string) []string {
	lines := []string{"Unable to get revision", "Unable to get URL"}
	for line := range strings.Lines(w.svn(w.Host.Query, append([]string{"info"}, args...)...)) {
		if strings.HasPrefix(line, "Revision: ") {
			lines[0] = strings.TrimSpace(line)
		} else if strings.HasPrefix(line, "URL: ") {
			lines[1] = strings.TrimSpace(line)
		}
	}
	return lines
}
