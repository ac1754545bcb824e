package datafile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// VarsFiles finds the variable files called name in dir: the first of name and name with each extension that exists.
// If that is a folder, they are the files inside it, at any depth and in order. Put "" among the extensions to
// choose when the bare name is tried; otherwise it comes first.
func (l *Loader) VarsFiles(dir, name string, extensions []string) ([]string, error) {
	if !slices.Contains(extensions, "") {
		extensions = append([]string{""}, extensions...)
	}
	for _, extension := range extensions {
		if extension != "" && !strings.Contains(extension, ".") {
			extension = "." + extension
		}
		path := filepath.Join(dir, name+extension)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return varsInFolder(path, extensions)
		} else if err == nil {
			return []string{path}, nil
		}
	}
	return nil, nil
}

func varsInFolder(dir string, extensions []string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var found []string
	for _, entry := range entries {
		name := entry.Name()
		path, extension := filepath.Join(dir, name), filepath.Ext(name)
		info, err := os.Stat(path) // follows links, and ends a cycle of them
		switch {
		case err != nil || strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~"):
		case info.IsDir() && extension == "":
			inner, err := varsInFolder(path, extensions)
			if err != nil {
				return nil, err
			}
			found = append(found, inner...)
		case info.Mode().IsRegular() && slices.Contains(extensions, extension):
			found = append(found, path)
		}
	}
	return found, nil
}
