package vars

import (
	"errors"
	"io/fs"
	"path/filepath"
	"sync"
	"sync/atomic"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/datafile"
	"goplay/internal/format/searchpath"
	"goplay/inventory"
	"goplay/templating"
)

// Play holds the variables that belong to one play.
type Play struct {
	store  *Store
	loader *datafile.Loader
	play   *playbook.Play
	vars   atomic.Pointer[[]*value.Dict]
	public atomic.Pointer[roleLayers]
	hosts  atomic.Pointer[PlayHosts]
	roles  sync.Map // *playbook.Role → *roleLayers
	files  sync.Map // a name in vars_files → *value.Dict, nil for a missing file
}

// PlayHosts gives the names of a play's hosts: all of them, those that have not failed, and those of the batch.
type PlayHosts struct{ All, Active, Batch func() *value.List }

// NewPlay makes a play's variables. Answers holds those of vars_prompt.
func (s *Store) NewPlay(play *playbook.Play, answers *value.Dict, loader *datafile.Loader) *Play {
	p := &Play{store: s, loader: loader, play: play}
	p.vars.Store(new(stack(nil, play.Vars, answers)))
	p.public.Store(&noRoles)
	p.Publish(play.Roles)
	return p
}

// Definition returns the play as it was loaded.
func (p *Play) Definition() *playbook.Play { return p.play }

// Vars returns the play's own variables, with the answers to its prompts.
func (p *Play) Vars() *value.Dict {
	all := &value.Dict{}
	for _, layer := range *p.vars.Load() {
		all.Update(layer)
	}
	return all
}

// SetVars replaces them, as a callback plugin may.
func (p *Play) SetVars(variables *value.Dict) { p.vars.Store(&[]*value.Dict{variables}) }

// Publish shows the variables of roles to the rest of the play.
func (p *Play) Publish(roles []*playbook.Role) {
	if len(roles) > 0 {
		p.public.Store(p.public.Load().publishing(roles, p.store.Settings.Dialect.RoleEntryVarsArePublic))
	}
}

// SetHosts updates ansible_play_hosts and its kin.
func (p *Play) SetHosts(hosts *PlayHosts) { p.hosts.Store(hosts) }

// Scope returns the variables of a step on a host. With a nil host, it holds what is known before any host is.
func (p *Play) Scope(step *playbook.Context, host *inventory.Host) (*Scope, error) {
	scope, err := p.store.HostScope(host)
	scope.play, scope.step, scope.public = p, step, p.public.Load()
	if step.Role != nil {
		layers, known := p.roles.Load(step.Role)
		if !known {
			layers, _ = p.roles.LoadOrStore(step.Role, ownLayers(step.Role))
		}
		scope.roles = layers.(*roleLayers)
	}
	for _, entry := range p.play.VarsFiles {
		if err == nil {
			err = p.addVarsFile(scope, entry)
		}
	}
	return scope, err
}

// ForgetFiles makes the next scope read vars_files again, since a task may have rewritten one.
func (p *Play) ForgetFiles() { p.files.Clear() }

// addVarsFile adds the first file that exists among an entry's names, which may differ between hosts.
func (p *Play) addVarsFile(scope *Scope, entry value.Value) error {
	for _, choice := range value.Listed(entry) {
		name, err := p.store.Templates.Bind(scope).Resolve(choice)
		if templating.IsUndefined(err) {
			return nil // it may be known once facts are gathered
		}
		if err != nil {
			return err
		}
		text, ok := value.AsString(name)
		if !ok {
			return diag.Errorf(value.PosOf(choice), "Invalid vars_files entry found: %s\n"+
				"vars_files entries should be either a string type or a list of string types after template expansion", value.Repr(name))
		}
		variables, err := p.varsFile(text)
		if err != nil || variables != nil {
			scope.files = append(scope.files, variables)
			return err
		}
	}
	if scope.host == nil || !p.store.Settings.Dialect.MissingVarsFileFails {
		return nil
	}
	return diag.Errorf(value.PosOf(entry), "vars file %s was not found", value.Str(entry)).WithKind(diag.MissingInput).WithExit(diag.ExitError)
}

func (p *Play) varsFile(name string) (*value.Dict, error) {
	if known, ok := p.files.Load(name); ok {
		return known.(*value.Dict), nil
	}
	var variables *value.Dict
	path, err := searchpath.Find([]string{p.play.Dir}, "vars", name, p.loader.Settled)
	if err == nil {
		var data value.Value
		if data, _, err = p.loader.Load(filepath.Clean(path)); err == nil {
			variables, err = mergedDicts(data, path)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	p.files.Store(name, variables)
	return variables, nil
}

// mergedDicts reads a file of variables, which may also be a list of mappings.
func mergedDicts(data value.Value, path string) (*value.Dict, error) {
	if variables, ok := data.(*value.Dict); ok {
		return variables, nil
	}
	merged := &value.Dict{}
	for _, item := range value.Listed(data) {
		part, ok := item.(*value.Dict)
		if !ok {
			return nil, diag.Errorf(diag.Pos{File: path}, "failed to combine variables, expected dicts but %s holds a '%s'", path, value.TypeName(item))
		}
		merged.Update(part)
	}
	return merged, nil
}
