// Package searchpath finds the files that tasks and lookups name by a relative path.
package searchpath

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/py/pypath"
)

// SubfolderKey is the key of a term by which a with_first_found loop says which subfolder its task searches.
const SubfolderKey = "_subfolder"

// SubfolderFor returns the subfolder in which with_first_found looks on behalf of a module.
func SubfolderFor(module string) string {
	switch {
	case strings.Contains(module, "template"):
		return "templates"
	case strings.Contains(module, "var"):
		return "vars"
	}
	return "files"
}

// NotFoundError says which file is missing, and where it was looked for. It is an fs.ErrNotExist.
type NotFoundError struct {
	Name     string
	Searched []string
}

func (e *NotFoundError) Error() string {
	message := "Could not find or access '" + e.Name + "'"
	if len(e.Searched) > 0 {
		message += "\nSearched in:\n\t" + strings.Join(e.Searched, "\n\t")
	}
	return message + " on the Ansible Controller.\n" +
		"If you are using a module and expect the file to exist on the remote, see the remote_src option"
}

func (e *NotFoundError) Unwrap() error { return fs.ErrNotExist }

// ErrorKind gives diag.KindOf its answer.
func (*NotFoundError) ErrorKind() diag.Kind { return diag.MissingInput }

// Find returns the first file or folder called name in dirs, trying each one's subfolder (files, templates, vars)
// before the folder itself. Pass the task's search path followed by the playbook's folder.
// An absolute name, or one that starts with ~, is not searched for. An error of settled ends the search.
func Find(dirs []string, subfolder, name string, settled func(path string) error) (string, error) {
	missing := &NotFoundError{Name: name}
	var candidates []string
	if !strings.HasPrefix(name, "~") && !filepath.IsAbs(name) {
		candidates = Candidates(dirs, subfolder, name)
		missing.Searched = candidates
	} else {
		candidates = []string{pypath.Abs(pypath.Expand(pypath.Local, name))}
	}
	for _, path := range candidates {
		if err := settled(path); err != nil {
			return "", err
		} else if exists(path) {
			return path, nil
		}
	}
	return "", missing
}

// Candidates lists the paths that Find tries for a relative name, in order. They are not cleaned, since a trailing
// slash and a ".." after a link both carry meaning.
func Candidates(dirs []string, subfolder, name string) []string {
	firstPart, _, _ := strings.Cut(name, "/")
	candidates := make([]string, 0, 2*len(dirs))
	for _, dir := range dirs {
		dir = pypath.Abs(dir)
		if parent := filepath.Dir(dir); strings.HasSuffix(parent, "/tasks") && inRole(dir) {
			candidates = append(candidates, pypath.Join(filepath.Dir(parent), subfolder, name), pypath.Join(parent, name))
		}
		if firstPart != subfolder {
			candidates = append(candidates, pypath.Join(dir, subfolder, name))
		}
		candidates = append(candidates, pypath.Join(dir, name))
	}
	return candidates
}

// inRole reports whether dir, a folder inside tasks/, sits beside or holds a role's entry point.
func inRole(dir string) bool {
	for _, folder := range []string{filepath.Dir(dir), dir, dir + "/tasks", dir + "/meta"} {
		for _, entry := range []string{"main.yml", "main.yaml", "main"} {
			if exists(filepath.Join(folder, entry)) {
				return true
			}
		}
	}
	return false
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// GlobFiles returns the regular files that a pattern matches, in their folder's own order.
func GlobFiles(pattern string) []string {
	return slices.DeleteFunc(pypath.Glob(pypath.Local, pattern), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular()
	})
}
