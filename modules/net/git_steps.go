package net

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
)

func (g *checkout) depthArgs() []string {
	if depth := g.Args.Int("depth"); depth > 0 {
		return []string{"--depth", strconv.Itoa(depth)}
	}
	return nil
}

func (g *checkout) clone() error {
	args, refspec, depth := []string{"clone", "--origin", g.remote}, g.Args.String("refspec"), g.depthArgs()
	if g.Args.Bool("bare") {
		args = []string{"clone", "--bare"}
	}
	if _, err := g.remoteRefs(g.repo); err != nil {
		return err
	}
	isBranch, isTag, err := g.versionKind(g.repo)
	named := isBranch || isTag
	if named || g.version == "HEAD" || refspec != "" {
		args = append(args, depth...)
	} else if depth != nil {
		g.Warnf("Ignoring depth argument. Shallow clones are only available for HEAD, branches, tags or in combination with refspec.")
	}
	if reference := g.Args.String("reference"); reference != "" {
		args = append(args, "--reference", reference)
	}
	if g.Args.Bool("single_branch") {
		args = append(args, "--single-branch")
	}
	if named && (g.Args.Bool("single_branch") || depth != nil && refspec == "") {
		args = append(args, "--branch", g.version)
	}
	if dir := g.Args.String("separate_git_dir"); dir != "" {
		args = append(args, "--separate-git-dir="+pypath.Real(g.Host, dir))
	}
	if strings.HasPrefix(g.repo, "-") {
		args = append(args, "--")
	}
	if err := g.must(append(args, g.repo, g.dest)...); err != nil {
		return err
	}
	if g.Args.Bool("bare") && g.remote != "origin" {
		err = g.must("remote", "add", g.remote, g.repo)
	}
	if err == nil && refspec != "" {
		err = g.must(slices.Concat([]string{"fetch"}, depth, []string{"--", g.remote, refspec})...)
	}
	if err == nil && g.Args.Bool("bare") {
		err = g.verify()
	}
	return err
}

// shallowRefspecs names just what `version` needs. It gives nothing for a commit, which takes a whole fetch.
func (g *checkout) shallowRefspecs() []string {
	if refspec := g.Args.String("refspec"); refspec != "" {
		return []string{refspec}
	}
	isBranch, isTag, _ := g.versionKind(g.remote) // the fetch that follows reports a failure
	switch branch := "+refs/heads/" + g.version; {
	case g.version == "HEAD":
		return []string{g.headBranch()}
	case isBranch && g.headBranch() != g.version:
		return []string{branch + ":" + branch[1:], branch + ":refs/remotes/" + g.remote + "/" + g.version}
	case isBranch:
		return []string{branch + ":refs/remotes/" + g.remote + "/" + g.version}
	case isTag:
		return []string{"+refs/tags/" + g.version + ":refs/tags/" + g.version}
	}
	return nil
}

