package galaxy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"goplay/internal/base/value"
	"goplay/internal/py/fnmatch"
)

// member is a file, a folder or a link that belongs to a collection.
type member struct {
	// name has slashes, and is "." for the collection's own folder.
	name string
	// mode is that of what a link leads to, and link is its text or "".
	mode fs.FileMode
	link string
}

// membersOf lists what belongs to the collection in source, each folder before what it holds. Scratch is a folder
// that never does, or nil.
func membersOf(source string, info *value.Dict, scratch fs.FileInfo) ([]member, error) {
	if !info.Has("manifest") {
		return walkMembers(source, scratch, ignoreRule(info))
	}
	if value.Truthy(info.Value("build_ignore")) {
		return nil, errors.New(`"build_ignore" and "manifest" are mutually exclusive`)
	}
	rules, err := readDirectives(info)
	if err != nil {
		return nil, err
	}
	return walkMembers(source, scratch, nil, rules...)
}

// ignoreRule reports what build_ignore leaves out, and what tools leave behind.
func ignoreRule(info *value.Dict) func(name string, isFolder bool) bool {
	patterns := append(value.Strings(info.Value("build_ignore")), manifestFile, filesFile, sourceFile, "galaxy.yaml", ".git",
		"*.pyc", "*.retry", "tests/output", archivePattern(info))
	toolFolders := []string{"CVS", ".bzr", ".hg", ".git", ".svn", "__pycache__", ".tox"}
	return func(name string, isFolder bool) bool {
		if isFolder && slices.Contains(toolFolders, path.Base(name)) {
			return true
		}
		return slices.ContainsFunc(patterns, func(pattern string) bool { return fnmatch.Match(pattern, name) })
	}
}

func archivePattern(info *value.Dict) string {
	return text(info, "namespace") + "-" + text(info, "name") + "-*.tar.gz"
}

// walkMembers goes by ignores, or else by directives. Those choose files, and a folder belongs if one of its files does.
func walkMembers(source string, scratch fs.FileInfo, ignores func(string, bool) bool, rules ...directive) ([]member, error) {
	var members []member
	needed := map[string]bool{".": true}
	err := fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		ignored := name != "." && ignores != nil && ignores(name, entry.IsDir())
		if own, _ := entry.Info(); entry.IsDir() && (ignored || scratch != nil && os.SameFile(own, scratch)) {
			return fs.SkipDir
		}
		if ignored || ignores == nil && !entry.IsDir() && !isChosen(source, name, rules) {
			return nil
		}
		for folder := path.Dir(name); !entry.IsDir() && !needed[folder]; folder = path.Dir(folder) {
			needed[folder] = true
		}
		found, err := readMember(source, name, entry)
		members = append(members, found)
		return err
	})
	if ignores == nil {
		members = slices.DeleteFunc(members, func(m member) bool { return m.mode.IsDir() && m.link == "" && !needed[m.name] })
	}
	return members, err
}

// isChosen takes a link to a folder for the files behind it.
func isChosen(source, name string, rules []directive) (chosen bool) {
	_ = fs.WalkDir(os.DirFS(source), name, func(inner string, entry fs.DirEntry, err error) error { // a dead link holds nothing
		chosen = chosen || err == nil && !entry.IsDir() && includes(rules, inner)
		return nil
	})
	return chosen
}

func readMember(source, name string, entry fs.DirEntry) (member, error) {
	from := filepath.Join(source, name)
	info, err := os.Stat(from)
	if err != nil {
		return member{}, err
	}
	found := member{name: name, mode: info.Mode()}
	if !found.mode.IsDir() && !found.mode.IsRegular() {
		return found, fmt.Errorf("%s is not a file, a folder or a link", from)
	}
	if entry.Type() == fs.ModeSymlink {
		found.link, err = os.Readlink(from)
	}
	return found, err
}

// read returns a member's content, and its entry of FILES.json.
func (m member) read(source string) ([]byte, fileRecord, error) {
	if m.mode.IsDir() {
		return nil, fileRecord{Name: m.name, Type: "dir", Format: 1}, nil
	}
	content, err := os.ReadFile(filepath.Join(source, m.name))
	return content, recordOf(m.name, content), err
}
