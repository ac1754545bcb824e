package catalog

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// AddPlaybookDir makes the plugin folders and the collections beside a playbook visible.
func (c *Catalog) AddPlaybookDir(dir string) {
	c.installed.AddFolder(dir, true)
	c.mu.Lock()
	if !slices.Contains(c.playbookDirs, dir) {
		c.playbookDirs = append(c.playbookDirs, dir)
		clear(c.collections)
	}
	c.mu.Unlock()
	c.AddRoleDir(dir)
}

// AddRoleDir makes a role's plugin folders visible, to everything that is loaded from now on.
func (c *Catalog) AddRoleDir(dir string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Contains(c.projectDirs, dir) {
		return
	}
	c.projectDirs = append(c.projectDirs, dir)
	c.installed.AddFolder(dir, false)
	for kind := range c.plugins {
		if _, err := os.Stat(filepath.Join(dir, folderOf(kind))); err == nil {
			delete(c.plugins, kind)
			clear(c.resolved)
		}
	}
}

func folderOf(kind string) string {
	if kind == "modules" {
		return "library"
	}
	return kind + "_plugins"
}

// projectPlugin returns the file of a project's own plugin, or "".
func (c *Catalog) projectPlugin(kind, name string) string {
	index, known := c.plugins[kind]
	if !known {
		index = map[string]string{}
		for _, dir := range c.projectDirs {
			indexPlugins(index, filepath.Join(dir, folderOf(kind)))
		}
		configured := c.settings.PluginPaths[kind]
		if kind == "modules" {
			configured = c.settings.ModulePath
		}
		for _, dir := range configured {
			indexPlugins(index, dir)
		}
		c.plugins[kind] = index
	}
	if file := index[name]; file != "" {
		return file
	}
	return index["_"+name] // the old mark of a deprecated plugin
}

var notPlugins = []string{".pyc", ".pyo", ".swp", ".bak", ".rpm", ".md", ".txt", ".rst", ".yaml", ".yml", ".ini"}

// indexPlugins adds the files under dir by their names without extension. The first of a name wins.
func indexPlugins(index map[string]string, dir string) {
	// The slash follows a folder that is a link. One that can't be read holds no plugins.
	_ = filepath.WalkDir(dir+"/", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		extension := filepath.Ext(path)
		name := strings.TrimSuffix(entry.Name(), extension)
		// PowerShell's twin of a module is only for Ansible's own connections, which find it themselves.
		if (index[name] == "" || filepath.Ext(index[name]) == ".ps1") && name != "__init__" && !slices.Contains(notPlugins, extension) {
			index[name] = path
		}
		return nil
	})
}
