package catalog

import (
	"slices"
	"strings"

	"goplay/internal/value"
)

// oldGroups are the short group names of module_defaults, and the collections' groups that they stand for.
func oldGroups(name string) []string {
	switch BuiltinName(name) {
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
	case "os":
		return []string{"openstack.cloud.os"}
	case "ovirt":
		return []string{"ovirt.ovirt.ovirt"}
	case "vmware":
		return []string{"community.vmware.vmware"}
	}
	return nil
}

// HasGroup reports whether `group/NAME` in module_defaults names something.
func (c *Catalog) HasGroup(name string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	owner, rest, ok := splitName(name)
	if !ok || oldGroups(name) != nil {
		return oldGroups(name) != nil
	}
	if installed := c.collection(owner); installed != nil {
		groups := installed.runtime().Dict("action_groups")
		return groups.Has(rest) || groups.Has(name)
	}
	return wellKnown(owner)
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
	if group == "kubernetes.core.k8s" && strings.HasPrefix(entry.Name, group) {
		return true
	}
	extends := oldGroups(group)
	if owner, rest, ok := splitName(group); ok && c.collection(owner) != nil {
		qualify := func(name string) string {
			if _, _, ok := splitName(name); ok {
				return name
			}
			return owner + "." + name
		}
		groups := c.collection(owner).runtime().Dict("action_groups")
		for _, member := range slices.Concat(value.Listed(groups.Value(rest)), value.Listed(groups.Value(group))) {
			if metadata, ok := member.(*value.Dict); ok {
				for _, name := range value.Strings(metadata.Dict("metadata").Value("extend_group")) {
					extends = append(extends, qualify(name))
				}
			} else if found, _ := c.resolve(qualify(value.Str(member)), nil); found != nil && found.Name == entry.Name {
				return true
			}
		}
	}
	return slices.ContainsFunc(extends, func(other string) bool { return c.inGroup(entry, other, append(seen, group)) })
}
