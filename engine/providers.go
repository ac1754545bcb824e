package engine

import (
	"context"

	"goplay/engine/doctor"
	"goplay/engine/internal/catalog"
	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/internal/bridge"
	"goplay/internal/format/settings"
	"goplay/internal/remote/connection"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/modules"
	"goplay/modules/actions"
)

// providers are all that a run takes from outside the engine. This file gives the real ones, and tests give others.
type providers struct {
	natives     catalog.Natives
	connections task.Connections
	factCache   vars.FactCache
	python      python
}

// python is the installed Ansible, and the plugins that only it can run.
type python interface {
	catalog.Installed
	task.PythonPlugins
	functionSource
	// Interpreter gives ansible_playbook_python.
	Interpreter() string
	// Attach shows plugins the run, and Guard gives the context that one of them may end.
	Attach(run bridge.Run)
	Guard(ctx context.Context) context.Context
	ClosePersistent()
	ProjectConnections() []string
	doctor.ProjectPlugins
}

// nativeTables joins the two tables of goplay's own.
type nativeTables struct{}

func (nativeTables) Find(name string) (*action.Action, *module.Module) {
	return actions.Find(name), modules.Find(name)
}

func (nativeTables) Specs() (specs []*module.Spec) {
	for _, m := range modules.All() {
		specs = append(specs, &m.Spec)
	}
	for _, a := range actions.All() {
		specs = append(specs, &a.Spec)
	}
	return specs
}

// pooled gives a pool's connections as the interface that tasks use.
type pooled struct{ pool *connection.Pool }

func (p pooled) For(host string, keywords connection.Keywords, variable connection.Variables) (action.Connection, error) {
	c, err := p.pool.For(host, keywords, variable)
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (p pooled) Expect(outlook connection.Outlook) { p.pool.Expect(outlook) }

// bridged is the Python bridge as a provider.
type bridged struct {
	*bridge.Bridge
	settings *settings.Settings
}

func (bridged) Interpreter() string    { return bridge.Python() }
func (bridged) SitePackages() []string { return bridge.SitePackages() }

func (b bridged) CollectionRoots(playbookDirs []string) []string {
	return bridge.CollectionRoots(b.settings, playbookDirs)
}

func connectionProviders(plugins doctor.ProjectPlugins) connection.Providers {
	return connection.Providers{connection.ProjectPlugins(func(kind, name string) bool { return plugins.ProjectPlugin(kind, name) != "" })}
}
