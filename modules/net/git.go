package net

import (
	"context"
	"errors"
	"fmt"
	"path"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
)

func boolParam(name string, byDefault bool, doc string) module.Param {
	return module.Param{Name: name, Type: module.Bool, Default: byDefault, Doc: doc}
}

func gitModule() *module.Module {
	return &module.Module{Run: runGit, Spec: module.Spec{
		Name: "ansible.builtin.git", Summary: "Keep a git checkout at a version.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewIfUnchanged, Reach: module.ReachPaths},
		Params: []module.Param{
			{Name: "repo", Required: true, Aliases: []string{"name"}, Doc: "The repository's address."},
			{Name: "dest", Type: module.Path, Doc: "The checkout. It may be left out with `clone: false`."},
			{Name: "version", Default: "HEAD", Doc: "A branch, a tag or a commit."},
			{Name: "remote", Default: "origin", Doc: "The checkout's name for the repository."},
			{Name: "refspec", Doc: "Further refs to fetch."},
			{Name: "reference", Doc: "A local repository to borrow objects from."},
			{Name: "depth", Type: module.Int, Doc: "Fetch only this many commits."},
			boolParam("clone", true, "Clone if there is no checkout."),
			boolParam("update", true, "Fetch into a checkout that exists."),
			boolParam("force", false, "Discard local changes."),
			boolParam("bare", false, "Clone without a working tree."),
			boolParam("single_branch", false, "Clone only the history of `version`."),
			boolParam("recursive", true, "Check out submodules."),
			boolParam("track_submodules", false, "Move submodules to the tip of their branch."),
			boolParam("verify_commit", false, "Require a good GPG signature on `version`."),
			{Name: "gpg_allowlist", Type: module.List, Elements: module.Str, Default: value.NewList(), Aliases: []string{"gpg_whitelist"},
				Doc: "The fingerprints that may have signed it."},
			boolParam("accept_hostkey", false, "Accept any SSH host key."),
			boolParam("accept_newhostkey", false, "Accept an SSH host key that is new, but not one that changed."),
			{Name: "key_file", Type: module.Path, Doc: "The SSH key, on the host."},
			{Name: "ssh_opts", Doc: "Further options for ssh."},
			{Name: "executable", Type: module.Path, Doc: "The git program."},
			{Name: "umask", Type: module.Raw, Doc: "The umask for git, as quoted octal."},
			{Name: "separate_git_dir", Type: module.Path, Doc: "Where to keep the repository, instead of `.git`."},
			{Name: "archive", Type: module.Path, Doc: "A zip, tar, tar.gz or tgz file to make of the tree."},
			{Name: "archive_prefix", Doc: "What each name in the archive starts with."},
		},
		Rules: module.Rules{
			MutuallyExclusive: [][]string{{"separate_git_dir", "bare"}, {"accept_hostkey", "accept_newhostkey"}},
			RequiredBy:        map[string][]string{"archive_prefix": {"archive"}},
		},
	}}
}

func runGit(ctx context.Context, call *module.Call) (*value.Dict, error) {
	if call.Args.String("dest") == "" && call.Args.Bool("clone") {
		return nil, errors.New("the destination directory must be specified unless clone=no")
	}
	g, err := newCheckout(ctx, call)
	if err != nil {
		return nil, err
	}
	err = g.converge()
	if _, fromGit := errors.AsType[*module.Failure](err); fromGit {
		return nil, err
	}
	return g.result, err
}

func (g *checkout) converge() error {
	if err := g.relocate(); err != nil {
		return err
	}
	g.result.Set("before", nil)
	var err error
	switch cloned := g.dest != "" && hostfs.Exists(g.Host, pypath.Join(g.gitDir(), "config")); {
	case !cloned && (g.Check || !g.Args.Bool("clone")):
		g.result.Set("changed", true)
		return g.predict(g.repo)
	case !cloned:
		err = g.clone()
	case !g.Args.Bool("update"):
		head := g.head()
		g.result.Set("before", head).Set("after", head)
		return g.archive()
	default:
		if err = g.prepareUpdate(); err == nil && g.Check {
			g.forecast()
			return g.predict(g.remote)
		} else if err == nil {
			err = g.fetch()
		}
	}
	if err == nil && !g.Args.Bool("bare") {
		if err = g.switchVersion(); err == nil {
			err = g.updateSubmodules()
		}
	}
	if err != nil {
		return err
	}
	g.conclude(g.head())
	return g.archive()
}

