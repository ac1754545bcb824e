package doctor

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/internal/format/vault"
	"goplay/internal/sdk/module"
	"goplay/templating"
)

// Playbook inspects a playbook, and whatever it imports or includes by a fixed name.
func (in *Inspector) Playbook(path string) {
	in.checkoutAround(filepath.Dir(settings.AbsolutePath(path)))
	book, err := in.loader.Load(path)
	in.plays(book, err, diag.Pos{File: path})
}

func (in *Inspector) plays(book *playbook.Playbook, err error, pos diag.Pos) {
	if err != nil {
		in.unloadable(err, pos)
		return
	}
	in.markRead(pos.File)
	for _, play := range book.Plays {
		in.seen[play.Pos.File] = true
		if play.Pos.Known() && !in.first(play.Pos) {
			continue
		}
		in.markRead(play.Pos.File)
		in.searchPath = []string{play.Dir}
		in.hostAndGroupVars(play.Dir)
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
	in.strategy(play.Options.Value("strategy"), play.Options.KeyPos("strategy"))
	for _, entry := range play.VarsFiles {
		in.texts(entry)
		for _, name := range value.Listed(entry) {
			in.eachCandidate("vars", name, in.varsFile)
		}
	}
	for _, prompt := range play.Prompts {
		in.texts(prompt)
	}
	in.texts(value.NewList(append(slices.Clone(play.Hosts), play.Name, play.Options)...))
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
	in.searchPath = []string{role.Path}
	in.texts(role.Params)
	in.variables(role.Defaults, role.Vars, role.EntryVars)
	if !in.first(in.realPath(role.Path)) {
		return
	}
	in.versionHints(role.Path)
	in.walkFiles(filepath.Join(role.Path, "templates"), func(path string) {
		if strings.HasSuffix(path, ".j2") {
			in.templateFile(path)
		}
	})
	for _, folder := range []string{"defaults", "vars"} {
		in.walkFiles(filepath.Join(role.Path, folder), func(path string) {
			if isYAML(path) {
				in.possibleVarsFile(path)
			}
		})
	}
	in.walkFiles(role.Path, in.mayBeRead)
}

func (in *Inspector) task(t *playbook.Task) {
	if !in.first(t.Pos) {
		return
	}
	for _, file := range append(slices.Clip(t.Files), t.Pos.File) {
		in.markRead(file)
	}
	in.searchPath = []string{filepath.Dir(t.Pos.File), t.Play.Dir}
	if t.Role != nil {
		in.searchPath = slices.Insert(in.searchPath, 0, t.Role.Path)
	}
	in.taskTemplates(t)
	if setting := t.Setting(playbook.Connection); setting != nil {
		in.choice("connection", setting.Value, setting.Pos)
	}
	if setting := t.Setting(playbook.BecomeMethod); setting != nil {
		in.choice("become", setting.Value, setting.Pos)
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
		in.eachCandidate("tasks", t.Args.Value("_raw_params"), func(path string) {
			if isYAML(path) && in.first(path) {
				loaded, _ := in.loader.IncludeTasks(t, path, nil) // what doesn't load may be no file of tasks
				in.included(loaded)
			}
		})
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
	} else {
		in.included(loaded)
	}
}

func (in *Inspector) included(loaded *playbook.Loaded) {
	if loaded != nil {
		in.steps(loaded.Steps)
		in.handlers(loaded.Handlers)
	}
}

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
	case in.loader.Catalog.ActionFile(entry) != "":
		in.add(Bridge, subject, "It needs Python and ansible-core on the controller.", t.Pos)
	case entry.ModuleFile != "":
		in.add(Bridge, subject, "If it is written in Python, it needs Python on the hosts, and ansible-core on the controller.", t.Pos)
	case entry.Action == nil && entry.Module == nil:
		in.add(Bridge, subject, "It needs ansible-core, Python on the hosts, and: goplay galaxy collection install "+collection, t.Pos)
	default:
		in.add(Native, subject, "", t.Pos)
		in.parameters(t)
		if entry.Spec().Stores == module.StoreIncluded {
			in.includedVars(t)
		}
		if entry.Spec().Stores == module.StoreVariables || entry.Spec().Stores == module.StoreInventory {
			in.variables(t.Args)
		}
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
