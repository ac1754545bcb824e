package net

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
)

// checkout is one git task.
type checkout struct {
	*module.Call
	ctx                         context.Context
	program                     string
	wrapper, env                []string
	repo, dest, remote, version string
	refs                        map[string]string // the remote's, once asked for
	result                      *value.Dict
}

func newCheckout(ctx context.Context, call *module.Call) (g *checkout, err error) {
	args := call.Args
	g = &checkout{
		Call: call, ctx: ctx, program: args.String("executable"), result: value.DictOf("changed", false),
		repo: pypath.ExpandUser(call.Host, args.String("repo")), remote: args.String("remote"),
		version: strings.TrimSpace(args.String("version")), env: []string{"LC_ALL=C.UTF-8", "LANGUAGE=C"},
	}
	if g.program == "" {
		if g.program, err = module.Require(call.Host, "git"); err != nil {
			return nil, err
		}
	}
	if strings.HasPrefix(g.repo, "/") {
		g.repo = "file://" + g.repo
	}
	if args.String("dest") != "" {
		g.dest = pypath.Abs(args.String("dest"))
	}
	if strings.HasPrefix(g.version, "-") || strings.HasPrefix(g.remote, "-") {
		return nil, errors.New("version and remote may not start with a dash")
	}
	if args.Given("umask") {
		mask, isText := args.Raw("umask").(string)
		if !isText {
			return nil, errors.New("umask must be defined as a quoted octal integer")
		} else if mask == "" || strings.Trim(mask, "01234567") != "" {
			return nil, errors.New("umask must be an octal integer")
		}
		// The agent's own umask is shared with other tasks.
		g.wrapper = []string{"/bin/sh", "-c", `umask ` + mask + ` && exec "$@"`, "sh"}
	}
	g.env = append(g.env, "GIT_SSH_COMMAND="+g.sshProgram()+" "+sshOptions(args))
	return g, nil
}

func (g *checkout) sshProgram() string {
	return cmp.Or(g.Host.Getenv("GIT_SSH"), g.Host.Getenv("GIT_SSH_COMMAND"), "ssh")
}

func sshOptions(args module.Args) string {
	var options []string
	add := func(wanted bool, option string) {
		if wanted {
			options = append(options, option)
		}
	}
	add(args.String("ssh_opts") != "", args.String("ssh_opts"))
	add(args.Bool("accept_hostkey"), "-o StrictHostKeyChecking=no")
	add(args.Bool("accept_newhostkey"), "-o StrictHostKeyChecking=accept-new")
	add(true, "-o BatchMode=yes")
	add(args.String("key_file") != "", "-i "+shlex.Quote(args.String("key_file"))+" -o IdentitiesOnly=yes")
	return strings.Join(options, " ")
}

func (g *checkout) command(args []string) host.Command {
	command := host.Command{Argv: slices.Concat(g.wrapper, []string{g.program}, args), Env: g.env}
	if args[0] != "clone" && hostfs.IsDir(g.Host, g.dest) {
		command.Dir = g.dest
	}
	return command
}

func (g *checkout) query(args ...string) (host.Output, error) {
	command := g.command(args)
	command.Traceless = func(host.Host) (host.Command, error) { return g.traceless(args) }
	return g.Host.Query(g.ctx, command)
}

func (g *checkout) run(args ...string) (host.Output, error) {
	return g.Host.Run(g.ctx, g.command(args))
}

// text is a query's output, or "" if it fails.
func (g *checkout) text(args ...string) string {
	if output, err := g.query(args...); err == nil && output.Code == 0 {
		return strings.TrimRight(output.Stdout, "\n")
	}
	return ""
}

func (g *checkout) must(args ...string) error {
	output, err := g.run(args...)
	if err == nil && output.Code != 0 {
		return module.CommandFailed(append([]string{g.program}, args...), output)
	}
	return err
}

// mustOr is must, with a message of its own.
func (g *checkout) mustOr(message string, args ...string) error {
	output, err := g.run(args...)
	if err == nil && output.Code != 0 {
		return module.Failf(value.DictOf("stdout", output.Stdout, "stderr", output.Stderr, "rc", output.Code,
			"cmd", strings.Join(append([]string{g.program}, args...), " ")), "%s", message)
	}
	return err
}

func (g *checkout) head() string { return g.text("rev-parse", "HEAD") }

// headBranch is the branch that is checked out or else, on a detached head, the remote's default one.
func (g *checkout) headBranch() string {
	if ref := g.text("symbolic-ref", "-q", "HEAD"); ref != "" {
		return strings.TrimPrefix(ref, "refs/heads/")
	}
	prefix := "refs/remotes/" + g.remote + "/"
	return strings.TrimPrefix(g.text("symbolic-ref", "-q", prefix+"HEAD"), prefix)
}

// remoteRefs asks once for all the refs that `version` could mean.
func (g *checkout) remoteRefs(source string) (map[string]string, error) {
	if g.refs != nil {
		return g.refs, nil
	}
	args := []string{"ls-remote", "--", source, "refs/heads/" + g.version, "refs/tags/" + g.version, "refs/tags/" + g.version + "^{}"}
	if g.version == "HEAD" {
		args = append(args[:3], "HEAD", "refs/heads/*")
	}
	output, err := g.query(args...)
	if err != nil {
		return nil, err
	} else if output.Code != 0 {
		return nil, module.CommandFailed(append([]string{g.program}, args...), output)
	}
	g.refs = map[string]string{}
	for line := range strings.Lines(output.Stdout) {
		commit, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		g.refs[name] = commit
	}
	return g.refs, nil
}

// versionKind says whether the remote has `version` as a branch or as a tag.
func (g *checkout) versionKind(source string) (isBranch, isTag bool, err error) {
	if g.version == "HEAD" {
		return false, false, nil
	}
	refs, err := g.remoteRefs(source)
	return refs["refs/heads/"+g.version] != "", refs["refs/tags/"+g.version] != "", err
}

// gitDir follows a .git file, as submodules and separate_git_dir leave.
func (g *checkout) gitDir() string {
	if g.Args.Bool("bare") {
		return g.dest
	}
	dir := pypath.Join(g.dest, ".git")
	if content, err := g.Host.ReadFile(dir); err == nil {
		if target, found := strings.CutPrefix(strings.TrimSpace(string(content)), "gitdir: "); found {
			return pypath.Join(g.dest, target)
		}
	}
	return dir
}

// relocate moves an existing repository to separate_git_dir.
func (g *checkout) relocate() error {
	if g.dest == "" || g.Args.String("separate_git_dir") == "" {
		return nil
	}
	from, to := g.gitDir(), pypath.Real(g.Host, g.Args.String("separate_git_dir"))
	if !hostfs.Exists(g.Host, from) || pypath.Real(g.Host, from) == to {
		return nil
	}
	if hostfs.Exists(g.Host, to) {
		return fmt.Errorf("Separate-git-dir path %s already exists.", to)
	}
	if g.result.Set("changed", true); g.Check {
		return nil
	}
	g.result.Set("git_dir_before", from).Set("git_dir_now", to)
	return g.must("init", "--separate-git-dir="+to)
}
