package task

import (
	"slices"
	"strings"

	"goplay/engine/internal/catalog"
	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/templating"
)

// prepare evaluates the task's module, arguments and keywords into a call.
func (e *execution) prepare() error {
	task, settings := e.Task, e.Settings
	if task.Register != "" && !value.IsIdentifier(task.Register) {
		return diag.Errorf(task.Pos, "Invalid variable name in 'register' specified: '%s'", task.Register)
	}
	e.call.Task, e.call.Name, e.call.Pos, e.call.Host, e.call.Settings = services{e}, task.Action, task.Pos, e.Host.Name, settings
	if err := e.resolveAction(); err != nil {
		return err
	}
	var err error
	if e.call.Args, err = e.arguments(); err != nil {
		return err
	}
	if e.env, err = e.environment(); err != nil {
		return err
	}
	e.call.Check = e.Bool(playbook.CheckMode, settings.Check)
	e.call.Diff = e.Bool(playbook.Diff, settings.Diff)
	e.call.NoLog = e.Bool(playbook.NoLog, settings.NoLog)
	e.call.Async = int(e.NumberOption(task.Options, "async", 0))
	for _, keyword := range []playbook.Keyword{playbook.Become, playbook.IgnoreErrors, playbook.IgnoreUnreachable} {
		e.Bool(keyword, false) // a bad value fails the task before it does anything
	}
	return e.Err
}

func (e *execution) resolveAction() error {
	task := e.Task
	if task.ActionTemplate != nil {
		name, err := e.Templar.Resolve(task.ActionTemplate)
		if err != nil {
			return e.argumentError(err)
		}
		e.call.Name, e.entry = value.Str(name), nil
	}
	var err error
	if e.entry == nil {
		e.entry, err = e.Catalog.Resolve(e.call.Name, task.Collections)
	}
	if err == nil && e.entry == nil {
		err = diag.Errorf(task.Pos, "The module %s was not found in configured module paths", e.call.Name).
			WithHint(diag.Suggest(e.call.Name, e.Catalog.Names()))
	}
	return err
}

func (e *execution) arguments() (*value.Dict, error) {
	task := e.Task
	args, err := e.defaultsOf(e.entry)
	if err != nil {
		return nil, err
	}
	if err := e.addTemplated(args, task.ArgsTemplate, false); err != nil {
		return nil, err
	}
	asText := task.InlineTemplate != nil && e.Settings.Dialect.TemplatedActionTakesText && catalog.TakesRawText(e.call.Name)
	if err := e.addTemplated(args, task.InlineTemplate, asText); err != nil {
		return nil, err
	}
	for name, raw := range task.Args.Named() {
		v := raw
		if e.entry.Action == nil || !slices.Contains(e.entry.Action.Verbatim, name) {
			if v, err = e.Templar.Resolve(raw); err != nil {
				return nil, e.namedArgumentError(name, err)
			}
		}
		if !value.IsOmit(v) {
			args.Put(name, withoutOmitted(v))
		} else if !e.Settings.Dialect.OmitKeepsDefault {
			args.Delete(name)
		}
	}
	if e.squashed != nil {
		args.Delete("pkg")
		args.Delete("package")
		args.Put("name", e.squashed)
	}
	return args, nil
}

// addTemplated adds to args what `module: "{{ arguments }}"` or `args: "{{ arguments }}"` gives, if the task has it.
func (e *execution) addTemplated(args *value.Dict, template value.Value, asText bool) error {
	if template == nil {
		return nil
	}
	v, err := e.Templar.Resolve(template)
	if err != nil {
		return e.argumentError(err)
	}
	if asText {
		args.Put("_raw_params", v)
		return nil
	}
	extra, ok := withoutOmitted(v).(*value.Dict)
	if !ok {
		return diag.Errorf(value.PosOf(template), "invalid or malformed argument: '%s'", value.Str(v))
	}
	for name := range extra.Named() {
		if strings.HasPrefix(name, "_ansible_") {
			return playbook.ReservedParameter(value.PosOf(template), e.call.Name, name)
		}
	}
	args.Update(extra)
	return nil
}

