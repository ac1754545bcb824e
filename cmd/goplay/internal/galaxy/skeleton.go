package galaxy

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/format/yamlout"
	"goplay/internal/py/pypath"
)

//go:embed skeleton
var skeletons embed.FS

// NewRole makes the folder of an empty role. With force, it first deletes all that such a folder holds.
func NewRole(parent, name string, force bool) error {
	if last := filepath.Base(name); name == "" || last == "." || last == ".." || last == string(filepath.Separator) {
		return fmt.Errorf("%q is not a name for a role", name)
	}
	quoted, err := yamlout.Dump(value.NewList(name), yamlout.Options{Width: -1, AllowUnicode: true})
	if err != nil {
		return err
	}
	words := strings.NewReplacer("@name@", name, "- @quoted@\n", quoted)
	return writeSkeleton("role", pypath.Join(parent, name), force, words, "files", "templates")
}

// NewCollection is NewRole for a collection, whose folder is inside its namespace's.
func NewCollection(parent, fullName string, force bool) error {
	if !isCollectionName(fullName) {
		return fmt.Errorf("Invalid collection name '%s', name must be in the format <namespace>.<collection>.", fullName)
	}
	namespace, name, _ := strings.Cut(fullName, ".")
	words := strings.NewReplacer("@namespace@", namespace, "@name@", name)
	return writeSkeleton("collection", filepath.Join(parent, namespace, name), force, words, "docs", "roles")
}

func writeSkeleton(kind, dir string, force bool, words *strings.Replacer, emptyFolders ...string) error {
	if err := clearFolder(dir, force); err != nil {
		return err
	}
	for _, folder := range emptyFolders {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o777); err != nil {
			return err
		}
	}
	skeleton, err := fs.Sub(skeletons, "skeleton/"+kind)
	if err != nil {
		return err
	}
	return fs.WalkDir(skeleton, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return os.MkdirAll(filepath.Join(dir, name), 0o777)
		}
		content, err := fs.ReadFile(skeleton, name)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name), []byte(words.Replace(string(content))), 0o666)
	})
}

// clearFolder leaves the folder itself, which may be the working one.
func clearFolder(dir string, force bool) error {
	entries, err := os.ReadDir(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !force:
		return fmt.Errorf("- the directory %s already exists. With --force, all that it holds is deleted.", dir)
	}
	for _, entry := range entries {
		if err := os.RemoveAll(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
