package task

import (
	"context"
	"fmt"
	"slices"

	"goplay/engine/internal/catalog"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/format/searchpath"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/templating"
)

// services is what an execution lends to its action.
type services struct{ e *execution }

func (s services) Templates() action.Templates { return s.e.Templar }
func (s services) SearchPath() []string        { return s.e.scope.SearchPath() }
func (s services) Emit(ev event.Event)         { s.e.Emit(ev) }

func (s services) Title() string              { return s.e.Event.Name }
func (s services) IsUndefined(err error) bool { return templating.IsUndefined(err) }

func (s services) RawVariable(name string) (value.Value, bool) { return s.e.scope.Lookup(name) }

func (s services) Condition(v value.Value) (bool, error) {
	holds, err := s.e.Templar.Condition(v)
	if err != nil {
		return false, s.e.conditionFailed(v, err)
	}
	return holds, nil
}

func (s services) WroteKey(key string) bool {
	if !value.LooksLikeTemplate(key) {
		return false
	}
	args := s.e.Task.Args
	return args.Has(key) || slices.ContainsFunc(args.Names(), func(name string) bool { return args.Dict(name).Has(key) })
}

func (s services) TargetVariable(name string) (value.Value, bool, error) {
	return s.e.targetVariable(name)
}

func (s services) FindFile(subfolder, name string) (string, error) {
	dirs := append(s.e.scope.TaskDirs(), s.e.Step.Play.Dir)
	path, err := searchpath.Find(dirs, subfolder, name, s.e.Files.Settled)
	if err != nil {
		pos := value.PosOf(s.e.Task.Args.Value("src"))
		if !pos.Known() {
			pos = s.e.Task.Pos
		}
		return "", diag.Errorf(pos, "%w", err).WithHint(diag.SuggestFile(pypath.Join(dirs[0], subfolder, name)))
	}
	return path, nil
}

func (s services) Settled(path string) error { return s.e.Files.Settled(path) }

func (s services) ReadFile(path string) (content []byte, wasVault bool, err error) {
	if content, wasVault, err = s.e.Files.Read(path); wasVault {
		s.e.noteSecret()
	}
	return content, wasVault, err
}

func (s services) LoadData(path string) (data value.Value, wasVault bool, err error) {
	if data, wasVault, err = s.e.Files.Load(path); wasVault {
		s.e.noteSecret()
	}
	return data, wasVault, err
}

func (s services) NewRequest(name string, args *value.Dict) (*module.Request, error) {
	return s.e.newRequest(name, args)
}

// These actions choose a module, which then gets its own module_defaults.
var choosers = []string{"package", "service", "gather_facts", "dnf"}

func (s services) RunModule(ctx context.Context, name string, args *value.Dict, payload *module.Payload) (*value.Dict, error) {
	entry, err := s.e.Catalog.Resolve(name, nil)
	if err != nil {
		return nil, err
	}
	if entry == nil {
		return nil, fmt.Errorf("%w for %s.", action.ErrNoModule, name) //nolint:staticcheck // Ansible's wording
	}
	if slices.Contains(choosers, catalog.BuiltinName(s.e.entry.Name)) {
		defaults, err := s.e.defaultsOf(entry)
		if err != nil {
			return nil, err
		}
		args = defaults.Update(args)
	}
	return s.e.runModule(ctx, entry, name, args, payload)
}

func (s services) Connection() (action.Connection, error) {
	c, err := s.e.connect()
	if err != nil {
		return nil, &action.AbortError{Cause: err}
	}
	return c, nil
}

func (s services) Prompt(ctx context.Context, prompt string, echo bool) (string, error) {
	return s.e.Prompt(ctx, prompt, echo)
}
