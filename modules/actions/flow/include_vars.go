package flow

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/py/pyregex"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

func includeVars() *action.Action {
	return &action.Action{Offline: true, Run: runIncludeVars, Spec: module.Spec{
		Name: "ansible.builtin.include_vars", Summary: "Loads variables from a file, or from the files of a folder.", CheckMode: true, FreeForm: true,
		Traits: module.Traits{Preview: module.PreviewAction, Reach: module.ReachNothing, Stores: module.StoreIncluded},
		Params: []module.Param{
			{Name: "file", Type: module.Path, Doc: "The file, which is looked for in `vars` folders first."},
			{Name: "dir", Type: module.Path, Doc: "The folder, whose files are read in the order of their names."},
			{Name: "name", Doc: "A variable to hold them all."},
			{Name: "depth", Type: module.Int, Default: 0, Doc: "How many levels of `dir` to read; 0 for all."},
			{Name: "files_matching", Doc: "A regular expression that names must match."},
			{Name: "ignore_files", Type: module.List, Elements: module.Str, Doc: "Regular expressions for the ends of names to leave out."},
			{Name: "extensions", Type: module.List, Elements: module.Str, Default: []string{"json", "yaml", "yml"}, Doc: "The extensions that files in `dir` may have."},
			{Name: "ignore_unknown_extensions", Type: module.Bool, Default: false, Doc: "Pass over other files rather than fail."},
			{Name: "hash_behaviour", Choices: []any{"replace", "merge"}, Doc: "Whether a dict replaces an existing one or is merged into it."},
		},
	}}
}

// varsReader collects the variables of one call.
type varsReader struct {
	*action.Call
	variables *value.Dict
	files     []string
}

func runIncludeVars(_ context.Context, call *action.Call) (*value.Dict, error) {
	if err := checkIncludeVars(call); err != nil {
		return nil, &action.AbortError{Cause: err}
	}
	r := &varsReader{Call: call, variables: &value.Dict{}, files: []string{}}
	var err error
	if call.Args.True("dir") {
		err = r.readFolder(value.Str(call.Args.Value("dir")))
	} else if name := firstOf(call.Args, "file", "_raw_params"); !value.Truthy(name) {
		err = diag.Errorf(call.Pos, "Could not find file on the Ansible Controller.")
	} else {
		var path string
		if path, err = call.FindFile("vars", strings.TrimRight(value.Str(name), "\n")); err == nil {
			err = r.readFile(path)
		}
	}
	if name := call.Args.Value("name"); value.Truthy(name) {
		r.variables = value.DictOf(value.Str(name), r.variables)
	}
	result := &value.Dict{}
	if err != nil {
		result.Set("failed", true).Set("message", err.Error())
		r.Blame = err
	} else if call.Args.Text("hash_behaviour") == "merge" {
		r.mergeWithExisting()
	}
	return result.Set("ansible_included_var_files", r.files).Set("ansible_facts", r.variables), nil
}

func checkIncludeVars(call *action.Call) error {
	folderOptions := []string{"dir", "depth", "files_matching", "ignore_files", "extensions", "ignore_unknown_extensions"}
	folder, file := false, false
	for name := range call.Args.Named() {
		switch {
		case slices.Contains(folderOptions, name):
			folder = true
		case name == "file" || name == "_raw_params":
			file = true
		case name != "name" && name != "hash_behaviour":
			return diag.Errorf(call.Pos, "%s is not a valid option in include_vars", name).WithHint(diag.Suggest(name, append(folderOptions, "file", "name")))
		}
	}
	if folder && file {
		return module.Failf(nil, "You are mixing file only and dir only arguments, these are incompatible")
	}
	if call.Args.Has("extensions") && value.TypeName(call.Args.Value("extensions")) != "list" {
		return module.Failf(nil, "Invalid type for \"extensions\" option, it must be a list")
	}
	return nil
}

func (r *varsReader) mergeWithExisting() {
	existing := &value.Dict{}
	for name := range r.variables.Named() {
		if v, found := r.RawVariable(name); found {
			existing.Put(name, v)
		}
	}
	r.variables = value.Merged(existing, r.variables)
}

