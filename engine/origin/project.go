package origin

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"goplay/internal/sdk/overlay"
	"goplay/templating"
)

// project tells the controller's files that may be shown from those that may not.
type project struct {
	// private remembers isPrivate's answers.
	private sync.Map
	// ignoreModes takes every file for one that everybody may read.
	ignoreModes bool
}

// isPrivate goes by a file's own mode. A checkout often lies in a home folder that is closed to others, and that says
// nothing about what it holds.
func (p *project) isPrivate(path string) bool {
	if path == "" || p.ignoreModes {
		return false
	}
	if known, ok := p.private.Load(path); ok {
		return known.(bool)
	}
	info, err := os.Stat(path)
	private := err == nil && info.Mode().Perm()&0o004 == 0
	p.private.Store(path, private)
	return private
}

// isSecret reports whether what a task takes from a file or a folder counts as a secret. Folders are the task's own.
func (p *project) isSecret(reach templating.Reach, folders []string) bool {
	path := RealPath(reach.Name)
	if !isInProject(path, folders) && (reach.Kind == templating.ReachFile || overlay.IsPrivate(path, permOf)) {
		return true
	}
	secret := false
	_ = filepath.WalkDir(path, func(name string, _ fs.DirEntry, _ error) error { // what can't be read isn't copied either
		secret = secret || p.isPrivate(name)
		return nil
	})
	return secret
}

// isInProject counts the working folder in, if the playbook lies below it, as in `goplay plan playbooks/site.yml`.
func isInProject(path string, folders []string) bool {
	here := RealPath(".")
	return slices.ContainsFunc(folders, func(folder string) bool {
		folder = RealPath(folder)
		return isUnder(path, folder) || isUnder(folder, here) && isUnder(path, here)
	})
}

// isUnder is false for the root folder, which is nobody's project.
func isUnder(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative) && folder != filepath.Dir(folder)
}

// RealPath makes a path absolute and follows its links. It leaves as it is what doesn't exist.
func RealPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return path
}

func permOf(path string) (uint32, bool) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, false
	}
	return uint32(info.Mode().Perm()), true
}
