package doctor

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/diag"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/format/input"
)

// Folder inspects every playbook under root, then the roles that none of them uses, and the inventories' variables.
func (in *Inspector) Folder(root string) {
	in.versionHints(root)
	var playbooks, roles []string
	in.walkFiles(root, func(path string) {
		extension, inside := filepath.Ext(path), strings.TrimPrefix(path, root)
		switch {
		case extension != ".yml" && extension != ".yaml":
		case strings.HasSuffix(strings.TrimSuffix(path, extension), "/tasks/main"):
			roles = append(roles, filepath.Dir(filepath.Dir(path)))
		case strings.Contains(inside, "/group_vars/") || strings.Contains(inside, "/host_vars/"):
			data, _, err := in.loader.Files.Load(path)
			if variables, ok := data.(*value.Dict); ok {
				in.variables(variables)
			} else if err != nil {
				in.unloadable(err, diag.Pos{File: path})
			}
		case in.isPlaybook(path):
			playbooks = append(playbooks, path)
		}
	})
	// The shallowest first, since they tend to import the rest, and to have the roles beside them.
	slices.SortStableFunc(playbooks, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	for _, path := range playbooks {
		if !in.seen[path] {
			in.Playbook(path)
		}
	}
	for _, dir := range roles {
		if !in.seen[in.realPath(dir)] {
			book, err := in.loader.LoadData(value.NewList(value.DictOf("hosts", "all", "roles", value.NewList(dir))), root)
			in.plays(book, err, diag.Pos{File: dir})
		}
	}
}

func (in *Inspector) isPlaybook(path string) bool {
	text, err := input.ReadFile(path)
	if err != nil || !strings.Contains(string(text), "hosts:") && !strings.Contains(string(text), "import_playbook") {
		return false
	}
	data, _, err := in.loader.Files.Load(path) // what isn't YAML is no playbook
	list, isList := data.(*value.List)
	return err == nil && isList && slices.ContainsFunc(list.Items, func(item value.Value) bool {
		play, _ := item.(*value.Dict)
		runs := play.Has("tasks") || play.Has("roles") || play.Has("pre_tasks") || play.Has("gather_facts")
		return play.Has("hosts") && runs || slices.ContainsFunc(play.Names(), isImport)
	})
}

func isImport(key string) bool { return names.Plugin(key).Within() == "import_playbook" }

// walkFiles visits the files under dir, but not those in hidden folders. A folder that can't be read has none.
func (in *Inspector) walkFiles(dir string, visit func(path string)) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir() && path != "." && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.IsDir():
			visit(filepath.Join(dir, path))
		}
		return nil
	})
}

var versionLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(ansible(-core|-base)?\s*[<>=~!].*|(min_ansible_version|requires_ansible):.*)`)
})

// versionHints reports the releases of Ansible that a project's or a role's own files ask for.
func (in *Inspector) versionHints(dir string) {
	for _, name := range []string{"requirements.txt", "meta/runtime.yml", "meta/main.yml"} {
		path := filepath.Join(dir, name)
		text, _ := input.ReadFile(path) // each is optional
		for i, line := range strings.Split(string(text), "\n") {
			if match := versionLine().FindStringSubmatch(line); match != nil {
				in.add(Version, strings.TrimSpace(match[1]), "", diag.Pos{File: path, Line: int32(i + 1), Column: 1})
			}
		}
	}
}
