package pluginview

import (
	"fmt"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
)

type playbookPart struct{ *playbook.Playbook }

func (p playbookPart) Key() string { return fmt.Sprintf("playbook %p", p.Playbook) }

func (p playbookPart) Describe() *value.Dict {
	plays := link(func() value.Value {
		return listOf(p.Plays, func(play *playbook.Play) action.Part { return &playPart{Play: play} })
	})
	fields := value.DictOf("_file_name", p.Path)
	if len(p.Plays) > 0 {
		fields.Set("_basedir", p.Plays[0].Dir)
	}
	return description{kind: "playbook", pos: diag.Pos{File: p.Path, Line: 1}, fields: fields, links: value.DictOf("_entries", plays)}.dict()
}

// playPart is a play as it was loaded, or one batch of it that is running.
type playPart struct {
	*playbook.Play
	running *vars.Play
	// pattern is a running play's `hosts`, evaluated.
	pattern string
}

func (p *playPart) Key() string { return fmt.Sprintf("play %p %p", p.Play, p.running) }

func (p *playPart) Describe() *value.Dict {
	fields := keywords(&p.Context).Update(p.Options).Update(value.DictOf(
		"hosts", p.hosts(), "vars_files", value.NewList(p.VarsFiles...), "vars_prompt", p.Prompts, "_running", p.running != nil,
		"serial", value.NewList(value.Listed(p.Options.Value("serial"))...),
	))
	if p.Name != nil {
		fields.Set("name", p.Name)
	}
	// The middle section begins with a step for each of `roles`.
	tasks := p.Sections[1][len(value.Listed(p.Data.Value("roles"))):]
	links := value.DictOf(
		"_ds", linkTo(p.Data), "vars", link(p.variables), "roles", link(func() value.Value { return p.roles(p.Roles) }),
		"pre_tasks", p.blocks(p.Sections[0]), "tasks", p.blocks(tasks), "post_tasks", p.blocks(p.Sections[2]), "handlers", p.handlersOf(nil),
	)
	return description{kind: "play", pos: p.Pos, fields: sealed(fields), links: links}.dict()
}

func (p *playPart) hosts() value.Value {
	switch {
	case p.running == nil:
		return value.NewList(p.Hosts...)
	case len(p.Hosts) == 1:
		return value.NewList(p.pattern)
	}
	return value.ListOf(strings.Split(p.pattern, ","))
}

func (p *playPart) variables() value.Value {
	if p.running != nil {
		return p.running.Vars()
	}
	return p.Vars.Copy()
}

// blocks lists steps as Ansible does at the top of a list, where each task lies in a block.
func (p *playPart) blocks(steps []playbook.Step) link {
	return func() value.Value {
		blocks := value.NewList()
		var row []taskPart
		endRow := func() {
			if len(row) > 0 {
				blocks.Append(impliedBlock{row})
			}
			row = nil
		}
		for _, step := range steps {
			switch step := step.(type) {
			case *playbook.Task:
				row = append(row, taskPart{step, p})
			case *playbook.Block:
				endRow()
				blocks.Append(blockPart{step, p})
			}
		}
		endRow()
		return blocks
	}
}

func (p *playPart) handlersOf(role *playbook.Role) link {
	return func() value.Value {
		var own []playbook.Step
		for _, handler := range slices.Concat(p.Handlers...) {
			if handler.Role == role {
				own = append(own, handler)
			}
		}
		return p.blocks(own)()
	}
}

func (p *playPart) roles(roles []*playbook.Role) *value.List {
	return listOf(roles, func(role *playbook.Role) action.Part { return rolePart{role, p} })
}

// role gives none for nil.
func (p *playPart) role(role *playbook.Role) value.Value {
	if role == nil {
		return nil
	}
	return rolePart{role, p}
}

type rolePart struct {
	*playbook.Role
	play *playPart
}

func (r rolePart) Key() string { return fmt.Sprintf("role %p in %s", r.Role, r.play.Key()) }

func (r rolePart) Describe() *value.Dict {
	fields := value.DictOf(
		"_uuid", r.ID, "_role_name", r.Name, "_role_path", r.Path, "_role_collection", nil, "from_include", r.Included,
		"public", r.Public, "vars", r.EntryVars.Copy(),
	)
	if r.Collection != "" {
		fields.Set("_role_collection", r.Collection)
	}
	var parents []*playbook.Role
	if r.Parent != nil {
		parents = append(parents, r.Parent)
	}
	links := value.DictOf(
		"_default_vars", linkTo(r.Defaults), "_role_vars", linkTo(r.Vars), "_role_params", linkTo(r.Params),
		"_parents", link(func() value.Value { return r.play.roles(parents) }),
		"_dependencies", link(func() value.Value { return r.play.roles(r.Dependencies) }),
	)
	// The tasks of a role that is included during the run are nowhere in its play.
	if own := blockOf(r.Role, slices.Concat(r.play.Sections[:]...)); own != nil {
		links.Set("_task_blocks", r.play.blocks(own.Body)).Set("_handler_blocks", r.play.handlersOf(r.Role))
	}
	related := value.DictOf("_play", r.play)
	return description{kind: "role", pos: diag.Pos{File: r.Path, Line: 1}, fields: sealed(fields), related: related, links: links}.dict()
}

// blockOf finds the block that holds a role's own tasks.
func blockOf(role *playbook.Role, steps []playbook.Step) *playbook.Block {
	for _, step := range steps {
		block, ok := step.(*playbook.Block)
		if !ok {
			continue
		}
		if block.Role == role {
			return block
		}
		for _, part := range [][]playbook.Step{block.Body, block.Rescue, block.Always} {
			if found := blockOf(role, part); found != nil {
				return found
			}
		}
	}
	return nil
}
