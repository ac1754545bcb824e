package survey

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"goplay/engine/internal/catalog"
	"goplay/engine/internal/playbook"
	"goplay/engine/internal/strategy"
	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/vault"
	"goplay/internal/remote/connection"
	"goplay/templating"
)

// Playbook surveys a playbook, and whatever it imports or includes by a fixed name.
func (s *Survey) Playbook(path string) {
	book, err := s.loader.Load(path)
	s.plays(book, err, diag.Pos{File: path})
}

func (s *Survey) plays(book *playbook.Playbook, err error, pos diag.Pos) {
	if err != nil {
		s.unloadable(err, pos)
		return
	}
	for _, play := range book.Plays {
		if s.seen[play.Pos.File] = true; play.Pos.Known() && !s.first(play.Pos) {
			continue
		}
		s.pluginDirs = append(s.pluginDirs, play.Dir)
		s.variables(play.Vars)
		s.playSettings(play)
		for _, section := range play.Sections {
			s.steps(section)
		}
		s.handlers(play.Handlers)
	}
}

func (s *Survey) unloadable(err error, fallback diag.Pos) {
	pos, hint := diag.Locate(err)
	if !pos.Known() {
		pos = fallback
	}
	kind, message := Unsupported, err.Error()
	missing := strings.Contains(message, "was not found in") || strings.HasPrefix(message, "Could not find")
	if missing || errors.Is(err, vault.ErrNoSecrets) || strings.HasPrefix(message, "Error when evaluating variable in import path") {
		kind = Undecided // a run may have more: installed roles, a password, variables
		message, _, _ = strings.Cut(message, " in /")
	}
	s.add(kind, message, hint, pos)
}

func (s *Survey) playSettings(play *playbook.Play) {
	if name, ok := play.Options.Value("strategy").(*value.Literal); ok && value.Inspect(name) == 0 && !strategy.Exists(name.Text) {
		s.add(Unsupported, "strategy "+name.Text, "", name.Pos)
	}
	scope, err := s.scope(&play.Context, nil)
	if err != nil {
		s.unloadable(err, play.Pos)
	}
	for _, file := range scope.Layers(vars.VarsFiles) {
		s.variables(file)
	}
}

func (s *Survey) handlers(groups [][]*playbook.Task) {
	for _, handler := range slices.Concat(groups...) {
		s.task(handler)
	}
}

func (s *Survey) steps(steps []playbook.Step) {
	for _, step := range steps {
		switch step := step.(type) {
		case *playbook.Task:
			s.task(step)
		case *playbook.Block:
			if step.Role != nil {
				s.role(step.Role)
			}
			s.steps(slices.Concat(step.Body, step.Rescue, step.Always))
		}
	}
}

func (s *Survey) role(role *playbook.Role) {
	s.texts(role.Params)
	s.variables(role.Defaults, role.Vars, role.EntryVars)
	if s.first(s.realPath(role.Path)) {
		s.pluginDirs = append(s.pluginDirs, role.Path)
		s.versionHints(role.Path)
		s.walkFiles(filepath.Join(role.Path, "templates"), func(path string) {
			if strings.HasSuffix(path, ".j2") {
				s.templateFile(path)
			}
		})
	}
}

func (s *Survey) task(t *playbook.Task) {
	if !s.first(t.Pos) {
		return
	}
	s.taskTemplates(t)
	if setting := t.Setting(playbook.Connection); setting != nil {
		s.connection(setting.Value)
	}
	if setting := t.Setting(playbook.BecomeMethod); setting != nil {
		s.becomeMethod(setting.Value)
	}
	switch t.Kind {
	case playbook.Module:
		s.module(t)
	case playbook.IncludeTasks, playbook.IncludeRole:
		s.include(t)
	}
}

