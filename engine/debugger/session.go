package debugger

import (
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/templating"
)

// session is one stop at the prompt.
type session struct {
	job       *task.Job
	result    *task.Result
	templates *templating.Engine
	// written is the task in the playbook, and base the one whose arguments args replace.
	written, base *playbook.Task
	args          *value.Dict
	// evaluated says that args hold all that templates and module_defaults gave.
	evaluated bool
	scope     *vars.Scope
}

// newSession starts from the arguments as they were evaluated. A loop's differ between its items, and stay as written.
func newSession(job *task.Job, written *playbook.Task, result *task.Result, templates *templating.Engine) *session {
	s := &session{job: job, result: result, templates: templates, written: written, base: job.Task, args: job.Task.Args, scope: job.Scope}
	if result.Args != nil && job.Task.Loop == nil {
		s.args, s.evaluated = result.Args, true
	}
	return s
}

func (s *session) title() string { return "TASK: " + s.job.Event.Name }

func (s *session) changedTask() *playbook.Task {
	changed := *s.base
	changed.Args = s.args.Copy()
	if s.evaluated {
		changed.ArgsTemplate, changed.InlineTemplate = nil, nil
	}
	return &changed
}

// obey carries out a line that stays at the prompt, and returns what it has to say.
func (s *session) obey(line string) string {
	reply, err := s.run(line)
	if err != nil {
		reply = "***" + err.Error()
	}
	if reply == "" {
		return ""
	}
	return reply + "\n"
}

func (s *session) run(line string) (string, error) {
	switch command, rest, _ := strings.Cut(line, " "); command {
	case "":
		return "", nil
	case "h", "help", "?":
		return help, nil
	case "u", "update_task":
		return "", s.update()
	case "p", "pprint":
		v, err := s.evaluate(rest)
		if err != nil {
			return "", err
		}
		return s.pretty(v)
	}
	return s.execute(line)
}

// update drops the changes to the arguments, and evaluates those of the playbook with the variables as they are now.
func (s *session) update() error {
	s.base, s.args, s.evaluated = s.written, s.written.Args, false
	if s.written.Loop != nil {
		return nil
	}
	args := s.args.Copy()
	for name, raw := range s.written.Args.Named() {
		if entry := s.written.Entry; entry != nil && entry.Action != nil && slices.Contains(entry.Action.Verbatim, name) {
			continue
		}
		v, err := s.templates.Bind(s.scope).Resolve(raw)
		if err != nil {
			return raised("AnsibleError", err.Error())
		}
		args.Put(name, v)
	}
	s.args = args
	return nil
}

// pretty lays a value out as Python's pprint does.
func (s *session) pretty(v value.Value) (string, error) {
	if _, isObject := v.(*object); isObject {
		return value.Repr(v), nil
	}
	// Unsafe text is never evaluated, so templates show as they were written.
	shown := s.scope.With(value.DictOf("shown", value.MarkUnsafe(withoutViews(v))))
	text, err := s.templates.Bind(shown).Expression(value.Trusted("shown | pprint", diag.Pos{}))
	return value.Str(text), err
}

// withoutViews spells out `task_vars`, but not the views in it, such as every host's variables.
func withoutViews(v value.Value) value.Value {
	view, isView := v.(value.Mapping)
	if !isView {
		return v
	}
	items := &value.Dict{}
	for _, key := range view.Keys() {
		item, _, err := view.Item(key)
		switch _, isObject := item.(value.Object); {
		case err != nil:
			item = "<" + err.Error() + ">"
		case isObject:
			item = "<" + value.TypeName(item) + ">"
		}
		items.Put(key, item)
	}
	return items
}
