// Package hostfs has the helpers of package os, for the files of a Host.
package hostfs

import (
	"errors"
	"io/fs"
	"strings"

	"goplay/internal/py/pypath"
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

// MkdirAll makes a folder and its missing parents, with the mode that the umask leaves.
func MkdirAll(h host.Host, name string) error {
	if name == "" || IsDir(h, name) {
		return nil
	}
	if parent := pypath.Dir(strings.TrimRight(name, "/")); !Exists(h, parent) {
		// What is in the parent's way shows in the error of the next step, as in Python.
		if err := MkdirAll(h, parent); err != nil && !errors.Is(err, fs.ErrExist) {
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
		if IsDir(h, pypath.Join(root, name)) {
			folders = append(folders, name)
		} else {
			files = append(files, name)
		}
	}
	if err := visit(root, folders, files); err != nil {
		return err
	}
	for _, name := range folders {
		if below := pypath.Join(root, name); !IsLink(h, below) {
			if err := Walk(h, below, visit); err != nil {
				return err
			}
		}
	}
	return nil
}
