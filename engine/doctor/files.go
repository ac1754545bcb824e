package doctor

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/searchpath"
)

var expression = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\{\{.*?\}\}`) })

// eachCandidate visits the file that a name leads to, or for a template each file that it might.
func (in *Inspector) eachCandidate(subfolder string, name value.Value, visit func(path string)) {
	text, isText := value.AsString(name)
	if !isText {
		return
	}
	searchPath := in.searchPath
	defer func() { in.searchPath = searchPath }()
	if value.Inspect(name) == 0 {
		if path, err := searchpath.Find(searchPath, subfolder, text, in.loader.Files.Settled); err == nil {
			visit(filepath.Clean(path))
		}
		return
	}
	pattern := expression().ReplaceAllString(text, "*")
	for i, dir := range searchPath {
		paths, _ := filepath.Glob(filepath.Join(dir, subfolder, pattern)) // a name that is no pattern matches nothing
		if i == 0 && (pattern != "*" || subfolder == "tasks") {
			beside, _ := filepath.Glob(filepath.Join(dir, pattern))
			paths = append(paths, beside...)
		}
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && (subfolder == "templates" || isYAML(path)) {
				visit(path)
			}
		}
	}
}

func isYAML(path string) bool {
	return slices.Contains([]string{".yml", ".yaml", ".json"}, filepath.Ext(path))
}

func (in *Inspector) varsFile(path string) {
	if err := in.readVars(path); err != nil {
		in.unloadable(err, diag.Pos{File: path})
	}
}

// possibleVarsFile is for one that perhaps nothing loads. If it can't be read, it counts as unread.
func (in *Inspector) possibleVarsFile(path string) { _ = in.readVars(path) }

func (in *Inspector) readVars(path string) error {
	if in.read[in.realPath(path)] {
		return nil
	}
	in.present = append(in.present, path)
	data, _, err := in.loader.Files.Load(path)
	if err != nil {
		return err
	}
	if variables, ok := data.(*value.Dict); ok {
		in.variables(variables)
	}
	if _, isList := data.(*value.List); !isList {
		in.markRead(path)
	}
	return nil
}

func (in *Inspector) includedVars(t *playbook.Task) {
	for _, param := range []string{"_raw_params", "file"} {
		visit := in.varsFile
		if value.Inspect(t.Args.Value(param)) != 0 {
			visit = in.possibleVarsFile
		}
		in.eachCandidate("vars", t.Args.Value(param), visit)
	}
	if dir := t.Args.Value("dir"); value.Inspect(dir) == 0 {
		in.eachCandidate("vars", dir, func(dir string) { in.walkFiles(dir, in.possibleVarsFile) })
	}
}

// hostAndGroupVars reads those beside a playbook or an inventory, whichever hosts and groups they are for.
func (in *Inspector) hostAndGroupVars(dir string) {
	if !in.first([2]string{"variables", dir}) {
		return
	}
	for _, folder := range []string{"group_vars", "host_vars"} {
		in.walkFiles(filepath.Join(dir, folder), in.hostOrGroupFile)
	}
}

func (in *Inspector) hostOrGroupFile(path string) {
	if name := filepath.Base(path); name[0] != '.' && !strings.HasSuffix(name, "~") && (isYAML(path) || filepath.Ext(path) == "") {
		in.varsFile(path)
	} else if filepath.Base(filepath.Dir(path)) == "host_vars" { // a host's name has dots
		in.possibleVarsFile(path)
	}
}

func (in *Inspector) markRead(path string) { in.read[in.realPath(path)] = true }

// mayBeRead notes a file of a kind that runs read. Metadata, and what is only copied, are not.
func (in *Inspector) mayBeRead(path string) {
	extension := filepath.Ext(path)
	if extension != ".yml" && extension != ".yaml" && extension != ".j2" {
		return
	}
	folder := filepath.Base(filepath.Dir(path))
	stem := strings.TrimSuffix(filepath.Base(path), extension)
	if folder != "meta" && folder != "files" && stem != "requirements" && stem != "galaxy" {
		in.present = append(in.present, path)
	}
}

// noteUnread reports the files that nothing led to, or that could not be read. One with nothing in it hides nothing.
func (in *Inspector) noteUnread() {
	for _, path := range in.present {
		if in.read[in.realPath(path)] {
			continue
		}
		if data, _, err := in.loader.Files.Load(path); err != nil || value.Truthy(data) || !isYAML(path) {
			in.add(Unread, "a file that nothing leads to, or that only a run can read", "", diag.Pos{File: path})
		}
	}
	in.present = nil
}
