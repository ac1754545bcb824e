package plan

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/format/searchpath"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/module"
)

// inputs gathers the controller's files and folders that the run depends on, besides those that the loader has read.
type inputs struct{ paths sync.Map }

// codeFolders hold what Python reads by itself, and dataFolders what an undecided task may go on to read.
var (
	codeFolders = []string{"library", "module_utils", "*_plugins"}
	dataFolders = []string{"files", "templates", "vars", "defaults", "tasks", "handlers", "meta"}
)

func (in *inputs) add(path string) { in.paths.LoadOrStore(path, true) }

func (in *inputs) addBelow(folders []string, patterns ...string) {
	for _, folder := range folders {
		for _, pattern := range patterns {
			if _, known := in.paths.LoadOrStore([2]string{folder, pattern}, true); known {
				continue
			}
			found, _ := fs.Glob(os.DirFS(folder), pattern) // the patterns are well formed
			for _, name := range found {
				in.add(filepath.Join(folder, name))
			}
		}
	}
}

// noteInputs adds what a finished job stands for.
func (j *job) noteInputs(outcome Outcome) {
	if !j.plan.ForSaving {
		return
	}
	in, folders := &j.plan.inputs, j.Scope.SearchPath()
	in.addBelow(folders, codeFolders...)
	if j.Task.Entry != nil {
		in.add(j.Task.Entry.ModuleFile)
		in.add(j.Task.Entry.ActionFile)
	}
	if outcome.Status != Undecided && outcome.Status != WouldRun {
		return
	}
	if outcome.Status == Undecided {
		in.addBelow(folders, dataFolders...)
	}
	if j.Task.Entry != nil && j.Task.Entry.Action != nil && j.Task.Entry.Action.TemplateParam != "" { // it may include others
		in.addBelow(folders, "*.j2", "*/*.j2")
	}
	if j.plan.stoppedAt(j.Host.Name) != "" { // nothing tells which files would be included
		in.addBelow(folders, "roles", "*.yml", "*.yaml", "*/*.yml", "*/*.yaml")
	}
	for _, item := range j.items {
		j.item = item
		if source := j.source(); source != "" {
			if path, err := searchpath.Find(folders, "files", source, func(string) error { return nil }); err == nil {
				in.add(path)
			}
		}
	}
}

// source names the file that the item's action would take from the controller, or gives "".
func (j *job) source() string {
	entry := j.item.Entry
	if entry == nil || entry.Action == nil || j.item.Traits().Reach == module.ReachController {
		return ""
	}
	text := func(param string) string {
		v, _ := j.argument(param)
		given, _ := value.AsString(v)
		return given
	}
	given, _ := j.argument("remote_src")
	if remote, _ := value.AsBool(given); remote || text("mode") == "pull" {
		return ""
	}
	if entry.Action.FreeForm && entry.Action.CheckMode { // a script, where a raw command has no check mode
		args := cmp.Or(j.item.Call.Args, j.Task.Args)
		words, _ := shlex.Split(cmp.Or(args.Text("_raw_params"), args.Text("cmd"))) // the run reports bad quoting
		return strings.Join(words[:min(1, len(words))], "")
	}
	return text("src")
}

// inputFiles lists the regular files among the inputs, at any depth.
func (p *Plan) inputFiles() []string {
	paths := p.files.PathsRead()
	p.inputs.paths.Range(func(key, _ any) bool {
		if path, isPath := key.(string); isPath && path != "" {
			paths = append(paths, path)
		}
		return true
	})
	var files []string
	for _, root := range paths {
		root, _ = filepath.Abs(root) // it fails only without a working folder
		if info, err := os.Stat(root); err == nil && info.Mode().IsRegular() {
			files = append(files, root)
			continue
		}
		// The slash follows a link. What can't be read is no input.
		_ = filepath.WalkDir(root+"/", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && (entry.Name() == "__pycache__" || entry.Name() == ".git") {
				return fs.SkipDir
			}
			if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
				files = append(files, filepath.Clean(name))
			}
			return nil
		})
	}
	slices.Sort(files)
	return slices.Compact(files)
}
