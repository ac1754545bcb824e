package connection

import (
	"fmt"
	"slices"

	"goplay/internal/base/names"
)

// Source supplies connections and become methods by name. Each method gives nil for a name that it doesn't have.
type Source interface {
	Connection(name names.Plugin) Provider
	BecomeMethod(name names.Plugin) BecomeMethod
}

// ProjectPlugins is a Source that supplies nothing, and hides those of goplay's own that a project has replaced.
type ProjectPlugins func(kind, name string) bool

// Connection implements Source.
func (ProjectPlugins) Connection(names.Plugin) Provider { return nil }

// BecomeMethod implements Source.
func (ProjectPlugins) BecomeMethod(names.Plugin) BecomeMethod { return nil }

func (p Providers) overridden(kind, name string) bool {
	return slices.ContainsFunc(p, func(source Source) bool {
		has, ok := source.(ProjectPlugins)
		return ok && has(kind, name)
	})
}

// Providers finds connections and become methods: in its sources in turn, and then among goplay's own.
type Providers []Source

// Connection finds a connection plugin. The error says why there is none.
func (p Providers) Connection(name string) (Provider, error) {
	plugin := names.Plugin(name)
	for _, source := range p {
		if provider := source.Connection(plugin); provider != nil {
			return provider, nil
		}
	}
	if provider := find(nativeConnections, plugin); provider != nil && !p.overridden("connection", name) {
		return provider, nil
	}
	reason := fmt.Sprintf("the connection plugin '%s' was not found among goplay's own, which are ssh, local, docker, podman, kubectl and chroot", name)
	return nil, &ForeignError{Kind: "connection", Name: name, Reason: reason}
}

// BecomeMethod finds a become plugin. The error says why there is none.
func (p Providers) BecomeMethod(name string) (BecomeMethod, error) {
	plugin := names.Plugin(name)
	for _, source := range p {
		if method := source.BecomeMethod(plugin); method != nil {
			return method, nil
		}
	}
	if method := find(nativeBecomeMethods, plugin); method != nil && !p.overridden("become", name) {
		return method, nil
	}
	reason := fmt.Sprintf("Invalid become method specified, could not find matching plugin: '%s'. goplay has sudo, su and doas", name)
	return nil, &ForeignError{Kind: "become", Name: name, Reason: reason}
}

// row is a plugin of goplay's own. homes are the collections that have provided it, besides Ansible's own.
type row[T any] struct {
	name   string
	homes  []string
	plugin T
}

const communityGeneral = "community.general"

var nativeConnections = []row[Provider]{
	{name: kindSSH, plugin: resolveSSH},
	{name: "smart", plugin: resolveSSH},
	{name: "paramiko", plugin: resolveParamiko},
	{name: "paramiko_ssh", plugin: resolveParamiko},
	{name: kindLocal, plugin: resolveLocal},
	{name: "docker", homes: []string{"community.docker", communityGeneral}, plugin: resolveDocker},
	{name: "podman", homes: []string{"containers.podman"}, plugin: resolvePodman},
	{name: "kubectl", homes: []string{"kubernetes.core", "community.kubernetes", communityGeneral}, plugin: resolveKubectl},
	{name: "chroot", homes: []string{communityGeneral}, plugin: resolveChroot},
}

var nativeBecomeMethods = []row[BecomeMethod]{
	{name: "sudo", plugin: sudo{}},
	{name: "su", plugin: su{}},
	{name: "doas", homes: []string{communityGeneral}, plugin: doas{}},
}

func find[T any](table []row[T], name names.Plugin) (none T) {
	for _, r := range table {
		if name.Within(r.homes...) == r.name {
			return r.plugin
		}
	}
	return none
}
