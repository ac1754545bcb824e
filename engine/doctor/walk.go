package doctor

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/strategy"
	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/format/vault"
	"goplay/internal/remote/connection"
	"goplay/templating"
)

// Playbook inspects a playbook, and whatever it imports or includes by a fixed name.
func (in *Inspector) Playbook(path string) {
	book, err := in.loader.Load(path)
	in.plays(book, err, diag.Pos{File: path})
}

func (in *Inspector) plays(book *playbook.Playbook, err error, pos diag.Pos) {
	if err != nil {
		in.unloadable(err, pos)
		return
	}
	for _, play := range book.Plays {
		in.seen[play.Pos.File] = true
		if play.Pos.Known() && !in.first(play.Pos) {
			continue
		}
		in.pluginDirs = append(in.pluginDirs, play.Dir)
		in.variables(play.Vars)
		in.playSettings(play)
		for _, section := range play.Sections {
			in.steps(section)
		}
		in.handlers(play.Handlers)
	}
}

func (in *Inspector) unloadable(err error, fallback diag.Pos) {
	pos, hint := diag.Locate(err)
	if !pos.Known() {
		pos = fallback
	}
	kind, message := Unsupported, err.Error()
	if cause := diag.KindOf(err); cause == diag.MissingInput || cause == diag.NeedsVariables || errors.Is(err, vault.ErrNoSecrets) {
		kind = Undecided // a run may have more: installed roles, a password, variables
	}
	if role, missing := errors.AsType[*playbook.MissingRoleError](err); missing {
		message = fmt.Sprintf("the role '%s' was not found", role.Name) // one finding, wherever it was looked for
	}
	in.add(kind, message, hint, pos)
}

func (in *Inspector) playSettings(play *playbook.Play) {
	if name, ok := play.Options.Value("strategy").(*value.Literal); ok && value.Inspect(name) == 0 && !strategy.Exists(name.Text) {
		in.add(Unsupported, "strategy "+name.Text, "", name.Pos)
	}
	scope, err := in.scope(&play.Context, nil)
	if err != nil {
		in.unloadable(err, play.Pos)
	}
	for _, file := range scope.Layers(vars.VarsFiles) {
		in.variables(file)
	}
}

func (in *Inspector) handlers(groups [][]*playbook.Task) {
	for _, handler := range slices.Concat(groups...) {
		in.task(handler)
	}
}

func (in *Inspector) steps(steps []playbook.Step) {
	for _, step := range steps {
		switch step := step.(type) {
		case *playbook.Task:
			in.task(step)
		case *playbook.Block:
			if step.Role != nil {
				in.role(step.Role)
			}
			in.steps(slices.Concat(step.Body, step.Rescue, step.Always))
		}
	}
}

func (in *Inspector) role(role *playbook.Role) {
	in.texts(role.Params)
	in.variables(role.Defaults, role.Vars, role.EntryVars)
	if in.first(in.realPath(role.Path)) {
		in.pluginDirs = append(in.pluginDirs, role.Path)
		in.versionHints(role.Path)
		in.walkFiles(filepath.Join(role.Path, "templates"), func(path string) {
			if strings.HasSuffix(path, ".j2") {
				in.templateFile(path)
			}
		})
	}
}

func (in *Inspector) task(t *playbook.Task) {
	if !in.first(t.Pos) {
		return
	}
	in.taskTemplates(t)
	if setting := t.Setting(playbook.Connection); setting != nil {
		in.connection(setting.Value)
	}
	if setting := t.Setting(playbook.BecomeMethod); setting != nil {
		in.becomeMethod(setting.Value)
	}
	switch t.Kind {
	case playbook.Module:
		in.module(t)
	case playbook.IncludeTasks, playbook.IncludeRole:
		in.include(t)
	}
}

func (in *Inspector) include(t *playbook.Task) {
	if value.Inspect(t.Args) != 0 {
		in.add(Undecided, t.Action+" with a name that is a template", "", t.Pos)
		return
	}
	var loaded *playbook.Loaded
	var err error
	if t.Kind == playbook.IncludeRole && in.first(value.Repr(t.Args)) {
		loaded, err = in.loader.IncludeRole(t, t.Args, nil)
	} else if path := t.FindTaskFile(t.Args.Text("_raw_params")); t.Kind == playbook.IncludeTasks && in.first(path) {
		loaded, err = in.loader.IncludeTasks(t, path, nil)
	}
	if err != nil {
		in.unloadable(err, t.Pos)
	} else if loaded != nil {
		in.steps(loaded.Steps)
		in.handlers(loaded.Handlers)
	}
}

var foreignSystems = []string{"ansible.windows.", "community.windows.", "microsoft.", "chocolatey.", "cisco.", "arista.", "junipernetworks.", "vyos."}

func (in *Inspector) module(t *playbook.Task) {
	entry := t.Entry
	if entry == nil {
		if t.ActionTemplate != nil {
			in.add(Undecided, "a module whose name is a template", "", t.Pos)
		} else {
			in.add(Unsupported, "module "+t.Action, "No module has this name.", t.Pos)
		}
		return
	}
	subject := "module " + entry.Name
	switch collection := names.Plugin(entry.Name).Collection(); {
	case slices.ContainsFunc(foreignSystems, func(prefix string) bool { return strings.HasPrefix(entry.Name, prefix) }):
		in.add(Unsupported, subject, "Only Linux hosts are supported.", t.Pos)
	case entry.ActionFile != "":
		in.add(Bridge, subject, "It needs Python and ansible-core on the controller.", t.Pos)
	case entry.ModuleFile != "":
		in.add(Bridge, subject, "If it is written in Python, it needs Python on the hosts, and ansible-core on the controller.", t.Pos)
	case entry.Action == nil && entry.Module == nil:
		in.add(Bridge, subject, "It needs ansible-core, Python on the hosts, and: goplay galaxy collection install "+collection, t.Pos)
	default:
		in.add(Native, subject, "", t.Pos)
		in.parameters(t)
	}
}

func (in *Inspector) parameters(t *playbook.Task) {
	spec := t.Entry.Spec()
	if spec.OpenEnded {
		return
	}
	for name := range t.Args.Named() {
		one, unknown, hint := value.DictOf(name, nil), name, ""
		if t.Entry.Action != nil {
			unknown, hint = t.Entry.Action.Misspelt(one)
		}
		if t.Entry.Module != nil && unknown != "" {
			unknown, hint = t.Entry.Module.Misspelt(one)
		}
		switch subject, pos := "parameter "+name+" of "+t.Entry.Name, t.Args.KeyPos(name); {
		case unknown == "" || name == "_raw_params":
		case spec.RemovedPrefix != "" && strings.HasPrefix(name, spec.RemovedPrefix):
			in.add(Removed, subject, spec.RemovedHint, pos)
		case in.mayOmit(t.Args.Value(name)):
			in.add(Undecided, subject, "There is none, so the task fails unless it is omitted.", pos)
		default:
			in.add(Unsupported, subject, hint, pos)
		}
	}
}

func (in *Inspector) mayOmit(v value.Value) bool {
	text, ok := v.(*value.Literal)
	if !ok {
		return false
	}
	usage, _ := in.templates.Check(text, false) // a fault is reported with the task's templates
	return slices.ContainsFunc(usage.Globals, func(use templating.Use) bool { return use.Name == "omit" })
}

func (in *Inspector) connection(v value.Value) {
	if name, ok := v.(*value.Literal); ok && value.Inspect(v) == 0 {
		if _, err := (connection.Providers{}).Connection(name.Text); err != nil {
			in.add(Unsupported, "connection "+name.Text, "", name.Pos)
		}
	}
}

func (in *Inspector) becomeMethod(v value.Value) {
	if name, ok := v.(*value.Literal); ok && value.Inspect(v) == 0 {
		if _, err := (connection.Providers{}).BecomeMethod(name.Text); err != nil {
			in.add(Unsupported, "become method "+name.Text, "", name.Pos)
		}
	}
}
