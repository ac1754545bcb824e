// Package hostfs has the path helpers of package os and of Python's os.path, for the files of a Host.
package hostfs

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"goplay/internal/py/fnmatch"
	"goplay/internal/sdk/host"
)

// The modes of Host.Access.
const (
	Readable   = 4
	Writable   = 2
	Executable = 1
)

// Exists follows links.
func Exists(h host.FileQueries, name string) bool {
	_, err := h.Stat(name)
	return err == nil
}

// Lexists is true of a broken link too.
func Lexists(h host.FileQueries, name string) bool {
	_, err := h.Lstat(name)
	return err == nil
}

// IsDir follows links.
func IsDir(h host.FileQueries, name string) bool {
	info, err := h.Stat(name)
	return err == nil && info.IsDir()
}

// IsFile follows links.
func IsFile(h host.FileQueries, name string) bool {
	info, err := h.Stat(name)
	return err == nil && info.IsRegular()
}

// IsLink reports whether name is a symbolic link.
func IsLink(h host.FileQueries, name string) bool {
	info, err := h.Lstat(name)
	return err == nil && info.IsLink()
}

// Join is Python's: an absolute name replaces folder, and nothing is cleaned, since `..` after a link isn't lexical.
func Join(folder, name string) string {
	switch {
	case strings.HasPrefix(name, "/") || folder == "":
		return name
	case strings.HasSuffix(folder, "/"):
		return folder + name
	}
	return folder + "/" + name
}

// Dir is Python's dirname: "" for a bare name, and "a" for "a/".
func Dir(name string) string {
	folder, _ := path.Split(name)
	if trimmed := strings.TrimRight(folder, "/"); trimmed != "" {
		return trimmed
	}
	return folder
}

// Base is Python's basename: "" for "a/".
func Base(name string) string {
	_, base := path.Split(name)
	return base
}

// Abs cleans name and makes it absolute.
func Abs(name string) string {
	if !path.IsAbs(name) {
		if current, err := os.Getwd(); err == nil {
			return path.Join(current, name)
		}
	}
	return path.Clean(name)
}

// RealPath resolves every link in name. What doesn't exist is kept as it is.
func RealPath(h host.FileQueries, name string) string {
	const maxLinks = 40
	resolved := "/"
	if !path.IsAbs(name) {
		name = Abs(".") + "/" + name
	}
	for links := 0; name != ""; {
		var part string
		part, name, _ = strings.Cut(name, "/")
		next := path.Join(resolved, part)
		target, err := h.Readlink(next)
		if err != nil || links == maxLinks {
			resolved = next
			continue
		}
		links++
		if path.IsAbs(target) {
			resolved = "/"
		}
		name = target + "/" + name
	}
	return resolved
}

// MkdirAll makes a folder and its missing parents, with the mode that the umask leaves.
func MkdirAll(h host.Host, name string) error {
	if name == "" || IsDir(h, name) {
		return nil
	}
	if parent := Dir(strings.TrimRight(name, "/")); !Exists(h, parent) {
		if err := MkdirAll(h, parent); err != nil {
			return err
		}
	}
	if err := h.Mkdir(name, 0o777); err != nil && (!errors.Is(err, fs.ErrExist) || !IsDir(h, name)) {
		return err
	}
	return nil
}

// Walk visits root and each folder below it in the order of Python's os.walk. A link to a folder is listed among the
// folders and not entered. Folders that can't be read are passed over.
func Walk(h host.FileQueries, root string, visit func(folder string, folders, files []string) error) error {
	names, _ := h.ReadDir(root)
	var folders, files []string
	for _, name := range names {
		if IsDir(h, Join(root, name)) {
			folders = append(folders, name)
		} else {
			files = append(files, name)
		}
	}
	if err := visit(root, folders, files); err != nil {
		return err
	}
	for _, name := range folders {
		if below := Join(root, name); !IsLink(h, below) {
			if err := Walk(h, below, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// Glob lists the paths that match a shell pattern, as Python's glob does: a wildcard doesn't match a leading dot.
func Glob(h host.FileQueries, pattern string) []string {
	if !strings.ContainsAny(pattern, "*?[") {
		if Lexists(h, pattern) {
			return []string{pattern}
		}
		return nil
	}
	folders, last := []string{""}, Base(pattern)
	if parent := Dir(pattern); parent != "" {
		folders = Glob(h, parent)
	}
	var found []string
	for _, folder := range folders {
		if !strings.ContainsAny(last, "*?[") {
			if Lexists(h, Join(folder, last)) {
				found = append(found, Join(folder, last))
			}
			continue
		}
		names, _ := h.ReadDir(Join(folder, "."))
		for _, name := range names {
			if (name[0] != '.' || last[0] == '.') && Match(last, name) {
				found = append(found, Join(folder, name))
			}
		}
	}
	return found
}

// Match is Python's fnmatch.
func Match(pattern, name string) bool { return fnmatch.Match(pattern, name) }
