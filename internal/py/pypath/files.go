package pypath

import (
	"path"
	"strings"

	"goplay/internal/py/fnmatch"
)

// Links reads symbolic links.
type Links interface {
	Readlink(path string) (string, error)
}

// Folders is what Glob needs of a file system. It only asks whether Lstat succeeds, so Info may be anything.
type Folders[Info any] interface {
	Lstat(path string) (Info, error)
	ReadDir(path string) ([]string, error)
}

// Real is os.path.realpath: it follows the links that exist, and takes the rest as written.
func Real(links Links, name string) string {
	r := resolver{links: links, targets: map[string]string{}}
	return r.resolve("/", fromWorkingFolder(name))
}

type resolver struct {
	links   Links
	targets map[string]string // where each link met so far leads
}

func (r resolver) resolve(resolved, name string) string {
	if path.IsAbs(name) {
		resolved = "/"
	}
	for _, part := range components(name) {
		resolved = r.follow(path.Join(resolved, part))
	}
	return resolved
}

func (r resolver) follow(name string) string {
	if target, met := r.targets[name]; met {
		return target
	}
	target, err := r.links.Readlink(name)
	if err != nil {
		return name
	}
	r.targets[name] = name // a loop ends at the link that it began with
	r.targets[name] = r.resolve(path.Dir(name), target)
	return r.targets[name]
}

// Glob is glob.glob: a wildcard doesn't match a leading dot, and names come in the folder's own order.
func Glob[Info any](files Folders[Info], pattern string) []string {
	if !hasWildcard(pattern) {
		if _, err := files.Lstat(pattern); err != nil {
			return nil
		}
		return []string{pattern}
	}
	parent, last := Dir(pattern), Base(pattern)
	folders := []string{parent}
	if hasWildcard(parent) {
		folders = Glob(files, parent)
	}
	var found []string
	for _, folder := range folders {
		if !hasWildcard(last) {
			if _, err := files.Lstat(Join(folder, last)); err == nil {
				found = append(found, Join(folder, last))
			}
			continue
		}
		// The dot keeps a pipe from being opened. What can't be listed holds no match.
		names, _ := files.ReadDir(Join(folder, "."))
		for _, name := range names {
			if (name[0] != '.' || last[0] == '.') && fnmatch.Match(last, name) {
				found = append(found, Join(folder, name))
			}
		}
	}
	return found
}

func hasWildcard(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }
