package playbook

import (
	"errors"
	"io/fs"

	"goplay/engine/internal/catalog"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/format/datafile"
	"goplay/internal/format/settings"
	"goplay/internal/sdk/action"
)

// Limits that turn a cycle, or imports that multiply, into an error.
const (
	maxImportDepth  = 100
	maxIncludeDepth = 1000
	maxTasksAtOnce  = 500_000
)

// Loader reads playbooks, and later the files and roles that they include. It is used by one goroutine at a time.
type Loader struct {
	Files    *datafile.Loader
	Catalog  *catalog.Catalog
	Settings *settings.Settings
	// Templates evaluates the names of imports, with the variables that are known before any host is.
	Templates func(*Context) action.Templates
	Warn      func(*event.Warning)

	// loaded collects what imported roles add to the play.
	loaded      *Loaded
	tasks       int
	importDepth int
}

// Loaded is what an include brings into a running play.
type Loaded struct {
	Steps    []Step
	Handlers [][]*Task
	Roles    []*Role
}

func (l *Loader) begin() *Loaded {
	l.loaded, l.tasks = &Loaded{}, 0
	return l.loaded
}

func (l *Loader) warn(pos diag.Pos, text string) { l.Warn(&event.Warning{Text: text, Pos: pos}) }

func (l *Loader) deprecate(pos diag.Pos, text string) {
	l.Warn(&event.Warning{Text: text, Pos: pos, Deprecated: true})
}

// importing guards one level of static imports against a cycle.
func (l *Loader) importing(pos diag.Pos, what string) (done func(), err error) {
	if l.importDepth >= maxImportDepth {
		return nil, diag.Errorf(pos, "A recursion loop was detected: %s is imported more than %d levels deep", what, maxImportDepth)
	}
	l.importDepth++
	return func() { l.importDepth-- }, nil
}

// read loads a file that pos named.
func (l *Loader) read(path string, pos diag.Pos) (value.Value, error) {
	data, _, err := l.Files.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf(pos, "Could not find or access '%s' on the Ansible Controller.", path).
			WithKind(diag.MissingInput).WithHint(diag.SuggestFile(path))
	}
	return data, err
}

// staticText evaluates the name of something imported.
func (l *Loader) staticText(c *Context, v value.Value) (string, error) {
	if value.Inspect(v) == 0 {
		return value.Str(v), nil
	}
	resolved, err := l.Templates(c).Resolve(v)
	if err != nil {
		return "", diag.Syntaxf(value.PosOf(v), "Error when evaluating variable in import path: %s: %w", value.Str(v), err).
			WithKind(diag.NeedsVariables).WithHint("An import can use vars, vars_files and extra vars, but no facts or inventory variables. Use an include for those.")
	}
	return value.Str(resolved), nil
}