// forecast tells a plan of what an update may do although the commit stays.
func (g *checkout) forecast() {
	isBranch, _, _ := g.versionKind(g.remote) // predict reports a failure
	checkedOut := g.text("symbolic-ref", "-q", "HEAD")
	switches := isBranch && checkedOut != "refs/heads/"+g.version || !isBranch && g.version != "HEAD" && checkedOut != ""
	if switches || g.Args.Bool("bare") || g.Args.String("archive") != "" || g.submodulesMayMove() {
		host.Preview(g.Host, host.Forecast{Changes: true})
	}
}

// predict reports the commit that a real run would check out.
func (g *checkout) predict(source string) error {
	refs, err := g.remoteRefs(source)
	if err != nil {
		return err
	}
	names := []string{"refs/heads/" + g.version, "refs/tags/" + g.version + "^{}", "refs/tags/" + g.version}
	if g.version == "HEAD" && source == g.repo {
		names = []string{"HEAD"}
	} else if g.version == "HEAD" {
		names = []string{"refs/heads/" + g.headBranch()}
	}
	for _, name := range names {
		if commit, found := refs[name]; found {
			g.conclude(commit)
			return nil
		}
	}
	if g.version == "HEAD" {
		return fmt.Errorf("Could not determine remote revision for %s", g.version)
	}
	g.conclude(g.version)
	return nil
}

func (g *checkout) conclude(after string) {
	before := g.result.Text("before")
	g.result.Set("after", after)
	if before != after || g.result.True("remote_url_changed") || g.result.True("submodules_changed") {
		g.result.Set("changed", true)
	}
	if !g.Diff || before == after {
		return
	}
	text := ">> Newly checked out " + after
	if before != "" {
		if g.Check {
			_, _ = g.query(g.fetchArgs()...) // adds objects, and leaves the checkout as it is
		}
		output, _ := g.query("diff", before, after)
		if text = output.Stdout; output.Code != 0 {
			text = fmt.Sprintf(">> Failed to get proper diff between %s and %s:\n>> %s", before, after, output.Stderr)
		} else if text == "" {
			text = fmt.Sprintf(">> No diff between %s and %s", before, after)
		}
	}
	g.result.Set("diff", value.DictOf("prepared", text))
}

// prepareUpdate deals with local changes and a changed address.
func (g *checkout) prepareUpdate() error {
	g.result.Set("before", g.head())
	if !g.Args.Bool("bare") && g.text("status", "--porcelain", "--untracked-files=no") != "" {
		message := "Local modifications exist in the destination: " + g.dest
		if !g.Args.Bool("force") {
			return errors.New(message + " (force=no).")
		}
		host.Preview(g.Host, host.Forecast{Changes: true})
		if !g.Check {
			if err := g.must("reset", "--hard", "HEAD"); err != nil {
				return err
			}
			g.result.Set("changed", true).Set("msg", message)
		}
	}
	current := g.text("ls-remote", "--get-url", g.remote)
	moved := path.Clean(current) != path.Clean(g.repo) && path.Clean(current) != path.Clean(g.text("ls-remote", "--get-url", "--", g.repo))
	g.result.Set("remote_url_changed", moved)
	if moved && !g.Check {
		if output, err := g.run("remote", "set-url", "--", g.remote, g.repo); err != nil || output.Code != 0 {
			return module.Failf(nil, "Failed to set a new url %s for %s: %s %s", g.repo, g.remote, output.Stdout, output.Stderr)
		}
	}
	return nil
}
