// Package catalog resolves the names of modules, and of roles and playbooks in collections.
package catalog

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/format/datafile"
	"goplay/internal/format/settings"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
)

// Catalog knows the native modules, the folders of the playbooks and roles loaded so far, and the installed
// collections. It is safe for concurrent use.
type Catalog struct {
	settings  *settings.Settings
	files     *datafile.Loader
	natives   Natives
	installed Installed

	// builtinRuntime is the installed Ansible's own routing and groups, or nil.
	builtinRuntime func() *value.Dict

	mu           sync.Mutex
	playbookDirs []string
	projectDirs  []string // those of playbooks and of roles
	plugins      map[string]map[string]string
	collections  map[string]*collection
	resolved     map[string]*Entry
	// checkouts holds the folders of collections that count as installed, by name.
	checkouts map[string]string

	assumeCollections bool
	// rejected lists the names that resolve to nothing. As in Ansible, another name for the same module still does.
	rejected []string
}

// Natives is the table of goplay's own actions and modules.
type Natives interface {
	// Find returns those with a short or a qualified name. Either may be nil.
	Find(name string) (*action.Action, *module.Module)
	Specs() []*module.Spec
}

// Installed is the Ansible on the controller, which runs the plugins that aren't native.
type Installed interface {
	// AddFolder hears of each folder that may hold plugins.
	AddFolder(dir string, isPlaybook bool)
	// SitePackages lists the folders that may hold Ansible itself, and CollectionRoots those that may hold collections.
	SitePackages() []string
	CollectionRoots(playbookDirs []string) []string
	// Lack says why a plugin that isn't native can't run here, or gives nil. Its kind is in words; its file may be "".
	Lack(kind, name, file string) error
}

// New makes a catalog.
func New(s *settings.Settings, files *datafile.Loader, natives Natives, installed Installed) *Catalog {
	c := &Catalog{
		settings: s, files: files, natives: natives, installed: installed,
		plugins: map[string]map[string]string{}, collections: map[string]*collection{}, resolved: map[string]*Entry{},
		checkouts: map[string]string{},
	}
	c.builtinRuntime = sync.OnceValue(c.loadBuiltinRuntime)
	return c
}

// Scratch returns a catalog that knows what this one does, and whose further folders nobody else hears of.
func (c *Catalog) Scratch() *Catalog {
	c.mu.Lock()
	defer c.mu.Unlock()
	scratch := New(c.settings, c.files, c.natives, unheard{c.installed})
	scratch.builtinRuntime, scratch.collections = c.builtinRuntime, maps.Clone(c.collections)
	scratch.playbookDirs, scratch.projectDirs = slices.Clone(c.playbookDirs), slices.Clone(c.projectDirs)
	scratch.plugins, scratch.rejected = maps.Clone(c.plugins), c.rejected
	return scratch
}

type unheard struct{ Installed }

func (unheard) AddFolder(string, bool) {}

// The engine carries these out itself.
var language = []string{"meta", "include", "include_tasks", "import_tasks", "include_role", "import_role", "import_playbook"}

// BuiltinSpec returns the declaration that goplay has under a name, even if a project overrides that. Ansible too
// decides some things by the name alone. For any other name it is empty.
func (c *Catalog) BuiltinSpec(name string) *module.Spec {
	entry := &Entry{}
	entry.Action, entry.Module = c.natives.Find(name)
	return entry.Spec()
}

// TakesCommandLine reports whether a module's free-form text is a command, in which most k=v are not arguments.
func (c *Catalog) TakesCommandLine(name string) bool {
	short := names.Plugin(name).Within("ansible.windows")
	return c.BuiltinSpec(name).CommandLine || short == "win_command" || short == "win_shell"
}

// TakesRawText reports whether a module accepts text that is not k=v.
func (c *Catalog) TakesRawText(name string) bool {
	return c.BuiltinSpec(name).FreeForm || c.TakesCommandLine(name) || slices.Contains(language, names.Plugin(name).Within())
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
	if slices.Contains(c.rejected, name) {
		return nil, nil
	}
	plugin := names.Plugin(name)
	short := plugin.Within()
	if slices.Contains(language, short) {
		return &Entry{Name: string(names.In(names.Builtin, short))}, nil
	}
	if strings.Count(short, ".") >= 2 {
		return c.resolveQualified(name, true, 0)
	}
	for _, collection := range collections {
		if name != short || collection == names.Legacy {
			break
		}
		if entry, err := c.resolveQualified(collection+"."+name, false, 0); entry != nil || err != nil {
			return entry, err
		}
	}
	entry := c.native(short)
	if plugin.Collection() != names.Builtin {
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
	if redirect == "" || names.Plugin(redirect).Within() != redirect {
		return nil, nil
	}
	return c.resolveQualified(redirect, true, 1)
}

// Covers reports whether a key of module_defaults, which resolved to named, applies to a task's entry. A project's own
// plugin takes no defaults that were meant for the built-in one.
func Covers(named, entry *Entry) bool {
	isOwn := func(e *Entry) bool {
		return names.Plugin(e.Name).Collection() == names.Builtin && e.ModuleFile+e.ActionFile != ""
	}
	return named != nil && named.Name == entry.Name && (isOwn(named) || !isOwn(entry))
}

func (c *Catalog) native(name string) *Entry {
	entry := &Entry{}
	entry.Action, entry.Module = c.natives.Find(name)
	if entry.Action == nil && entry.Module == nil {
		return nil
	}
	entry.Name = entry.Spec().Name
	return entry
}

// Names lists the short names of the native modules, for suggestions.
func (c *Catalog) Names() []string {
	all := slices.Clone(language)
	for _, spec := range c.natives.Specs() {
		all = append(all, spec.Names()...)
	}
	return all
}
