package playbook

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
)

var (
	roleExtensions = []string{".yml", ".yaml", ".json", ""}
	roleMetaKeys   = []string{"allow_duplicates", "dependencies", "galaxy_info", "argument_specs", "collections"}
)

// roleUse is a request for a role: an entry of `roles` or `dependencies`, or an include or import.
type roleUse struct {
	name string
	pos  diag.Pos
	// entry holds the keywords and parameters of an entry. An include has options instead.
	entry, options *value.Dict
	includeVars    *value.Dict
	// siblings is the folder of the role that depends on this one.
	siblings string
}

func (l *Loader) playRoles(play *Play, data *value.Dict) ([]Step, error) {
	entries, isList := data.Value("roles").(*value.List)
	if data.Value("roles") == nil {
		return nil, nil
	}
	if !isList {
		return nil, diag.Syntaxf(data.KeyPos("roles"), "A malformed role declaration was encountered. `roles` must be a list.")
	}
	var steps []Step
	for i, entry := range entries.Items {
		role, step, err := l.roleEntry(entry, play.Context, "", entries.Pos)
		if err != nil {
			return nil, err
		}
		role.Public, play.Roles = !l.Settings.PrivateRoleVars, slices.Insert(play.Roles, i, role) // before those that it imports
		steps = append(steps, step)
	}
	return steps, nil
}

func (l *Loader) roleEntry(v value.Value, c Context, siblings string, pos diag.Pos) (*Role, Step, error) {
	use := roleUse{pos: placeOf(v, pos), siblings: siblings}
	name := v
	if entry, ok := v.(*value.Dict); ok {
		use.entry = l.modernize(entry)
		for _, key := range []string{"src", "name", "role"} {
			if entry.Has(key) {
				name = entry.Value(key)
			}
		}
	}
	if _, isText := value.AsString(name); !isText && value.TypeName(name) != "int" {
		return nil, nil, diag.Syntaxf(use.pos, "role definitions must contain a role name")
	}
	var err error
	if use.name, err = l.staticText(&c, name); err != nil {
		return nil, nil, err
	}
	if use.entry == nil && strings.Contains(use.name, ",") {
		return nil, nil, diag.Errorf(use.pos, "Invalid old style role requirement: %s", use.name)
	}
	if c, err = l.inherit(c, use.entry, roleOwner.inherited); err != nil {
		return nil, nil, err
	}
	return l.loadRole(use, c)
}

// loadRole returns the role, and the step that runs its dependencies and its tasks. It collects its handlers.
func (l *Loader) loadRole(use roleUse, c Context) (*Role, Step, error) {
	done, err := l.importing(use.pos, "the role '"+use.name+"'")
	if err != nil {
		return nil, nil, err
	}
	defer done()
	role, err := l.findRole(use, &c)
	if err != nil {
		return nil, nil, err
	}
	meta, err := l.readRoleData(role, use)
	if err != nil {
		return nil, nil, err
	}
	c.Role, c.Collections = role, value.Strings(meta.Value("collections"))
	if role.Collection != "" {
		c.Collections = slices.Concat([]string{role.Collection}, c.Collections)
	} else {
		c.Collections = c.Play.searching(meta.Value("collections"))
		l.Catalog.AddRoleDir(role.Path)
	}
	whole := &Block{}
	for _, entry := range value.Listed(meta.Value("dependencies")) {
		dependency, step, err := l.roleEntry(entry, c, filepath.Dir(role.Path), meta.Pos)
		if err != nil {
			return nil, nil, err
		}
		role.Dependencies, whole.Body = append(role.Dependencies, dependency), append(whole.Body, step)
	}
	tasks, err := l.roleSteps(role, "tasks", use, c)
	if err != nil {
		return nil, nil, err
	}
	validation, err := l.validationSteps(role, meta, use, c)
	if err != nil {
		return nil, nil, err
	}
	whole.Body = append(whole.Body, &Block{Body: append(validation, tasks...), Role: role})
	c.Handler = true
	handlers, err := l.roleSteps(role, "handlers", use, c)
	l.loaded.Handlers = append(l.loaded.Handlers, handlerGroups(handlers)...)
	return role, whole, err
}

func (l *Loader) findRole(use roleUse, c *Context) (*Role, error) {
	role := &Role{ID: event.NewID(), Name: use.name, Parent: c.Role, Included: use.options != nil}
	if role.Path, role.Collection = l.Catalog.FindRole(use.name, c.Collections); role.Path != "" {
		role.Name = strings.TrimPrefix(use.name, role.Collection+".")
		return role, nil
	}
	dirs := slices.Concat([]string{filepath.Join(c.Play.Dir, "roles")}, l.Settings.RolesPath)
	if use.siblings != "" {
		dirs = append(dirs, use.siblings)
	}
	dirs = append(dirs, c.Play.Dir)
	for _, dir := range dirs {
		if role.Path = under(dir, pypath.ExpandVars(pypath.Local, use.name)); isDir(role.Path) {
			return role, nil
		}
	}
	if path, err := filepath.Abs(use.name); err == nil && isDir(path) {
		role.Name, role.Path = filepath.Base(path), path
		return role, nil
	}
	missing := &MissingRoleError{Name: use.name, Searched: dirs}
	return nil, diag.Errorf(use.pos, "%w", missing).WithKind(diag.MissingInput).WithHint(diag.SuggestFile(filepath.Join(dirs[0], use.name)))
}

