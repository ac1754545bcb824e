package catalog

import (
	"path/filepath"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/names"
)

// Location is where a plugin that isn't native would come from.
type Location struct {
	// File is "" for one that wasn't found. Collection then names the collection to install, if that is why.
	File, Collection string
}

// Locate finds a plugin that is named after its file: a connection, become, shell, cache, callback, inventory, vars or
// lookup plugin. For a filter or a test, File is the folder that holds its collection's. Nothing is run.
func (c *Catalog) Locate(kind, name string) Location {
	if file := c.ProjectFile(kind, name); file != "" {
		return Location{File: file}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for range maxRedirects {
		found, redirect := c.locateOnce(kind, names.Plugin(name).Within())
		if redirect == "" {
			return found
		}
		name = redirect
	}
	return Location{}
}

func (c *Catalog) locateOnce(kind, name string) (found Location, redirect string) {
	owner, rest, qualified := splitName(name)
	if !qualified {
		for _, dir := range c.installed.SitePackages() {
			if file := pluginFile(filepath.Join(dir, "ansible", "plugins", kind, name)); file != "" {
				return Location{File: file}, ""
			}
		}
		return Location{}, c.builtinRuntime().Dict("plugin_routing").Dict(kind).Dict(name).Text("redirect")
	}
	installed := c.collection(owner)
	if installed == nil {
		return Location{Collection: owner}, ""
	}
	folder := filepath.Join(installed.dir, "plugins", kind)
	found.File = pluginFile(filepath.Join(folder, strings.ReplaceAll(rest, ".", "/")))
	if kind == "filter" || kind == "test" {
		found.File = folder
	}
	return found, installed.runtime().Dict("plugin_routing").Dict(kind).Dict(rest).Text("redirect")
}

// ProjectFile returns the file of a project's own plugin, or "".
func (c *Catalog) ProjectFile(kind, name string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if short, possible := names.Plugin(name).Project(); possible {
		return c.projectPlugin(kind, short)
	}
	return ""
}

// titles are the words for the kinds of plugin whose own word is not enough.
var titles = map[string]string{
	"connection": "connection plugin", "become": "become method", "shell": "shell plugin", "cache": "fact cache",
	"callback": "callback plugin", "inventory": "inventory plugin", "vars": "vars plugin",
}

// Title gives the words for a kind of plugin, as in "become method".
func Title(kind string) string {
	if title, has := titles[kind]; has {
		return title
	}
	return kind
}

// CheckPlugin says why a plugin that isn't native can't run on this controller, or gives nil. One that an installed
// Ansible simply doesn't have is left for that to report.
func (c *Catalog) CheckPlugin(kind, name string) error {
	found := c.Locate(kind, name)
	if found.Collection != "" && !c.settings.NativeOnly {
		return missingCollection(Title(kind), name, found.Collection)
	}
	if kind == "filter" || kind == "test" {
		found.File = ""
	}
	return c.CheckFile(kind, name, found.File)
}

// CheckFile is CheckPlugin for one whose file is known.
func (c *Catalog) CheckFile(kind, name, file string) error {
	return c.installed.Lack(Title(kind), name, file)
}

// CheckEntry is CheckPlugin for a task's module or action.
func (c *Catalog) CheckEntry(entry *Entry) error {
	if file := c.ActionFile(entry); file != "" {
		return c.installed.Lack("action plugin", entry.Name, file)
	}
	if entry.ModuleFile != "" {
		return c.installed.Lack("module", entry.Name, entry.ModuleFile)
	}
	if entry.Action != nil || entry.Module != nil {
		return nil
	}
	collection := names.Plugin(entry.Name).Collection()
	// Before 2.10, Ansible itself held the modules that have since moved to collections.
	if collection == "" || collection == names.Builtin || c.holdsAllModules() {
		return c.installed.Lack("module", entry.Name, "")
	}
	return missingCollection("module", entry.Name, collection)
}

// HasAnsible reports whether an Ansible is installed, whose own plugins Locate can see.
func (c *Catalog) HasAnsible() bool { return c.Locate("connection", names.Builtin+".local").File != "" }

func (c *Catalog) holdsAllModules() bool {
	for _, dir := range c.installed.SitePackages() {
		if pluginFile(filepath.Join(dir, "ansible", "modules", "system", "ping")) != "" {
			return true
		}
	}
	return false
}

func missingCollection(title, name, collection string) error {
	return diag.Errorf(diag.Pos{}, "goplay can't run the %s %s: it is not native, and its collection is not installed. "+
		"Install it with `ansible-galaxy collection install %s`", title, name, collection).WithKind(diag.Unavailable)
}
