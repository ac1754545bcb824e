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

// Folder inspects every playbook under root, then the roles that none of them uses, and the inventories.
func (in *Inspector) Folder(root string) {
	in.versionHints(root)
	in.checkoutAround(root)
	var playbooks, roles, inventories []string
	in.walkFiles(root, func(path string) {
		in.mayBeRead(path)
		extension, inside := filepath.Ext(path), strings.TrimPrefix(path, root)
		switch {
		case strings.Contains(inside, "/group_vars/") || strings.Contains(inside, "/host_vars/"):
			in.searchPath = []string{root}
			in.hostOrGroupFile(path)
		case filepath.Base(path) == "galaxy.yml":
			in.checkout(filepath.Dir(path))
		case strings.HasSuffix(strings.TrimSuffix(path, extension), "/tasks/main") && isYAML(path):
			roles = append(roles, filepath.Dir(filepath.Dir(path)))
		case (extension == ".yml" || extension == ".yaml") && in.isPlaybook(path):
			playbooks = append(playbooks, path)
		case inventoryName().MatchString(inside) && !strings.Contains(inside, "/roles/"):
			inventories = append(inventories, path)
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
			book, err := in.loader.LoadData(value.NewList(value.DictOf("hosts", "all", "roles", value.NewList(in.roleName(dir)))), root)
			in.plays(book, err, diag.Pos{File: dir})
		}
	}
	for _, path := range inventories {
		in.inventory(ReadInventory(*in.loader.Settings, in.loader.Files, []string{path}))
	}
}

// inventoryName matches the usual places of the inventories that only -i names.
var inventoryName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`/(hosts|inventory|inventories)(/[\w-]+)*(\.\w+)?(\.ini|\.ya?ml|\.toml)$|/(hosts|inventory|inventories)(/[\w-]+)*$`)
})

// roleName gives the full name of a collection's role, under which its siblings and modules are found.
func (in *Inspector) roleName(dir string) string {
	if collection := in.loader.Catalog.CollectionOf(dir); collection != "" {
		name := collection + "." + filepath.Base(dir)
		if found, _ := in.loader.Catalog.FindRole(name, nil); found == dir {
			return name
		}
	}
	return dir
}

// checkoutAround notes the collection whose source folder dir lies in, if any.
func (in *Inspector) checkoutAround(dir string) {
	for !in.checkout(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
}

func (in *Inspector) checkout(dir string) bool {
	data, _, _ := in.loader.Files.Load(filepath.Join(dir, "galaxy.yml")) // most folders have none
	galaxy, _ := data.(*value.Dict)
	if galaxy.Text("namespace") == "" || galaxy.Text("name") == "" {
		return false
	}
	in.loader.Catalog.AddCheckout(galaxy.Text("namespace")+"."+galaxy.Text("name"), dir)
	return true
}

// playStart matches the text of a playbook, in case that doesn't parse.
var playStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(- |- .*\n(  .*\n)*  )(hosts|import_playbook):`)
})

func (in *Inspector) isPlaybook(path string) bool {
	text, err := input.ReadFile(path)
	if err != nil || !strings.Contains(string(text), "hosts:") && !strings.Contains(string(text), "import_playbook") {
		return false
	}
	data, _, err := in.loader.Files.Load(path)
	if err != nil {
		return playStart().Match(text) && !strings.Contains(path, "/templates/")
	}
	list, isList := data.(*value.List)
	return isList && slices.ContainsFunc(list.Items, func(item value.Value) bool {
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
