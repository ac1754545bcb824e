// Package modules is the table of modules that run on hosts. Each family has a folder, and each module a file.
package modules

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/osinfo"
)

// linked gives the modules of each part that this program holds. Build tags leave the others' files out.
var linked = map[module.Parts]func() []*module.Module{}

// The core leaves these out too, and Needs sends it no request for them.
var (
	runPlanned func(context.Context, *module.Module, *module.Request) *value.Dict
	python     *pythonRunner
)

// pythonRunner serves the requests that name its module, which carry a module of Ansible's.
type pythonRunner struct {
	module          string
	run             func(context.Context, *module.Request) *value.Dict
	uninterruptible func(*module.Request) bool
}

func (r *pythonRunner) serves(request *module.Request) bool {
	return r != nil && request.Module == r.module
}

// Parts are those that this program holds.
func Parts() (held module.Parts) {
	for part := range linked {
		held |= part
	}
	return held
}

var partOf = sync.OnceValue(func() map[*module.Module]module.Parts {
	index := map[*module.Module]module.Parts{}
	for part, list := range linked {
		for _, m := range list() {
			index[m] = part
		}
	}
	return index
})

var all = sync.OnceValue(func() []*module.Module {
	return slices.SortedFunc(maps.Keys(partOf()), func(a, b *module.Module) int { return strings.Compare(a.Name, b.Name) })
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

// Needs gives the parts that an agent must hold to serve a request.
func Needs(request *module.Request) module.Parts {
	m := Find(request.Module)
	if m == nil {
		return module.PartExtras // a Python module
	}
	needed := partOf()[m]
	if m.NeedsExtras(request.Args) {
		needed |= module.PartExtras
	}
	if request.Plan != "" && needed == module.PartCore {
		needed |= module.PartExtras
	}
	return needed
}

// Uninterruptible reports whether a request must run to its end once it has begun.
func Uninterruptible(request *module.Request) bool {
	if request.DryRun() {
		return false
	}
	if python.serves(request) {
		return python.uninterruptible(request)
	}
	m := Find(request.Module)
	return m != nil && m.Uninterruptible
}

// Run serves a request on this machine. A module that fails gives a result with `failed`.
func Run(ctx context.Context, request *module.Request) *value.Dict {
	if ctx.Err() == nil && Uninterruptible(request) {
		ctx = context.WithoutCancel(ctx)
	}
	if python.serves(request) {
		return python.run(ctx, request)
	}
	m := Find(request.Module)
	if m == nil {
		return value.DictOf("failed", true, "msg", "goplay has no module named "+request.Module)
	}
	if !m.KeepsLocale {
		request = withWorkingLocale(ctx, request)
	}
	if request.Plan != "" {
		return runPlanned(ctx, m, request)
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

func withWorkingLocale(ctx context.Context, request *module.Request) *module.Request {
	machine := host.Local(host.Options{Env: request.Env, Check: true})
	defer machine.Close()
	repaired := *request
	repaired.Env = slices.Concat(request.Env, osinfo.LocaleRepairs(ctx, machine, request.AnsibleVersion))
	return &repaired
}
