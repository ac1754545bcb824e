// Package pypath is Python's os.path and glob. Unlike path/filepath it cleans nothing unasked, since a trailing slash
// and a ".." after a link both carry meaning.
package pypath

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Join is os.path.join: an absolute part starts over.
func Join(name string, parts ...string) string {
	for _, part := range parts {
		switch {
		case name == "" || path.IsAbs(part):
			name = part
		case strings.HasSuffix(name, "/"):
			name += part
		default:
			name += "/" + part
		}
	}
	return name
}

// Base is os.path.basename: "" for "a/".
func Base(name string) string {
	_, base := path.Split(name)
	return base
}

// Dir is os.path.dirname: "" for a bare name, and "a" for "a/".
func Dir(name string) string {
	folder, _ := path.Split(name)
	return cmp.Or(strings.TrimRight(folder, "/"), folder)
}

// SplitExt is os.path.splitext, for which the dots that start a name begin no extension.
func SplitExt(name string) (root, extension string) {
	extension = path.Ext(strings.TrimLeft(Base(name), "."))
	return strings.TrimSuffix(name, extension), extension
}

// Normalize is os.path.normpath, which keeps exactly two leading slashes.
func Normalize(name string) string {
	if strings.HasPrefix(name, "//") && !strings.HasPrefix(name, "///") {
		return "/" + path.Clean(name)
	}
	return path.Clean(name)
}

// Abs is os.path.abspath.
func Abs(name string) string { return Normalize(fromWorkingFolder(name)) }

func fromWorkingFolder(name string) string {
	if path.IsAbs(name) {
		return name
	}
	// Python asks the kernel, where os.Getwd would trust $PWD and its links. If the folder is gone, name stays relative.
	folder, _ := syscall.Getwd()
	return Join(folder, name)
}

// Rel is os.path.relpath.
func Rel(name, start string) (string, error) {
	if name == "" {
		return "", errors.New("no path specified")
	}
	return filepath.Rel(Abs(start), Abs(name))
}

// Common is os.path.commonpath.
func Common(names []string) (string, error) {
	if len(names) == 0 {
		return "", errors.New("commonpath() arg is an empty sequence")
	}
	absolute, common := path.IsAbs(names[0]), components(names[0])
	for _, name := range names[1:] {
		if path.IsAbs(name) != absolute {
			return "", errors.New("Can't mix absolute and relative paths")
		}
		parts, shared := components(name), 0
		for shared < min(len(common), len(parts)) && common[shared] == parts[shared] {
			shared++
		}
		common = common[:shared]
	}
	if absolute {
		return "/" + strings.Join(common, "/"), nil
	}
	return strings.Join(common, "/"), nil
}

func components(name string) []string {
	return slices.DeleteFunc(strings.Split(name, "/"), func(part string) bool { return part == "" || part == "." })
}
