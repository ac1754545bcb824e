// Package catalog resolves the names of modules, and of roles and playbooks in collections.
package catalog

import (
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/format/datafile"
	"goplay/internal/format/settings"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/modules"
	"goplay/modules/actions"
)

const (
	builtin = "ansible.builtin."
	legacy  = "ansible.legacy."
)

// Entry is what a task's module name stands for. If it has only a Name, Ansible has the module and goplay can't find it.
type Entry struct {
	// Name is fully qualified, but for a project's own module.
	Name   string
	Action *action.Action
	Module *module.Module
	// ModuleFile and ActionFile are a project's or a collection's own. Each wins over its native counterpart.
	ModuleFile, ActionFile string
	// choseAction says that the module's routing names its action plugin.
	choseAction bool
}

// Catalog knows the native modules, the folders of the playbooks and roles loaded so far, and the installed
// collections. It is safe for concurrent use.
type Catalog struct {
	settings *settings.Settings
	files    *datafile.Loader
	onFolder func(dir string, isPlaybook bool)

	// builtinRuntime is the installed Ansible's own routing and groups, or nil.
	builtinRuntime func() *value.Dict

	mu           sync.Mutex
	playbookDirs []string
	projectDirs  []string // those of playbooks and of roles
	plugins      map[string]map[string]string
	collections  map[string]*collection
	resolved     map[string]*Entry

	assumeCollections bool
}

// New makes a catalog. onFolder hears of each folder that may hold plugins.
func New(s *settings.Settings, files *datafile.Loader, onFolder func(dir string, isPlaybook bool)) *Catalog {
	return &Catalog{
		settings: s, files: files, onFolder: onFolder, builtinRuntime: sync.OnceValue(func() *value.Dict { return loadBuiltinRuntime(files) }),
		plugins: map[string]map[string]string{}, collections: map[string]*collection{}, resolved: map[string]*Entry{},
	}
}

// The engine carries these out itself.
var language = []string{"meta", "include", "include_tasks", "import_tasks", "include_role", "import_role", "import_playbook"}

// BuiltinName removes the prefix that a built-in module's name may have.
func BuiltinName(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, builtin), legacy)
}

// TakesCommandLine reports whether a module's free-form text is a command, in which most k=v are not arguments.
func TakesCommandLine(name string) bool {
	name = strings.TrimPrefix(BuiltinName(name), "ansible.windows.")
	return slices.Contains([]string{"command", "shell", "script", "raw", "win_command", "win_shell"}, name)
}

// TakesRawText reports whether a module accepts text that is not k=v.
func TakesRawText(name string) bool {
	short := BuiltinName(name)
	return TakesCommandLine(name) || slices.Contains(language, short) ||
		slices.Contains([]string{"include_vars", "add_host", "group_by", "set_fact"}, short)
}

// Resolve finds a module by the name that a task gives, searching collections for a short one. It returns nil for an
// unknown name, and an error for one that its collection has removed.
func (c *Catalog) Resolve(name string, collections []string) (*Entry, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := name + " " + strings.Join(collections, " ")
	if entry := c.resolved[key]; entry != nil {
		return entry, nil
	}
	entry, err := c.resolve(name, collections)
	if entry != nil {
		c.resolved[key] = entry
	}
	return entry, err
}

func (c *Catalog) resolve(name string, collections []string) (*Entry, error) {
	short := BuiltinName(name)
	if slices.Contains(language, short) {
		return &Entry{Name: builtin + short}, nil
	}
	if strings.Count(short, ".") >= 2 {
		return c.resolveQualified(name, true, 0)
	}
	for _, collection := range collections {
		if name != short || collection+"." == legacy {
			break
		}
		if entry, err := c.resolveQualified(collection+"."+name, false, 0); entry != nil || err != nil {
			return entry, err
		}
	}
	entry := native(short)
	if !strings.HasPrefix(name, builtin) {
		if moduleFile, actionFile := c.projectPlugin("modules", short), c.projectPlugin("action", short); moduleFile != "" || actionFile != "" {
			if entry == nil {
				entry = &Entry{Name: short}
			}
			entry.ModuleFile, entry.ActionFile = moduleFile, actionFile
		}
	}
	if entry != nil {
		return entry, nil
	}
	collection := movedTo(short)
	if collection == "" {
		return c.resolveRedirected(short)
	}
	if entry, _ := c.resolveQualified(collection+"."+short, false, 0); entry != nil {
		return entry, nil
	}
	return &Entry{Name: collection + "." + short}, nil
}

// resolveRedirected asks the installed Ansible's routing about a short name that goplay doesn't know.
func (c *Catalog) resolveRedirected(name string) (*Entry, error) {
	redirect := c.builtinRuntime().Dict("plugin_routing").Dict("modules").Dict(name).Text("redirect")
	if redirect == "" || BuiltinName(redirect) != redirect {
		return nil, nil
	}
	return c.resolveQualified(redirect, true, 1)
}

// Covers reports whether a key of module_defaults, which resolved to named, applies to a task's entry. A project's own
// plugin takes no defaults that were meant for the built-in one.
func Covers(named, entry *Entry) bool {
	isOwn := func(e *Entry) bool { return strings.HasPrefix(e.Name, builtin) && e.ModuleFile+e.ActionFile != "" }
	return named != nil && named.Name == entry.Name && (isOwn(named) || !isOwn(entry))
}

func native(name string) *Entry {
	entry := &Entry{Action: actions.Find(name), Module: modules.Find(name)}
	switch {
	case entry.Action != nil:
		entry.Name = entry.Action.Name
	case entry.Module != nil:
		entry.Name = entry.Module.Name
	default:
		return nil
	}
	return entry
}

// Names lists the short names of the native modules, for suggestions.
func (c *Catalog) Names() []string {
	names := slices.Clone(language)
	for _, m := range modules.All() {
		names = append(names, m.Names()...)
	}
	for _, a := range actions.All() {
		names = append(names, a.Names()...)
	}
	return names
}
