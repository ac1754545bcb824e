package pluginview

import (
	"fmt"
	"slices"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
)

type taskPart struct {
	*playbook.Task
	play *playPart
}

func (t taskPart) Key() string { return fmt.Sprintf("task %p in %s", t.Task, t.play.Key()) }

func (t taskPart) Describe() *value.Dict {
	fields := keywords(&t.Context).Update(value.DictOf("name", t.RawName(), "action", t.Action, "args", t.Args.Copy(), "vars", t.OwnVars.Copy()))
	for name, v := range t.Options.Named() {
		switch name {
		case "async":
			fields.Set("async_val", v)
		case "until", "changed_when", "failed_when":
			fields.Set(name, value.NewList(value.Listed(v)...))
		default:
			fields.Set(name, v)
		}
	}
	if t.Entry != nil {
		fields.Set("resolved_action", t.Entry.Name)
	}
	if t.Register != "" {
		fields.Set("register", t.Register)
	}
	if t.Loop != nil {
		fields.Set("loop", t.Loop.Terms).Set("loop_control", t.Loop.Control.Copy())
		if t.Loop.Lookup != "" {
			fields.Set("loop_with", t.Loop.Lookup)
		}
	}
	if t.Handler {
		fields.Set("listen", value.NewList(t.Listen...))
	}
	var parent action.Part = impliedBlock{[]taskPart{t}}
	if t.Block != nil && t.Block.Context.Role == t.Role {
		parent = blockPart{t.Block, t.play}
	}
	related := value.DictOf("_parent", parent, "_role", t.play.role(t.Role))
	return description{kind: t.kind(), pos: t.Pos, fields: sealed(fields), related: related, links: value.DictOf("_ds", linkTo(t.Data))}.dict()
}

func (t taskPart) kind() string {
	switch {
	case t.Kind == playbook.IncludeTasks:
		return "include"
	case t.Kind == playbook.IncludeRole:
		return "role include"
	case t.Handler:
		return "handler"
	}
	return "task"
}

// placeOfBlock gives the parts above a block whose steps have that context.
func placeOfBlock(c *playbook.Context, play *playPart) *value.Dict {
	related := value.DictOf("_play", play, "_role", play.role(c.Role))
	if c.Role != nil {
		related.Set("_dep_chain", play.roles(append(c.Role.Ancestors(), c.Role)))
	}
	if c.Block != nil {
		related.Set("_parent", blockPart{c.Block, play})
	}
	return related
}

// blockPart is a block that the user wrote, or else an import or a role.
type blockPart struct {
	*playbook.Block
	play *playPart
}

func (b blockPart) Key() string { return fmt.Sprintf("block %p in %s", b.Block, b.play.Key()) }

func (b blockPart) Describe() *value.Dict {
	steps := func(steps []playbook.Step) link {
		return func() value.Value {
			return listOf(steps, func(step playbook.Step) action.Part {
				if t, ok := step.(*playbook.Task); ok {
					return taskPart{t, b.play}
				}
				return blockPart{step.(*playbook.Block), b.play}
			})
		}
	}
	links := value.DictOf("_ds", linkTo(b.Data), "block", steps(b.Body), "rescue", steps(b.Rescue), "always", steps(b.Always))
	if b.Context == nil {
		related := placeOfBlock(&playbook.Context{Role: b.Role}, b.play)
		return description{kind: "block", fields: value.DictOf("_implicit", true), related: related, links: links}.dict()
	}
	fields := keywords(b.Context).Set("name", b.Data.Text("name")).Set("vars", merged(b.Context.Vars))
	return description{kind: "block", pos: b.Data.Pos, fields: sealed(fields), related: placeOfBlock(b.Context, b.play), links: links}.dict()
}

// impliedBlock is the block that Ansible puts around a row of tasks that are in none.
type impliedBlock struct{ tasks []taskPart }

func (b impliedBlock) Key() string {
	return fmt.Sprint("block of ", len(b.tasks), " from ", b.tasks[0].Key())
}

func (b impliedBlock) Describe() *value.Dict {
	t := b.tasks[0]
	outer := slices.DeleteFunc(slices.Clone(t.Vars), func(layer *value.Dict) bool { return layer == t.OwnVars })
	none := link(func() value.Value { return value.NewList() })
	links := value.DictOf("_ds", linkTo(nil), "block", link(func() value.Value { return value.ListOf(b.tasks) }), "rescue", none, "always", none)
	fields := value.DictOf("_implicit", true, "vars", merged(outer))
	return description{kind: "block", pos: diag.Pos{}, fields: sealed(fields), related: placeOfBlock(&t.Context, t.play), links: links}.dict()
}
