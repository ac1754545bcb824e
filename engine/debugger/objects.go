package debugger

import (
	"fmt"

	"goplay/engine/internal/vars"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// object stands for one of Ansible's own at the prompt. A method is an attribute whose name ends in "()".
type object struct {
	kind, text string
	attributes *value.Dict
}

func (o *object) TypeName() string { return o.kind }
func (o *object) String() string   { return o.text }

// taskVars is `task_vars`: the variables as they were written.
type taskVars struct{ scope *vars.Scope }

func (taskVars) TypeName() string { return "dict" }
func (t taskVars) Keys() []string { return t.scope.Names() }

func (t taskVars) Item(name string) (value.Value, bool, error) {
	return value.KnownItem(t.scope.Lookup(name))
}

// named returns what a name stands for at the prompt.
func (s *session) named(name string) (value.Value, error) {
	switch name {
	case "task":
		return s.taskObject(), nil
	case "task_vars":
		return taskVars{s.scope}, nil
	case "host":
		return s.hostObject(), nil
	case "result":
		return s.resultObject(), nil
	}
	return nil, raised("NameError", "name '"+name+"' is not defined")
}

func (s *session) taskObject() *object {
	t := s.written
	attributes := t.Data.Copy().Set("action", t.Action).Set("args", s.args.Copy()).Set("vars", t.OwnVars.Copy()).
		Set("name", "").Set("tags", s.job.Event.Tags).Set("get_name()", s.job.Event.Name)
	if name, err := s.templates.Bind(s.scope).Resolve(t.Name); err == nil && name != nil {
		attributes.Put("name", name)
	}
	return &object{"Task", s.title(), attributes}
}

func (s *session) hostObject() *object {
	name := s.job.Host.Name
	return &object{"Host", name, value.DictOf("name", name, "get_name()", name)}
}

func (s *session) resultObject() *object {
	status := s.result.Status()
	return &object{"TaskResult", "<TaskResult: result._result holds it>", value.DictOf(
		"_result", s.result.Data, "result", s.result.Data, "is_changed()", s.result.Changed(),
		"is_failed()", status == event.Failed, "is_skipped()", status == event.Skipped, "is_unreachable()", status == event.Unreachable,
	)}
}

// raised is an error as Python shows one.
func raised(kind string, argument value.Value) error {
	return fmt.Errorf("%s:%[1]s(%s)", kind, value.Repr(argument))
}
