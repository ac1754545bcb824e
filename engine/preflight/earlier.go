package preflight

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

var (
	endsHosts     = regexp.MustCompile(`\bend_(host|play|batch|role)\b|\binclude_role\b`)
	namesPackages = regexp.MustCompile(`galaxy|collections|ansible[-_]core|["' =]ansible["' =<>]`)
)

// remember makes a task one of those so far.
func (c *Check) remember(t *playbook.Task) {
	c.earlier = append(c.earlier, t)
	c.installs = c.installs || c.closely && mayInstall(t)
}

// maySet reports whether a task so far may give the variable another value.
func (c *Check) maySet(name string) bool {
	return c.opaque || slices.ContainsFunc(c.earlier, func(t *playbook.Task) bool { return c.sets(t, name) })
}

func (c *Check) sets(t *playbook.Task, name string) bool {
	if t.Register == name || t.ActionTemplate != nil {
		return true
	}
	switch t.Entry.Spec().Stores {
	case module.StoreInventory: // a group brings its variables
		return true
	case module.StoreVariables:
		computed := t.ArgsTemplate != nil || t.InlineTemplate != nil || slices.ContainsFunc(t.Args.Names(), value.LooksLikeTemplate)
		return computed || t.Args.Has(name)
	case module.StoreIncluded:
		return t.Args.Text("name") == name || c.includes(t, name)
	}
	return false
}

// includes reports whether an include_vars may load the variable. A role's is taken to choose among the role's own
// files and the playbook's, unless its arguments show a way out of their folders.
func (c *Check) includes(t *playbook.Task, name string) bool {
	if t.Role == nil || strings.Contains(strings.ReplaceAll(written(t), "vars/", ""), "/") {
		return true
	}
	defines := func(path string) bool {
		data, _, err := c.run.Files.Load(path)
		variables, _ := data.(*value.Dict)
		return err != nil || variables.Has(name)
	}
	return anyFile(filepath.Join(t.Role.Path, "vars"), defines) || anyFile(filepath.Join(t.Play.Dir, "vars"), defines)
}

// mayLoseHosts reports whether a pattern may name fewer hosts by the time of its play than it does now.
func (c *Check) mayLoseHosts(pattern string) bool {
	regroups := func(t *playbook.Task) bool { return t.Entry.Spec().Stores == module.StoreInventory }
	excludes := strings.Contains(pattern+c.run.Settings.Limit, "!")
	return c.refreshed || excludes && (c.opaque || slices.ContainsFunc(c.earlier, regroups))
}

// mayIncludeAnEnd is for an include whose name is unknown. A role's is taken to choose among the role's own files.
func mayIncludeAnEnd(t *playbook.Task) bool {
	if t.Role == nil || t.Kind == playbook.IncludeRole {
		return true
	}
	return anyFile(filepath.Join(t.Role.Path, "tasks"), func(path string) bool {
		text, err := os.ReadFile(path)
		return err != nil || endsHosts.Match(text)
	})
}

// mayInstall reports whether a task speaks of Ansible or its collections, and so may supply what is lacking now.
func mayInstall(t *playbook.Task) bool {
	return namesPackages.MatchString(t.Action) || namesPackages.MatchString(written(t))
}

// written is a task's arguments and loop, unevaluated.
func written(t *playbook.Task) string {
	text := value.Repr(value.Plain(t.Args))
	if t.Loop != nil {
		text += value.Repr(value.Plain(t.Loop.Terms))
	}
	return text
}

func anyFile(folder string, holds func(path string) bool) (found bool) {
	// A folder that can't be read has no files.
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		found = found || err == nil && !entry.IsDir() && holds(path)
		return nil
	})
	return found
}
