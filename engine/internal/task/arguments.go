package task

import (
	"slices"
	"strings"

	"goplay/engine/internal/catalog"
	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// arguments evaluates which module an item runs, and with what.
type arguments struct{ e *Execution }

// module returns the module's name as the task gives it, and what that stands for.
func (a arguments) module() (name string, entry *catalog.Entry, err error) {
	e := a.e
	task := e.Task
	name, entry = task.Action, task.Entry
	if task.ActionTemplate != nil {
		v, err := e.Templar.Resolve(task.ActionTemplate)
		if err != nil {
			return name, entry, e.wording().argumentError(err)
		}
		name, entry = value.Str(v), nil
	}
	if entry == nil {
		entry, err = e.Catalog.Resolve(name, task.Collections)
	}
	if err == nil && entry == nil {
		err = diag.Errorf(task.Pos, "The module %s was not found in configured module paths", name).
			WithHint(diag.Suggest(name, e.Catalog.Names()))
	}
	return name, entry, err
}

// evaluate merges the arguments from their sources, the weakest first.
func (a arguments) evaluate() (*value.Dict, error) {
	e := a.e
	task := e.Task
	args, err := moduleDefaults{e}.forTask()
	if err != nil {
		return nil, err
	}
	if err := a.addTemplated(args, task.ArgsTemplate, false); err != nil {
		return nil, err
	}
	asText := task.InlineTemplate != nil && e.Settings.Dialect.TemplatedActionTakesText && e.Catalog.TakesRawText(e.Call.Name)
	if err := a.addTemplated(args, task.InlineTemplate, asText); err != nil {
		return nil, err
	}
	for name, raw := range task.Args.Named() {
		v := raw
		if e.Entry.Action == nil || !slices.Contains(e.Entry.Action.Verbatim, name) {
			if v, err = e.Templar.Resolve(raw); err != nil {
				return nil, e.wording().namedArgumentError(e.Entry.Name, name, err)
			}
		}
		if !value.IsOmit(v) {
			args.Put(name, withoutOmitted(v))
		} else {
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
func (a arguments) addTemplated(args *value.Dict, template value.Value, asText bool) error {
	e := a.e
	if template == nil {
		return nil
	}
	v, err := e.Templar.Resolve(template)
	if err != nil {
		return e.wording().argumentError(err)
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
			return playbook.ReservedParameter(value.PosOf(template), e.Call.Name, name)
		}
	}
	args.Update(extra)
	return nil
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