// MissingRoleError is a role that none of the folders holds.
type MissingRoleError struct {
	Name     string
	Searched []string
}

func (e *MissingRoleError) Error() string {
	return fmt.Sprintf("the role '%s' was not found in %s", e.Name, strings.Join(e.Searched, ":"))
}

// readRoleData fills in the role's variables and identity, and returns its meta/main.yml.
func (l *Loader) readRoleData(role *Role, use roleUse) (meta *value.Dict, err error) {
	if role.Defaults, err = l.roleMapping(role, "defaults", use); err != nil {
		return nil, err
	}
	if role.Vars, err = l.roleMapping(role, "vars", use); err != nil {
		return nil, err
	}
	if meta, err = l.roleMapping(role, "meta", use); err != nil {
		return nil, err
	}
	for key := range meta.Named() {
		if !slices.Contains(roleMetaKeys, key) && !importOwner.has(key) {
			return nil, invalidAttribute(meta, key, "RoleMetadata").WithHint(diag.Suggest(key, roleMetaKeys))
		}
	}
	if dependencies := meta.Value("dependencies"); value.Truthy(dependencies) && value.TypeName(dependencies) != "list" {
		return nil, diag.Syntaxf(meta.KeyPos("dependencies"), "Expected role dependencies to be a list.")
	}
	if role.EntryVars, err = l.readVars(use.entry, "RoleInclude"); err != nil {
		return nil, err
	}
	role.Params = &value.Dict{}
	for key, v := range use.entry.Named() {
		if !roleOwner.has(key) {
			role.Params.PutAt(key, v, use.entry.KeyPos(key))
		}
	}
	role.AllowDuplicates, _ = value.AsBool(meta.Value("allow_duplicates"))
	if role.Included {
		role.EntryVars, role.AllowDuplicates = use.includeVars, option(use.options, "allow_duplicates", true)
	}
	identity := value.NewList(role.Path, role.Included, role.Params, role.EntryVars.Copy(),
		value.Listed(use.entry.Value("when")), value.Listed(use.entry.Value("tags")), pick(use.options, roleFileOptions))
	role.Key, err = value.JSON(value.MapLeaves(value.From(identity.Items), false, bytesAsText), value.JSONOptions{KeepVault: true})
	return meta, err
}

// roleFiles finds the files that stand for one of the role's folders.
func (l *Loader) roleFiles(role *Role, folder string, use roleUse) ([]string, error) {
	dir := filepath.Join(role.Path, folder)
	name, chosen := "main", use.options.Value(folder+"_from") != nil
	extensions := roleExtensions
	if chosen {
		name, extensions = value.Str(use.options.Value(folder+"_from")), []string{"", ".yml", ".yaml", ".json"}
	}
	for _, extension := range extensions {
		path := under(dir, name+extension)
		if !strings.HasPrefix(path, role.Path+"/") {
			return nil, diag.Syntaxf(use.pos, "Failed loading '%s' for role (%s) as it is not inside the expected role path: '%s'", path, role.Name, dir)
		}
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return []string{path}, nil
		} else if err == nil && (folder == "vars" || folder == "defaults") {
			return l.Files.VarsFiles(dir, name, roleExtensions)
		}
	}
	if chosen && name != "main" {
		return nil, diag.Syntaxf(use.pos, "Could not find specified file in role: %s/%s", folder, name).
			WithHint(diag.SuggestFile(filepath.Join(dir, name)))
	}
	return nil, nil
}

func (l *Loader) roleMapping(role *Role, folder string, use roleUse) (*value.Dict, error) {
	files, err := l.roleFiles(role, folder, use)
	var merged *value.Dict
	for _, file := range files {
		data, err := l.read(file, use.pos)
		if err != nil {
			return nil, err
		}
		mapping, ok := data.(*value.Dict)
		switch {
		case !ok && value.Truthy(data):
			return nil, diag.Syntaxf(placeOf(data, diag.Pos{File: file}), "The %s/main.yml file for role '%s' must contain a dictionary of variables", folder, role.Name)
		case merged == nil:
			merged = mapping
		case l.Settings.HashBehaviour == "merge":
			merged = value.Merged(merged, mapping)
		default:
			merged = merged.Copy().Update(mapping)
		}
	}
	return merged, err
}

func (l *Loader) roleSteps(role *Role, folder string, use roleUse, c Context) ([]Step, error) {
	files, err := l.roleFiles(role, folder, use)
	if len(files) == 0 {
		return nil, err
	}
	return l.taskFile(files[0], c, use.pos)
}

func option(options *value.Dict, name string, fallback bool) bool {
	if b, ok := value.AsBool(options.Value(name)); ok {
		return b
	}
	return fallback
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// bytesAsText lets `!!binary` data, which JSON lacks, be part of a role's identity.
func bytesAsText(leaf value.Value) value.Value {
	if _, isBytes := leaf.(value.Bytes); isBytes {
		return value.Repr(leaf)
	}
	return leaf
}