func (s *Survey) include(t *playbook.Task) {
	if value.Inspect(t.Args) != 0 {
		s.add(Undecided, t.Action+" with a name that is a template", "", t.Pos)
		return
	}
	var loaded *playbook.Loaded
	var err error
	if t.Kind == playbook.IncludeRole && s.first(value.Repr(t.Args)) {
		loaded, err = s.loader.IncludeRole(t, t.Args, nil)
	} else if path := t.FindTaskFile(t.Args.Text("_raw_params")); t.Kind == playbook.IncludeTasks && s.first(path) {
		loaded, err = s.loader.IncludeTasks(t, path, nil)
	}
	if err != nil {
		s.unloadable(err, t.Pos)
	} else if loaded != nil {
		s.steps(loaded.Steps)
		s.handlers(loaded.Handlers)
	}
}

var foreignSystems = []string{"ansible.windows.", "community.windows.", "microsoft.", "chocolatey.", "cisco.", "arista.", "junipernetworks.", "vyos."}

func (s *Survey) module(t *playbook.Task) {
	entry := t.Entry
	if entry == nil {
		if t.ActionTemplate != nil {
			s.add(Undecided, "a module whose name is a template", "", t.Pos)
		} else {
			s.add(Unsupported, "module "+t.Action, "No module has this name.", t.Pos)
		}
		return
	}
	subject := "module " + entry.Name
	switch collection := entry.Name[:max(0, strings.LastIndexByte(entry.Name, '.'))]; {
	case slices.ContainsFunc(foreignSystems, func(prefix string) bool { return strings.HasPrefix(entry.Name, prefix) }):
		s.add(Unsupported, subject, "Only Linux hosts are supported.", t.Pos)
	case entry.ActionFile != "":
		s.add(Bridge, subject, "It needs Python and ansible-core on the controller.", t.Pos)
	case entry.ModuleFile != "":
		s.add(Bridge, subject, "If it is written in Python, it needs Python on the hosts, and ansible-core on the controller.", t.Pos)
	case entry.Action == nil && entry.Module == nil:
		s.add(Bridge, subject, "It needs ansible-core, Python on the hosts, and: goplay galaxy collection install "+collection, t.Pos)
	default:
		s.add(Native, subject, "", t.Pos)
		s.parameters(t)
	}
}

// These take arguments beyond those that they declare.
var openEnded = []string{"set_fact", "add_host", "package", "service", "gather_facts", "fetch", "raw", "validate_argument_spec"}

func (s *Survey) parameters(t *playbook.Task) {
	if slices.Contains(openEnded, catalog.BuiltinName(t.Entry.Name)) {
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
		case t.Entry.Name == "ansible.builtin.uri" && strings.HasPrefix(name, "HEADER_"):
			s.add(Removed, subject, "Use `headers`.", pos)
		case s.mayOmit(t.Args.Value(name)):
			s.add(Undecided, subject, "There is none, so the task fails unless it is omitted.", pos)
		default:
			s.add(Unsupported, subject, hint, pos)
		}
	}
}

func (s *Survey) mayOmit(v value.Value) bool {
	text, ok := v.(*value.Literal)
	if !ok {
		return false
	}
	usage, _ := s.templates.Check(text, false) // a fault is reported with the task's templates
	return slices.ContainsFunc(usage.Globals, func(use templating.Use) bool { return use.Name == "omit" })
}

func (s *Survey) connection(v value.Value) {
	if name, ok := v.(*value.Literal); ok && value.Inspect(v) == 0 {
		if _, err := (connection.Providers{}).Connection(name.Text); err != nil {
			s.add(Unsupported, "connection "+name.Text, "", name.Pos)
		}
	}
}

func (s *Survey) becomeMethod(v value.Value) {
	if name, ok := v.(*value.Literal); ok && value.Inspect(v) == 0 {
		if _, err := (connection.Providers{}).BecomeMethod(name.Text); err != nil {
			s.add(Unsupported, "become method "+name.Text, "", name.Pos)
		}
	}
}