func (r *varsReader) readFile(path string) error {
	data, wasVault, err := r.LoadData(filepath.Clean(path))
	if err != nil {
		return err
	}
	variables, ok := data.(*value.Dict)
	if !ok && value.Truthy(data) {
		return diag.Errorf(value.PosOf(data), "%s must be stored as a dictionary/hash", path)
	}
	r.NoLog = r.NoLog || wasVault
	r.files = append(r.files, path)
	r.variables.Update(variables)
	return nil
}

func (r *varsReader) readFolder(name string) error {
	dir := pypath.Join(filepath.Dir(r.Pos.File), name)
	if role, inRole := r.RawVariable("role_path"); inRole {
		if dir = pypath.Join(value.Str(role), "vars", name); strings.HasPrefix(name+"/", "vars/") {
			dir = pypath.Join(value.Str(role), name)
		}
	}
	if err := r.Settled(dir); err != nil {
		return err
	}
	if info, err := os.Stat(dir); err != nil {
		return diag.Errorf(r.Pos, "%s directory does not exist", dir)
	} else if !info.IsDir() {
		return diag.Errorf(r.Pos, "%s is not a directory", dir)
	}
	paths, err := r.listFolder(dir)
	for i := 0; err == nil && i < len(paths); i++ {
		var wanted bool
		if wanted, err = r.wants(paths[i]); wanted {
			err = r.readFile(paths[i])
		}
	}
	return err
}

// listFolder returns the files under dir, folder by folder.
func (r *varsReader) listFolder(dir string) ([]string, error) {
	depth, _ := strconv.Atoi(value.Str(r.Args.Value("depth"))) // none means 0
	paths, err := filesUnder(dir, depth, nil)
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(filepath.Dir(a), filepath.Dir(b)) })
	return paths, err
}

// filesUnder lists depth levels of dir, or all for 0. It follows links, but not back to one of the folders above.
func filesUnder(dir string, depth int, above []fs.FileInfo) (paths []string, err error) {
	self, err := os.Stat(dir)
	if err != nil || slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(self, other) }) {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	for i := 0; err == nil && i < len(entries); i++ {
		path := pypath.Join(dir, entries[i].Name())
		if info, unreadable := os.Stat(path); unreadable != nil || !info.IsDir() {
			paths = append(paths, path)
		} else if depth != 1 {
			var inner []string
			inner, err = filesUnder(path, depth-1, append(above, self))
			paths = append(paths, inner...)
		}
	}
	return paths, err
}

func (r *varsReader) wants(path string) (bool, error) {
	name := filepath.Base(path)
	if role, inRole := r.RawVariable("role_path"); inRole && filepath.Clean(path) == filepath.Join(value.Str(role), "vars", "main.yml") {
		return false, nil
	}
	if r.Args.True("files_matching") {
		if found, err := search(value.Str(r.Args.Value("files_matching")), name); !found {
			return false, err
		}
	}
	ignored := value.Strings(r.Args.Value("ignore_files"))
	if text, isText := value.AsString(r.Args.Value("ignore_files")); isText {
		ignored = strings.Fields(text)
	}
	for _, pattern := range ignored {
		if found, err := search(pattern+"$", name); found || err != nil {
			return false, err
		}
	}
	extensions := []string{"yaml", "yml", "json"}
	if r.Args.Has("extensions") {
		extensions = value.Strings(r.Args.Value("extensions"))
	}
	if known := slices.Contains(extensions, strings.TrimPrefix(filepath.Ext(name), ".")); known || flag(r.Args, "ignore_unknown_extensions", false) {
		return known, nil
	}
	return false, diag.Errorf(r.Pos, "%s does not have a valid extension: %s", path, strings.Join(extensions, ", "))
}

func search(pattern, text string) (bool, error) {
	expression, err := pyregex.Compile(pattern, 0)
	if err != nil {
		return false, module.Failf(nil, "Invalid regular expression: %s", pattern)
	}
	match, err := expression.Search(text)
	return match != nil, err
}
