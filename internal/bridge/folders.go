package bridge

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
)

// folders knows where plugins may be: beside the playbooks and in the roles loaded so far, and on the configured paths.
type folders struct {
	settings *settings.Settings
	mu       sync.Mutex
	known    map[string]bool
	current  atomic.Pointer[view]
}

// view is the folders at one time, with what has been learnt from them. A new folder with plugins replaces it.
type view struct {
	all, playbooks []string
	// files holds a []pluginFile for each kind, functions a Function for each name that was asked for, and tables
	// what Python found in each file of filters or tests.
	files, functions, tables sync.Map
	varsPlugins              atomic.Pointer[[]string]
}

// pluginFile is one of a project's own Python files.
type pluginFile struct {
	name, path, text string
	// written says that table is known to hold all of its filters or tests.
	written bool
	table   []string
}

// AddFolder makes the plugins beside a playbook, or in a role, visible from now on.
func (b *Bridge) AddFolder(dir string, isPlaybook bool) {
	f := &b.folders
	f.mu.Lock()
	defer f.mu.Unlock()
	old := f.current.Load()
	if f.known[dir] && (!isPlaybook || slices.Contains(old.playbooks, dir)) {
		return
	}
	if f.known == nil {
		f.known = map[string]bool{}
	}
	f.known[dir] = true
	if isPlaybook {
		f.current.Store(&view{all: append(slices.Clip(old.all), dir), playbooks: append(slices.Clip(old.playbooks), dir)})
	} else if holdsPlugins(dir) {
		f.current.Store(&view{all: append(slices.Clip(old.all), dir), playbooks: old.playbooks})
	}
}

func holdsPlugins(dir string) bool {
	entries, _ := os.ReadDir(dir) // a folder that can't be read holds none
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return strings.HasSuffix(entry.Name(), "_plugins") || entry.Name() == "module_utils" || entry.Name() == "doc_fragments" ||
			entry.Name() == "library"
	})
}

func (v *view) subfolders(name string) (dirs []string) {
	for _, dir := range v.all {
		dirs = append(dirs, filepath.Join(dir, name))
	}
	return dirs
}

// files lists a project's plugins of one kind, in the order in which they are searched.
func (f *folders) files(v *view, kind string) []pluginFile {
	if files, known := v.files.Load(kind); known {
		return files.([]pluginFile)
	}
	var files []pluginFile
	add := func(path string, entry fs.DirEntry, err error) error {
		if name, isPython := strings.CutSuffix(filepath.Base(path), ".py"); err == nil && isPython && name != "__init__" && !entry.IsDir() {
			text, _ := os.ReadFile(path) // Python reports a file that it can't read, if it is needed
			file := pluginFile{name: name, path: path, text: string(text)}
			if kind == "filter" || kind == "test" {
				file.table, file.written = writtenTable(file.text, kind)
			}
			files = append(files, file)
		}
		return nil
	}
	for _, dir := range v.subfolders(kind + "_plugins") {
		entries, _ := os.ReadDir(dir) // most don't exist
		for _, entry := range entries {
			_ = add(filepath.Join(dir, entry.Name()), entry, nil)
		}
	}
	for _, dir := range f.settings.PluginPaths[kind] {
		_ = filepath.WalkDir(dir+"/", add) // the slash follows a link
	}
	v.files.Store(kind, files)
	return files
}

// fileOf returns the path of the project's plugin that is named after its file, or "".
func (f *folders) fileOf(v *view, kind, name string) string {
	for _, file := range f.files(v, kind) {
		if file.name == projectName(name) {
			return file.path
		}
	}
	return ""
}

// CollectionRoots lists the folders that may hold an ansible_collections folder, in the order in which they are searched.
func CollectionRoots(s *settings.Settings, playbookDirs []string) (roots []string) {
	for _, dir := range playbookDirs {
		roots = append(roots, filepath.Join(dir, "collections"))
	}
	for _, root := range s.CollectionsPaths {
		roots = append(roots, strings.TrimSuffix(root, "/ansible_collections"))
	}
	if s.CollectionsScanSysPath {
		roots = append(roots, SitePackages()...)
	}
	return roots
}

// mayExist reports whether it is worth asking Ansible for a plugin that is not a project's own.
func (f *folders) mayExist(v *view, name string) bool {
	parts := strings.SplitN(name, ".", 3)
	if len(parts) < 3 || parts[0] == "ansible" && (parts[1] == "builtin" || parts[1] == "legacy") {
		return mayHaveAnsible() && !f.settings.NativeOnly
	}
	return slices.ContainsFunc(CollectionRoots(f.settings, v.playbooks), func(root string) bool {
		_, err := os.Stat(filepath.Join(root, "ansible_collections", parts[0], parts[1]))
		return err == nil
	})
}

// configuration is what project.py is told.
func (b *Bridge) configuration(v *view) *value.Dict {
	s := b.options.Settings
	words, flags := b.options.CommandLine()
	return value.DictOf(
		"folders", v.all, "playbook_folders", v.playbooks, "collection_roots", CollectionRoots(s, v.playbooks),
		"module_utils", append(v.subfolders("module_utils"), s.ModuleUtilsPath...),
		"command_line", words, "flags", flags.Set("verbosity", s.Verbosity), "omit", value.Omit,
	)
}

// projectName is the name under which a project's own plugin would answer. A collection's name stays whole.
func projectName(name string) string {
	if short, possible := names.Plugin(name).Project(); possible {
		return short
	}
	return name
}
