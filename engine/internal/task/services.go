package task

import (
	"cmp"
	"context"
	"slices"

	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/format/searchpath"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/action"
	"goplay/templating"
)

// services is what an item lends to its action. It implements action.Task.
type services struct{ *invoker }

func (s services) Templates() action.Templates { return s.e.Templar }
func (s services) SearchPath() []string        { return s.e.scope.SearchPath() }
func (s services) Emit(ev event.Event)         { s.e.Emit(ev) }

func (s services) Title() string              { return s.e.Event.Name }
func (s services) IsUndefined(err error) bool { return templating.IsUndefined(err) }

func (s services) RawVariable(name string) (value.Value, bool) { return s.e.scope.Lookup(name) }

func (s services) Condition(v value.Value) (bool, error) {
	holds, err := s.e.Templar.Condition(v)
	if err != nil {
		return false, s.e.wording().conditionFailed(v, err)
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
	return s.e.Target.Variable(name)
}

func (s services) FindFile(subfolder, name string) (string, error) {
	dirs := append(s.e.scope.TaskDirs(), s.e.Step.Play.Dir)
	path, err := searchpath.Find(dirs, subfolder, name, s.Settled)
	if err != nil {
		pos := value.PosOf(s.e.Task.Args.Value("src"))
		if !pos.Known() {
			pos = s.e.Task.Pos
		}
		return "", diag.Errorf(pos, "%w", err).WithHint(diag.SuggestFile(pypath.Join(dirs[0], subfolder, name)))
	}
	return path, s.noteRead(path, false)
}

func (s services) Settled(path string) error { return s.e.Files.Settled(path) }

func (s services) ReadFile(path string) (content []byte, wasVault bool, err error) {
	content, wasVault, err = s.e.Files.Read(path)
	return content, wasVault, cmp.Or(err, s.noteRead(path, wasVault))
}

func (s services) LoadData(path string) (data value.Value, wasVault bool, err error) {
	data, wasVault, err = s.e.Files.Load(path)
	return data, wasVault, cmp.Or(err, s.noteRead(path, wasVault))
}

// noteRead lets the job's monitor know of a file, as it would if a template had read it.
func (s services) noteRead(path string, wasVault bool) error {
	if wasVault {
		return s.e.Templar.Reaches(templating.ReachVault, path)
	}
	return s.e.Templar.Reaches(templating.ReachSource, path)
}

func (s services) Prompt(ctx context.Context, prompt string, echo bool) (string, error) {
	return s.e.Prompt(ctx, prompt, echo)
}
