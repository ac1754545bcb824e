// Package modules is the table of modules that run on hosts. Each family has a folder, and each module a file.
package modules

import (
	"context"
	"slices"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/bridge/onhost"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/internal/sdk/overlay"
	"goplay/modules/commands"
	"goplay/modules/facts"
	"goplay/modules/files"
	"goplay/modules/firewall"
	"goplay/modules/jobs"
	"goplay/modules/net"
	"goplay/modules/packages"
	"goplay/modules/services"
	"goplay/modules/system"
)

var all = sync.OnceValue(func() []*module.Module {
	return slices.Concat(
		commands.Modules(),
		jobs.Modules(),
		facts.Modules(),
		files.Modules(),
		firewall.Modules(),
		net.Modules(),
		packages.Modules(),
		services.Modules(),
		system.Modules(),
	)
})

var byName = sync.OnceValue(func() map[string]*module.Module {
	index := map[string]*module.Module{}
	for _, m := range all() {
		for _, name := range m.Names() {
			index[name] = m
		}
	}
	return index
})

// All lists every host module.
func All() []*module.Module { return all() }

// Find returns the module with a short or a qualified name, or nil.
func Find(name string) *module.Module { return byName()[name] }

// Uninterruptible reports whether a request must run to its end once it has begun.
func Uninterruptible(request *module.Request) bool {
	if request.DryRun() {
		return false
	}
	if request.Module == onhost.Module {
		return onhost.Uninterruptible(request)
	}
	m := Find(request.Module)
	return m != nil && m.Uninterruptible
}

// Run serves a request on this machine. A module that fails gives a result with `failed`.
func Run(ctx context.Context, request *module.Request) *value.Dict {
	if ctx.Err() == nil && Uninterruptible(request) {
		ctx = context.WithoutCancel(ctx)
	}
	if request.Module == onhost.Module {
		return onhost.Run(ctx, request)
	}
	m := Find(request.Module)
	if m == nil {
		return value.DictOf("failed", true, "msg", "goplay has no module named "+request.Module)
	}
	if request.Plan != "" {
		return overlay.Execute(ctx, m, request)
	}
	machine := host.Local(host.Options{
		Env: request.Env, Check: request.Check, Observer: request.Observer, ProgramEnded: request.ProgramEnded(),
	})
	defer machine.Close()
	result := module.Execute(ctx, m, request, machine)
	if machine.StartedDaemon() {
		result.Set(module.StartedDaemonKey, true)
	}
	return result
}
