package catalog

import (
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/names"
	"goplay/internal/base/value"
)

// oldGroups are the short group names of module_defaults, and the collections' groups that they stand for.
func oldGroups(name string) []string {
	switch names.Plugin(name).Within() {
	case "aws":
		return []string{"amazon.aws.aws", "community.aws.aws"}
	case "acme":
		return []string{"community.crypto.acme"}
	case "azure":
		return []string{"azure.azcollection.azure"}
	case "cpm":
		return []string{"wti.remote.cpm"}
	case "docker":
		return []string{"community.docker.docker"}
	case "gcp":
		return []string{"google.cloud.gcp"}
	case "k8s":
		return []string{"kubernetes.core.k8s", "community.okd.k8s"}
	case "community.kubernetes.k8s":
		return []string{"kubernetes.core.k8s"}
	case "community.kubernetes.helm":
		return []string{"kubernetes.core.helm"}
	case "os":
		return []string{"openstack.cloud.os"}
	case "ovirt":
		return []string{"ovirt.ovirt.ovirt"}
	case "vmware":
		return []string{"community.vmware.vmware"}
	}
	return nil
}

// members returns a group's entries and its collection. A short name is one of the installed Ansible's own.
func (c *Catalog) members(group string) (members []value.Value, owner string, found bool) {
	owner, rest, ok := splitName(group)
	if !ok {
		owner, rest = names.Builtin, group
	}
	var groups *value.Dict
	if owner == names.Builtin {
		groups = c.builtinRuntime().Dict("action_groups")
	} else if installed := c.collection(owner); installed != nil {
		groups = installed.runtime().Dict("action_groups")
	} else {
		return nil, owner, wellKnown(owner)
	}
	whole := owner + "." + rest
	return slices.Concat(value.Listed(groups.Value(rest)), value.Listed(groups.Value(whole))), owner, groups.Has(rest) || groups.Has(whole)
}

// CheckGroup reports whether `group/NAME` in module_defaults names something, and what is wrong with its metadata.
func (c *Catalog) CheckGroup(name string) (found bool, warning string) {
	if oldGroups(name) != nil {
		return true, ""
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	members, _, found := c.members(name)
	if !c.settings.ValidateActionGroups {
		return found, ""
	}
	if problems := metadataProblems(members); problems != nil {
		warning = fmt.Sprintf("Invalid metadata was found for action_group %s while loading module_defaults. %s", name, strings.Join(problems, " "))
	}
	return found, warning
}

func metadataProblems(members []value.Value) (problems []string) {
	seen := false
	for _, member := range members {
		entry, ok := member.(*value.Dict)
		if !ok {
			continue
		}
		metadata := entry.Dict("metadata")
		others := slices.DeleteFunc(metadata.Names(), func(key string) bool { return key == "extend_group" })
		switch extends := metadata.Value("extend_group"); {
		case entry.Len() != 1 || !entry.Has("metadata"):
			problems = append(problems, "The only expected key is metadata, but got keys: "+strings.Join(slices.Sorted(slices.Values(entry.Names())), ", "))
		case seen:
			problems = append(problems, "The group contains multiple metadata entries.")
		case metadata == nil:
			problems = append(problems, "The metadata is not a dictionary. Got "+value.Str(entry.Value("metadata")))
		case len(others) > 0:
			problems = append(problems, "The metadata contains unexpected keys: "+strings.Join(others, ", "))
		case !slices.Contains([]string{"NoneType", "list", "str"}, value.TypeName(extends)):
			problems = append(problems, "The metadata contains unexpected key types: extend_group is "+value.Str(extends)+" (expected type list)")
		}
		seen = true
	}
	return problems
}

// InGroup reports whether a module belongs to a group of module_defaults.
func (c *Catalog) InGroup(entry *Entry, group string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.inGroup(entry, group, nil)
}

func (c *Catalog) inGroup(entry *Entry, group string, seen []string) bool {
	if slices.Contains(seen, group) {
		return false
	}
	if group != "" && group == entry.Spec().DefaultsGroup {
		return true
	}
	extends := oldGroups(group)
	if _, _, qualified := splitName(group); extends == nil || qualified {
		members, owner, _ := c.members(group)
		qualify := func(name string) string {
			if _, _, ok := splitName(name); ok {
				return name
			}
			return owner + "." + name
		}
		for _, member := range members {
			if metadata, ok := member.(*value.Dict); ok {
				for _, name := range value.Strings(metadata.Dict("metadata").Value("extend_group")) {
					extends = append(extends, qualify(name))
				}
			} else if found, _ := c.resolve(qualify(value.Str(member)), nil); Covers(found, entry) {
				return true
			}
		}
	}
	return slices.ContainsFunc(extends, func(other string) bool { return c.inGroup(entry, other, append(seen, group)) })
}
