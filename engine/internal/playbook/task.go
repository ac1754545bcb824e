package playbook

import (
	"slices"
	"strings"

	"goplay/internal/base/diag"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
)

var loopControlKeys = []string{"loop_var", "index_var", "label", "pause", "extended", "extended_allitems", "break_when"}

// steps reads a list of tasks and blocks.
func (l *Loader) steps(v value.Value, c Context, pos diag.Pos) ([]Step, error) {
	if v == nil {
		return nil, nil
	}
	list, ok := v.(*value.List)
	if !ok {
		return nil, diag.Syntaxf(placeOf(v, pos), "A malformed block was encountered while loading tasks: "+
			"%s should be a list or None but is a %s", value.Repr(v), value.TypeName(v))
	}
	steps := make([]Step, 0, len(list.Items))
	for _, item := range list.Items {
		data, ok := item.(*value.Dict)
		if !ok {
			return nil, diag.Syntaxf(placeOf(item, list.Pos), "A malformed block was encountered while loading a block: "+
				"%s should be a dict but was a %s", value.Repr(item), value.TypeName(item))
		}
		if l.tasks++; l.tasks > maxTasksAtOnce {
			return nil, diag.Syntaxf(data.Pos, "The play's imports expand to more than %d tasks", maxTasksAtOnce)
		}
		load := l.task
		if data.Has("block") || data.Has("rescue") || data.Has("always") {
			load = l.block
		}
		step, err := load(l.modernize(data), c)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return steps, nil
}

func (l *Loader) block(data *value.Dict, c Context) (Step, error) {
	if err := blockOwner.check(data); err != nil {
		return nil, err
	}
	if c.Handler && c.inBlock {
		return nil, diag.Syntaxf(data.Pos, "Using a block as a handler is not supported.")
	}
	c.inBlock = true
	c, _, err := l.enter(c, data, "Block")
	if err != nil {
		return nil, err
	}
	block := &Block{Context: new(c), Data: data}
	c.Block = block
	parts := []*[]Step{&block.Body, &block.Rescue, &block.Always}
	for i, key := range blockOwner.own {
		if *parts[i], err = l.steps(data.Value(key), c, data.KeyPos(key)); err != nil {
			return nil, err
		}
		if len(block.Body) == 0 && len(*parts[i]) > 0 {
			return nil, diag.Syntaxf(data.KeyPos(key), "'%s' keyword cannot be used without 'block'", key)
		}
	}
	return block, nil
}

func (l *Loader) task(data *value.Dict, outer Context) (Step, error) {
	task := &Task{Pos: data.Pos, Data: data, Name: data.Value("name"), Options: pick(data, taskOptions)}
	var err error
	if task.Context, task.OwnVars, err = l.enter(outer, data, "Task"); err != nil {
		return nil, err
	}
	for _, key := range []string{"changed_when", "failed_when"} {
		if v, given := data.Get(key); given && v == nil && l.Settings.Dialect.BlankJudgementCounts {
			task.Options.PutAt(key, value.NewList(nil), data.KeyPos(key))
		}
	}
	actionKey, err := l.readAction(task, data)
	if err != nil {
		return nil, err
	}
	if task.Loop, err = readLoop(data); err != nil {
		return nil, err
	}
	if data.Has("listen") && !task.Handler {
		return nil, invalidAttribute(data, "listen", "Task").WithHint("Only a handler can listen.")
	}
	task.Listen = value.Listed(data.Value("listen"))
	if register := data.Value("register"); register != nil {
		task.Register = value.Str(register)
	}
	switch name := names.Plugin(task.Action).Within(); name {
	case "meta":
		return task, checkMeta(task)
	case "include", "include_tasks", "import_tasks":
		return l.taskInclude(task, name, data, actionKey, outer)
	case "include_role", "import_role":
		return l.roleInclude(task, name, data, actionKey, outer)
	case "import_playbook":
		return nil, diag.Syntaxf(task.Pos, "import_playbook can only stand among plays, not among tasks").
			WithHint("Use import_tasks for a file of tasks.")
	}
	return task, nil
}

func checkMeta(task *Task) error {
	task.Kind = Meta
	if task.Handler && task.Args.Text("_raw_params") == "flush_handlers" {
		return diag.Syntaxf(task.Pos, "flush_handlers cannot be used as a handler")
	}
	return nil
}

func readLoop(data *value.Dict) (*Loop, error) {
	var loop *Loop
	for key, terms := range data.Named() {
		lookup, isWith := strings.CutPrefix(key, "with_")
		switch {
		case !isWith && (key != "loop" || terms == nil):
			continue
		case loop != nil:
			return nil, diag.Syntaxf(data.KeyPos(key), "duplicate loop in task: %s", lookup)
		case terms == nil:
			return nil, diag.Syntaxf(data.KeyPos(key), "you must specify a value when using %s", key)
		case !isWith:
			lookup = ""
		}
		loop = &Loop{Lookup: lookup, Terms: terms}
	}
	control, isDict := data.Value("loop_control").(*value.Dict)
	if data.Has("loop_control") && !isDict {
		return nil, diag.Syntaxf(data.KeyPos("loop_control"), "the `loop_control` value must be specified as a dictionary "+
			"and cannot be a variable itself (though it can contain variables)")
	}
	for key := range control.Named() {
		if !slices.Contains(loopControlKeys, key) {
			return nil, invalidAttribute(control, key, "LoopControl").WithHint(diag.Suggest(key, loopControlKeys))
		}
	}
	if loop != nil {
		loop.Control = control
	}
	return loop, nil
}
