package catalog

import (
	"path/filepath"

	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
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

var noSpec module.Spec

// Spec is the native declaration, the action's before the module's. It is empty if there is none, or no entry.
func (e *Entry) Spec() *module.Spec {
	switch {
	case e == nil:
	case e.Action != nil:
		return &e.Action.Spec
	case e.Module != nil:
		return &e.Module.Spec
	}
	return &noSpec
}

// ActionFile returns the Python action plugin that carries out an entry, or "".
func (c *Catalog) ActionFile(entry *Entry) string {
	if entry.ActionFile != "" || entry.Action != nil {
		return entry.ActionFile
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// A project's own `normal` runs every module that has no action.
	return c.projectPlugin("action", "normal")
}

// IsNative reports whether goplay's own code carries out an entry, so that its traits hold.
func (c *Catalog) IsNative(entry *Entry) bool {
	return entry.Spec() != &noSpec && entry.ModuleFile == "" && c.ActionFile(entry) == ""
}

// Taking gives the entry that runs a call with these arguments. That is the installed collection's own module if the
// native one lacks a parameter, as it may for an older or a newer release of the collection.
func (c *Catalog) Taking(entry *Entry, args *value.Dict) *Entry {
	spec := entry.Spec()
	owner, rest := names.Plugin(spec.Name).Split()
	if owner == "" || owner == names.Builtin || entry.ModuleFile+entry.ActionFile != "" {
		return entry
	}
	if unknown, _ := spec.Misspelt(args); unknown == "" || spec.OpenEnded {
		return entry
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	installed := c.collection(owner)
	if installed == nil {
		return entry
	}
	file := func(kind string) string { return pluginFile(filepath.Join(installed.dir, "plugins", kind, rest)) }
	if file("modules") == "" {
		return entry
	}
	return &Entry{Name: entry.Name, ModuleFile: file("modules"), ActionFile: file("action")}
}