func (g *checkout) fetchArgs() []string {
	args := []string{"fetch"}
	var refspecs []string
	if g.depthArgs() != nil {
		refspecs = g.shallowRefspecs()
	}
	if refspecs != nil {
		args = append(args, g.depthArgs()...)
	} else {
		if g.Args.Bool("bare") {
			refspecs = []string{"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}
		} else {
			args = append(args, "--tags")
		}
		if refspec := g.Args.String("refspec"); refspec != "" {
			refspecs = append(refspecs, refspec)
		}
	}
	if g.Args.Bool("force") {
		args = append(args, "--force")
	}
	return append(append(args, "--", g.remote), refspecs...)
}

func (g *checkout) fetch() error {
	args := g.fetchArgs()
	output, err := g.run(args...)
	if err == nil && output.Code != 0 {
		return module.Failf(value.DictOf("cmd", append([]string{g.program}, args...)),
			"Failed to download remote objects and refs: %s %s", output.Stdout, output.Stderr)
	}
	return err
}

func (g *checkout) switchVersion() error {
	branch, message := g.version, "Failed to checkout "+g.version
	isBranch, _, err := g.versionKind(g.remote)
	if g.version == "HEAD" {
		branch, isBranch = g.headBranch(), true
		message = "Failed to checkout branch " + branch
	}
	if err != nil {
		return err
	}
	tracked := g.remote + "/" + branch
	steps := [][]string{{"checkout", "--force", g.version}}
	if isBranch && g.version != "HEAD" && g.text("rev-parse", "-q", "--verify", "refs/heads/"+branch) == "" {
		steps = [][]string{{"checkout", "--track", "-b", branch, tracked}}
		if depth := g.depthArgs(); depth != nil { // a shallow clone knows only its own branch
			steps = slices.Insert(steps, 0, []string{"remote", "set-branches", g.remote, branch},
				slices.Concat([]string{"fetch"}, depth, []string{g.remote, branch}))
		}
	} else if isBranch {
		steps = [][]string{{"checkout", "--force", branch, "--"}, {"reset", "--hard", tracked, "--"}}
	}
	for _, step := range steps {
		if err := g.mustOr(message, step...); err != nil {
			return err
		}
	}
	return g.verify()
}

func (g *checkout) verify() error {
	if !g.Args.Bool("verify_commit") {
		return nil
	}
	args, allowed := []string{"verify-commit"}, g.Args.Strings("gpg_allowlist")
	if g.text("cat-file", "-t", "refs/tags/"+g.version) == "tag" {
		args[0] = "verify-tag"
	}
	if len(allowed) > 0 {
		args = append(args, "--raw")
	}
	output, err := g.query(append(args, g.version)...)
	details := value.DictOf("stdout", output.Stdout, "stderr", output.Stderr, "rc", output.Code)
	if err != nil || output.Code != 0 {
		return module.Failf(details, "Failed to verify GPG signature of commit/tag \"%s\"", g.version)
	}
	signer := ""
	for line := range strings.Lines(output.Stderr) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[1] == "VALIDSIG" {
			signer = fields[len(fields)-1] // the primary key, even if a subkey signed
		}
	}
	if len(allowed) > 0 && !slices.Contains(allowed, signer) {
		return module.Failf(details, "The gpg_allowlist does not include the public key \"%s\" for this commit", signer)
	}
	return nil
}

func (g *checkout) submodulesMayMove() bool {
	if !g.Args.Bool("recursive") || !hostfs.Exists(g.Host, pypath.Join(g.dest, ".gitmodules")) {
		return false
	}
	// A line of a submodule that is in place starts with a space.
	status := g.text("submodule", "status")
	return g.Args.Bool("track_submodules") || strings.Count("\n"+status, "\n ") != len(slices.Collect(strings.Lines(status)))
}

func (g *checkout) updateSubmodules() error {
	if !g.submodulesMayMove() {
		return nil
	}
	before, track := g.text("submodule", "status"), g.Args.Bool("track_submodules")
	args := []string{"submodule", "update", "--init", "--recursive"}
	if track {
		args = append(args, "--remote")
	}
	if g.Args.Bool("force") {
		args = append(args, "--force")
	}
	if err := g.must("submodule", "sync"); err != nil {
		return err
	}
	if output, err := g.run(args...); err != nil || output.Code != 0 {
		return module.Failf(nil, "Failed to init/update submodules: %s%s", output.Stdout, output.Stderr)
	}
	if !track || g.text("submodule", "status") != before {
		g.result.Set("submodules_changed", true)
	}
	return nil
}

func (g *checkout) archive() error {
	name := g.Args.String("archive")
	if name == "" {
		return nil
	}
	if g.Check {
		g.result.Set("changed", true)
		return nil
	}
	format, known := map[string]string{".zip": "zip", ".gz": "tar.gz", ".tar": "tar", ".tgz": "tgz"}[path.Ext(name)]
	if !known {
		return fmt.Errorf("Unable to get file extension from archive file name : %s", name)
	}
	scratch, err := g.Host.Scratch()
	if err != nil {
		return err
	}
	fresh := path.Join(scratch, "archive")
	output, err := g.run("archive", "--format", format, "--output", fresh, "--prefix="+g.Args.String("archive_prefix"), g.version)
	if err != nil || output.Code != 0 {
		return module.Failf(value.DictOf("details", output.Stderr), "Failed to perform archive operation")
	}
	name = pypath.Join(g.dest, name)
	old, _ := hostfs.Digest(g.Host, name, "sha256")
	if sum, err := hostfs.Digest(g.Host, fresh, "sha256"); err != nil || sum == old {
		return err
	}
	content, err := g.Host.Open(fresh)
	if err != nil {
		return err
	}
	defer content.Close()
	g.result.Set("changed", true)
	return g.Host.WriteFile(name, content, host.WriteOptions{})
}
