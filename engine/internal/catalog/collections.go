package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/names"
	"goplay/internal/base/value"
)

const maxRedirects = 20

// collection is an installed collection.
type collection struct {
	dir string
	// runtime is its meta/runtime.yml.
	runtime func() *value.Dict
}

func (c *Catalog) loadBuiltinRuntime() *value.Dict {
	for _, dir := range c.installed.SitePackages() {
		data, _, _ := c.files.Load(filepath.Join(dir, "ansible", "config", "ansible_builtin_runtime.yml")) // most folders have none
		if runtime, ok := data.(*value.Dict); ok {
			return runtime
		}
	}
	return nil
}

func (c *Catalog) collection(name string) *collection {
	found, known := c.collections[name]
	if known {
		return found
	}
	dirs := []string{c.checkouts[name]}
	for _, root := range c.installed.CollectionRoots(c.playbookDirs) {
		dirs = append(dirs, filepath.Join(root, "ansible_collections", strings.Replace(name, ".", "/", 1)))
	}
	for _, dir := range dirs {
		if _, err := os.Stat(dir); err == nil {
			found = &collection{dir, sync.OnceValue(func() *value.Dict {
				data, _, _ := c.files.Load(filepath.Join(dir, "meta", "runtime.yml")) // the file is optional
				runtime, _ := data.(*value.Dict)
				return runtime
			})}
			break
		}
	}
	c.collections[name] = found
	return found
}

// AssumeCollections takes any collection that isn't installed to have the modules named, so that doctor reads on.
func (c *Catalog) AssumeCollections() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.assumeCollections = true
}

// AddCheckout lets a collection's own source folder stand for the installed collection, as doctor needs.
func (c *Catalog) AddCheckout(name, dir string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.checkouts[name] = dir
	delete(c.collections, name)
}

// splitName cuts namespace.collection.rest.
func splitName(name string) (collection, rest string, ok bool) {
	collection, rest = names.Plugin(name).Split()
	namespace, own, _ := strings.Cut(collection, ".")
	if !value.IsIdentifier(namespace) || !value.IsIdentifier(own) {
		return "", "", false
	}
	return collection, rest, true
}

// resolveQualified finds a collection's module. With trust, a well-known collection that isn't installed is taken to have it.
func (c *Catalog) resolveQualified(name string, trust bool, redirects int) (*Entry, error) {
	if entry := c.native(name); entry != nil {
		return entry, nil
	}
	owner, rest, ok := splitName(name)
	if !ok {
		return nil, nil
	}
	if owner == names.Builtin || owner == names.Legacy {
		if redirects == 0 {
			return nil, nil
		}
		return c.resolve(name, nil)
	}
	installed := c.collection(owner)
	if installed == nil {
		if trust && (c.assumeCollections || wellKnown(owner)) {
			return &Entry{Name: name}, nil
		}
		return nil, nil
	}
	if redirects > maxRedirects {
		return nil, fmt.Errorf("plugin redirect loop resolving %s", name)
	}
	entry := &Entry{Name: name}
	for _, kind := range []string{"modules", "action"} {
		if err := c.addCollectionPlugin(entry, installed, kind, rest, redirects); err != nil {
			return nil, err
		}
	}
	if *entry == (Entry{Name: name}) {
		return nil, nil
	}
	return entry, nil
}

func (c *Catalog) addCollectionPlugin(entry *Entry, installed *collection, kind, name string, redirects int) error {
	if entry.choseAction {
		return nil
	}
	route := installed.runtime().Dict("plugin_routing").Dict(kind).Dict(name)
	if tombstone := route.Dict("tombstone"); tombstone != nil {
		return fmt.Errorf("%s has been removed. %s", entry.Name, tombstone.Text("warning_text"))
	}
	target := &Entry{}
	if redirect := route.Text("redirect"); redirect != "" {
		var err error
		if target, err = c.resolveQualified(redirect, true, redirects+1); target == nil {
			return err
		}
	} else {
		file := pluginFile(filepath.Join(installed.dir, "plugins", kind, strings.ReplaceAll(name, ".", "/")))
		target.Name, target.ModuleFile, target.ActionFile = entry.Name, file, file
	}
	if kind == "modules" {
		*entry = *target
		if !route.Has("redirect") {
			entry.ActionFile = ""
		}
		return c.addChosenAction(entry, route.Text("action_plugin"), redirects)
	}
	if target.ActionFile != "" || target.Action != nil {
		entry.Name, entry.Action, entry.ActionFile = target.Name, target.Action, target.ActionFile
	}
	return nil
}

func (c *Catalog) addChosenAction(entry *Entry, name string, redirects int) error {
	if name == "" {
		return nil
	}
	chosen, err := c.resolveQualified(name, false, redirects+1)
	if chosen != nil {
		entry.Action, entry.ActionFile, entry.choseAction = chosen.Action, chosen.ActionFile, true
	} else if err == nil {
		err = fmt.Errorf("%s needs the action plugin %s, which is not installed", entry.Name, name)
	}
	return err
}

// pluginFile returns the file that is stem with an extension or without one, or "".
func pluginFile(stem string) string {
	others, _ := filepath.Glob(stem + ".*") // a stem that is no valid pattern matches nothing
	for _, path := range slices.Concat([]string{stem + ".py", stem}, others) {
		if info, err := os.Stat(path); err == nil && !info.IsDir() && !slices.Contains(notPlugins, filepath.Ext(path)) {
			return path
		}
	}
	return ""
}

// FindRole returns the folder and the collection of a role, named in full or found in one of collections.
func (c *Catalog) FindRole(name string, collections []string) (dir, collection string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if owner, rest, ok := splitName(name); ok {
		collections, name = []string{owner}, rest
	}
	for _, owner := range collections {
		if installed := c.collection(owner); installed != nil {
			dir := filepath.Join(installed.dir, "roles", strings.ReplaceAll(name, ".", "/"))
			if _, err := os.Stat(dir); err == nil {
				return dir, owner
			}
		}
	}
	return "", ""
}

// CollectionOf returns the installed collection that dir lies in, or "".
func (c *Catalog) CollectionOf(dir string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	dir, err := filepath.Abs(dir)
	for name, checkout := range c.checkouts {
		if strings.HasPrefix(dir+"/", checkout+"/") {
			return name
		}
	}
	parts := strings.Split(dir, "/")
	for i := len(parts) - 3; i >= 0 && err == nil; i-- {
		if name := parts[i+1] + "." + parts[i+2]; parts[i] == "ansible_collections" && c.collection(name) != nil {
			return name
		}
	}
	return ""
}

// FindPlaybook returns the file and the collection of a playbook that is named as a collection's, or "".
func (c *Catalog) FindPlaybook(name string) (file, collection string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	owner, rest, ok := splitName(name)
	if !ok || c.collection(owner) == nil {
		return "", ""
	}
	stem := strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(rest, ".yml"), ".yaml"), ".", "/")
	for _, extension := range []string{".yml", ".yaml"} {
		file = filepath.Join(c.collection(owner).dir, "playbooks", stem+extension)
		if _, err := os.Stat(file); err == nil {
			return file, owner
		}
	}
	return "", ""
}