// defaultsOf evaluates the module_defaults of a module: those of its groups, then its own.
func (e *execution) defaultsOf(entry *catalog.Entry) (*value.Dict, error) {
	args := value.NewDict(e.Task.Args.Len())
	if e.Step.Setting(playbook.ModuleDefaults) == nil {
		return args, nil
	}
	groups, own := &value.Dict{}, &value.Dict{}
	for _, setting := range e.Step.Settings(playbook.ModuleDefaults) {
		for _, defaults := range value.Listed(setting.Value) {
			for name, v := range defaults.(*value.Dict).Named() {
				if group, isGroup := strings.CutPrefix(name, "group/"); isGroup {
					if e.Catalog.InGroup(entry, group) {
						groups.Put(group, v)
					}
				} else if named, _ := e.Catalog.Resolve(name, e.Step.Collections); catalog.Covers(named, entry) {
					own.Put(entry.Name, v)
				}
			}
		}
	}
	for _, raw := range groups.Update(own).All() {
		v, err := e.Templar.Resolve(raw)
		if err != nil {
			return nil, e.argumentError(err)
		}
		defaults, _ := withoutOmitted(v).(*value.Dict)
		args.Update(defaults)
	}
	return args, nil
}

// withoutOmitted removes the keys whose value is `omit`, at any depth.
func withoutOmitted(v value.Value) value.Value {
	if !holdsOmit(v) {
		return v
	}
	switch v := v.(type) {
	case *value.Dict:
		kept := v.Map(withoutOmitted)
		for key, item := range v.All() {
			if value.IsOmit(item) {
				kept.Delete(key)
			}
		}
		return kept
	case *value.List:
		kept := make([]value.Value, len(v.Items))
		for i, item := range v.Items {
			kept[i] = withoutOmitted(item)
		}
		return value.NewList(kept...)
	}
	return v
}

func holdsOmit(v value.Value) bool {
	switch v := v.(type) {
	case *value.Dict:
		for _, item := range v.All() {
			if holdsOmit(item) {
				return true
			}
		}
	case *value.List:
		return slices.ContainsFunc(v.Items, holdsOmit)
	}
	return value.IsOmit(v)
}

// environment evaluates `environment` from the play inwards.
func (e *execution) environment() ([]string, error) {
	if e.Step.Setting(playbook.Environment) == nil {
		return nil, nil
	}
	defer e.overlookSecrets()()
	merged := &value.Dict{}
	for _, setting := range e.Step.Settings(playbook.Environment) {
		for _, raw := range value.Listed(setting.Value) {
			v, err := e.resolveEnvironment(raw)
			if err != nil {
				return nil, diag.Errorf(setting.Pos, "The field 'environment' has an invalid value, which includes an undefined variable. The error was: %w", err)
			}
			if variables, ok := v.(*value.Dict); ok {
				merged.Update(withoutOmitted(variables).(*value.Dict))
			} else if value.Truthy(v) && !value.IsOmit(v) {
				e.warn("could not parse environment value, skipping: " + value.Repr(value.Plain(raw)))
			}
		}
	}
	env := make([]string, 0, merged.Len())
	for name, v := range merged.Named() {
		env = append(env, name+"="+value.Str(value.WithoutTuples(v)))
	}
	return env, nil
}

// resolveEnvironment leaves out, while facts are being gathered, what depends on the facts about the environment.
func (e *execution) resolveEnvironment(raw value.Value) (v value.Value, err error) {
	if variables, ok := raw.(*value.Dict); ok {
		v = variables.Map(func(item value.Value) value.Value {
			if err == nil {
				item, err = e.resolveEnvironment(item)
			}
			return item
		})
		return v, err
	}
	v, err = e.Templar.Resolve(raw)
	if templating.IsUndefined(err) && e.gathersFacts() && strings.Contains(err.Error(), "env'") {
		return value.Omit, nil
	}
	return v, err
}

func (e *execution) gathersFacts() bool {
	return e.entry.Name == "ansible.builtin.setup" || e.entry.Name == "ansible.builtin.gather_facts"
}
