// Package pypath is the part of Python's os.path and glob whose answers differ from path/filepath's.
package pypath

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goplay/internal/format/searchpath"
)

// Base is os.path.basename: empty after a trailing slash.
func Base(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// Dir is os.path.dirname.
func Dir(path string) string {
	head := path[:strings.LastIndexByte(path, '/')+1]
	return cmp.Or(strings.TrimRight(head, "/"), head)
}

// Normalize is os.path.normpath, which keeps exactly two leading slashes.
func Normalize(path string) string {
	if strings.HasPrefix(path, "//") && !strings.HasPrefix(path, "///") {
		return "/" + filepath.Clean(path)
	}
	return filepath.Clean(path)
}

// maxLinks is Linux's limit on following links, which also ends a loop.
const maxLinks = 40

// Real is os.path.realpath: it follows the links that exist, and takes the rest as written.
func Real(path string) string {
	resolved := "/"
	if !filepath.IsAbs(path) {
		workDir, _ := os.Getwd()
		path = workDir + "/" + path
	}
	for links := 0; path != ""; {
		var name string
		name, path, _ = strings.Cut(path, "/")
		next := filepath.Join(resolved, name)
		target, err := os.Readlink(next)
		if err != nil || links == maxLinks {
			resolved = next
			continue
		}
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		path, links = target+"/"+path, links+1
	}
	return resolved
}

// GlobFiles returns the regular files that glob.glob finds, in the folder's own order as there.
func GlobFiles(pattern string) []string {
	return slices.DeleteFunc(glob(pattern), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular()
	})
}

func glob(pattern string) (paths []string) {
	const magic = "*?["
	if !strings.ContainsAny(pattern, magic) {
		return []string{pattern}
	}
	base := Base(pattern)
	for _, dir := range glob(Dir(pattern)) {
		if !strings.ContainsAny(base, magic) {
			paths = append(paths, searchpath.Join(dir, base))
			continue
		}
		for _, name := range namesIn(cmp.Or(dir, ".")) {
			if matches(base, name) && (name[0] != '.' || base[0] == '.') {
				paths = append(paths, searchpath.Join(dir, name))
			}
		}
	}
	return paths
}

// namesIn gives nothing for a folder that can't be read, as glob does.
func namesIn(dir string) []string {
	folder, err := os.Open(dir + "/")
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	return names
}

func matches(pattern, name string) bool {
	matched, err := filepath.Match(strings.NewReplacer(`\`, `\\`, "[!", "[^", "[^", `[\^`, "[]", `[\]`, "-]", `\-]`).Replace(pattern), name)
	return matched || err != nil && pattern == name
}
