package vars

import (
	"net/netip"
	"path/filepath"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/value"
)

var magicNames = []string{
	"inventory_hostname", "inventory_hostname_short", "group_names", "ansible_facts", "ansible_local", "playbook_dir",
	"ansible_playbook_python", "ansible_config_file", "ansible_role_names", "ansible_play_role_names",
	"ansible_dependent_role_names", "role_names", "ansible_play_name", "role_name", "role_path", "role_uuid",
	"ansible_collection_name", "ansible_role_name", "ansible_parent_role_names", "ansible_parent_role_paths", "groups",
	"ansible_play_hosts_all", "ansible_play_hosts", "ansible_play_batch", "play_hosts", "omit", "ansible_version",
	"ansible_check_mode", "ansible_diff_mode", "ansible_forks", "ansible_inventory_sources", "ansible_limit",
	"ansible_skip_tags", "ansible_run_tags", "ansible_verbosity", "hostvars", "environment",
}

// magic returns the variables that outrank everything a user can set.
func (s *Scope) magic(name string) (value.Value, bool) {
	settings := s.store.Settings
	switch name {
	case "hostvars":
		return s.store.hostvars, s.play != nil
	case "groups":
		return s.store.groups(), true
	case "omit":
		return value.Omit, true
	case "playbook_dir":
		return s.playbookDir(), true
	case "ansible_playbook_python":
		return s.store.PlaybookPython(), true
	case "ansible_config_file":
		return orNone(settings.ConfigFile), true
	case "ansible_version":
		v := settings.Dialect.Version
		return value.DictOf("string", v.String(), "full", v.String(), "major", v.Major, "minor", v.Minor, "revision", v.Revision), true
	case "ansible_check_mode":
		return settings.Check, true
	case "ansible_diff_mode":
		return settings.Diff, true
	case "ansible_forks":
		return settings.Forks, true
	case "ansible_verbosity":
		return settings.Verbosity, true
	case "ansible_inventory_sources":
		return value.ListOf(s.store.Inventory.Sources()), true
	case "ansible_limit":
		return settings.Limit, settings.Limit != ""
	case "ansible_skip_tags":
		return value.ListOf(settings.SkipTags), true
	case "ansible_run_tags":
		if len(settings.Tags) == 0 {
			return value.NewList("all"), true
		}
		return value.ListOf(settings.Tags), true
	}
	if s.play == nil {
		return nil, false
	}
	if v, ok := s.playMagic(name); ok || s.step.Role == nil {
		return v, ok
	}
	return roleMagic(s.step.Role, name)
}

func (s *Scope) playMagic(name string) (value.Value, bool) {
	hosts := s.play.hosts.Load()
	switch name {
	case "ansible_search_path":
		return value.ListOf(s.SearchPath()), true
	case "ansible_play_name":
		if s.step.Play.Name == nil {
			return strings.Join(value.Strings(value.NewList(s.step.Play.Hosts...)), ","), true
		}
		return s.step.Play.Name, true
	case "role_names", "ansible_play_role_names":
		return roleNames(s.public.roles), true
	case "ansible_dependent_role_names", "ansible_role_names":
		var roles []*playbook.Role
		for _, role := range s.public.roles {
			roles = append(roles, role.AllDependencies()...)
			if name == "ansible_role_names" {
				roles = append(roles, role)
			}
		}
		names := value.Strings(roleNames(roles))
		slices.Sort(names)
		return value.ListOf(slices.Compact(names)), true
	case "ansible_play_hosts_all":
		if hosts != nil {
			return hosts.All(), true
		}
	case "ansible_play_hosts":
		if hosts != nil {
			return hosts.Active(), true
		}
	case "ansible_play_batch", "play_hosts":
		if hosts != nil {
			return hosts.Batch(), true
		}
	}
	return nil, false
}

func roleMagic(role *playbook.Role, name string) (value.Value, bool) {
	switch name {
	case "role_name":
		return role.Name, true
	case "role_path":
		return role.Path, true
	case "role_uuid":
		return role.ID, true
	case "ansible_role_name":
		return role.QualifiedName(), true
	case "ansible_collection_name":
		return orNone(role.Collection), true
	case "ansible_parent_role_names", "ansible_parent_role_paths":
		parents := value.NewList()
		for ; role.Parent != nil; role = role.Parent {
			if !role.Included {
				continue
			}
			if name == "ansible_parent_role_names" {
				parents.Items = append(parents.Items, role.Parent.QualifiedName())
			} else {
				parents.Items = append(parents.Items, role.Parent.Path)
			}
		}
		return parents, len(parents.Items) > 0
	}
	return nil, false
}

// fallback returns the variables that a user's own of the same name would hide.
func (s *Scope) fallback(name string) (value.Value, bool) {
	if name == "environment" && s.play != nil {
		all := value.NewList()
		for _, setting := range s.step.Settings(playbook.Environment) {
			all.Items = append(all.Items, value.Listed(setting.Value)...)
		}
		return all, true
	}
	if s.host == nil {
		return nil, false
	}
	switch name {
	case "inventory_hostname":
		return s.store.Inventory.NameValue(s.host.Name), true
	case "inventory_hostname_short":
		return s.shortHostName(), true
	case "group_names":
		return s.store.Inventory.NameList(s.store.Inventory.GroupNames(s.host)), true
	case "ansible_facts":
		if s.state.namespaced == nil {
			return &value.Dict{}, true
		}
		return s.state.namespaced(), true
	case "ansible_local":
		return s.state.facts.Get(name)
	}
	if s.implied != nil {
		return s.implied(name)
	}
	return nil, false
}

func (s *Scope) shortHostName() value.Value {
	full := s.store.Inventory.NameValue(s.host.Name)
	if _, err := netip.ParseAddr(s.host.Name); err == nil {
		return full
	}
	short, _, _ := strings.Cut(s.host.Name, ".")
	if value.IsUnsafe(full) {
		return value.Unsafe(short)
	}
	return short
}

func (s *Scope) playbookDir() string {
	if s.play != nil {
		return s.step.Play.Dir
	}
	return s.store.playbookDirs[len(s.store.playbookDirs)-1]
}

// SearchPath lists the folders in which a task's files are looked for.
func (s *Scope) SearchPath() []string {
	dirs := s.TaskDirs()
	if !slices.Contains(dirs, s.playbookDir()) {
		dirs = append(dirs, s.playbookDir())
	}
	return dirs
}

// TaskDirs lists the folders of the task's roles, innermost first, and of its file.
func (s *Scope) TaskDirs() []string {
	var dirs []string
	add := func(dir string) {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	for role := s.step.Role; role != nil; role = role.Parent {
		add(role.Path)
	}
	if s.TaskFile != "" {
		add(filepath.Dir(s.TaskFile))
	}
	return dirs
}

func roleNames(roles []*playbook.Role) *value.List {
	names := value.NewList()
	for _, role := range roles {
		names.Items = append(names.Items, role.QualifiedName())
	}
	return names
}

func orNone(text string) value.Value {
	if text == "" {
		return nil
	}
	return text
}
