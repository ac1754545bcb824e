// Package pluginview shows a run to Python plugins, in the shape that Ansible's own objects have, and applies what a
// callback plugin changes in it.
package pluginview

import (
	"errors"
	"fmt"
	"sync/atomic"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/format/datafile"
	"goplay/internal/sdk/action"
	"goplay/inventory"
)

// Run implements bridge.Run. It follows the run as a subscriber.
type Run struct {
	*inventory.Inventory
	store *vars.Store
	files *datafile.Loader
	// current is the running play, or before that the playbook's first.
	current atomic.Pointer[playPart]
}

// New makes the view of a run.
func New(store *vars.Store, files *datafile.Loader) *Run {
	return &Run{Inventory: store.Inventory, store: store, files: files}
}

// Handle implements event.Subscriber.
func (r *Run) Handle(ev event.Event) {
	switch e := ev.(type) {
	case *event.PlaybookStart:
		if plays := e.Source.(*playbook.Playbook).Plays; len(plays) > 0 {
			r.store.EnterPlaybookDir(plays[0].Dir)
			r.current.Store(&playPart{Play: plays[0]})
		}
	case *event.PlayStart:
		running := e.Source.(*vars.Play)
		r.current.Store(&playPart{Play: running.Definition(), running: running, pattern: e.Pattern})
	}
}

// Part implements bridge.Run.
func (r *Run) Part(source any) action.Part {
	switch source := source.(type) {
	case *playbook.Playbook:
		return playbookPart{source}
	case *playbook.Task:
		return taskPart{source, r.current.Load()}
	}
	return r.current.Load()
}

// Variables implements bridge.Run.
func (r *Run) Variables(play, step action.Part, hostName string) (action.Variables, error) {
	var host *inventory.Host
	if hostName != "" {
		if host = r.Host(hostName); host == nil {
			host = &inventory.Host{Name: hostName}
		}
	}
	scope, err := r.scope(play, step, host)
	if err != nil {
		return nil, err
	}
	return task.PluginVariables{Templar: r.store.Templates.Bind(scope)}, nil
}

func (r *Run) scope(play, step action.Part, host *inventory.Host) (*vars.Scope, error) {
	if t, ok := step.(taskPart); ok {
		scope, err := r.variablesOf(t.play).Scope(&t.Context, host)
		scope.TaskFile = t.Pos.File
		return scope, err
	}
	if p, ok := play.(*playPart); ok {
		return r.variablesOf(p).Scope(&p.Context, host)
	}
	if r.current.Load() == nil {
		return nil, errors.New("the playbook has no play")
	}
	scope, err := r.store.HostScope(host)
	return scope.With(value.DictOf("hostvars", r.store.HostVars())), err
}

func (r *Run) variablesOf(p *playPart) *vars.Play {
	if p.running != nil {
		return p.running
	}
	return r.store.NewPlay(p.Play, nil, r.files)
}

func changed(variables, set *value.Dict, unset []string) *value.Dict {
	variables = variables.Copy().Update(set)
	for _, name := range unset {
		variables.Delete(name)
	}
	return variables
}

// ChangePlayVars implements bridge.Run.
func (r *Run) ChangePlayVars(play action.Part, set *value.Dict, unset []string) {
	running := play.(*playPart).running
	running.SetVars(changed(running.Vars(), set, unset))
}

// ExtraVars implements bridge.Run.
func (r *Run) ExtraVars() *value.Dict { return r.store.ExtraVars() }

// ChangeExtraVars implements bridge.Run.
func (r *Run) ChangeExtraVars(set *value.Dict, unset []string) {
	r.store.SetExtraVars(changed(r.store.ExtraVars(), set, unset))
}

// Stored implements bridge.Run.
func (r *Run) Stored(kind, host string) (*value.Dict, error) {
	if kind == "facts" {
		return r.store.Facts(host).Copy(), nil
	}
	scope, err := r.store.HostScope(&inventory.Host{Name: host})
	if kind == "set" {
		return merged(scope.Layers(vars.SetFacts)), err
	}
	return merged(scope.Layers(vars.IncludedVars)), err
}

// Store implements bridge.Run.
func (r *Run) Store(kind, host string, variables *value.Dict) error {
	switch {
	case variables == nil:
		return fmt.Errorf("the variables to set for %s must be a mapping", host)
	case kind == "facts":
		return r.store.AddFacts(host, value.MarkUnsafe(variables).(*value.Dict))
	case kind == "set":
		r.store.Set(host, variables)
	default:
		r.store.Include(host, variables)
	}
	return nil
}

// ClearFacts implements bridge.Run.
func (r *Run) ClearFacts(host string) error { return r.store.ClearFacts(host) }

func merged(layers []*value.Dict) *value.Dict {
	all := &value.Dict{}
	for _, layer := range layers {
		all.Update(layer)
	}
	return all
}
