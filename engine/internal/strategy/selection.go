package strategy

import (
	"path"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/diag"
)

// selectsAny reports whether the tags leave anything of steps. A `rescue` that they empty rescues nobody.
func (b *batch) selectsAny(steps []playbook.Step) bool {
	return slices.ContainsFunc(steps, func(step playbook.Step) bool {
		if block, ok := step.(*playbook.Block); ok {
			return block.Role != nil || b.selectsAny(block.Body) || b.selectsAny(block.Rescue) || b.selectsAny(block.Always)
		}
		return b.selects(step.(*playbook.Task))
	})
}

func (b *batch) selects(t *playbook.Task) bool {
	tags, err := b.Tags(b.vars, &t.Context)
	if err != nil {
		b.abort(diag.Syntaxf(t.Pos, "%w", err))
	}
	return t.Handler || err == nil && playbook.Selected(tags, b.Settings.Tags, b.Settings.SkipTags)
}

// due returns the hosts on which a task is to run, given tags, --start-at-task, --step and roles that have run.
func (b *batch) due(t *playbook.Task, hosts []*hostRun) []*hostRun {
	hosts = filter(hosts, func(h *hostRun) bool { return h.endedRole == nil || t.Handler })
	if t.Role != nil && !t.Role.AllowDuplicates && !t.Handler {
		hosts = filter(hosts, func(h *hostRun) bool { return !h.rolesRun[t.Role.Key] })
	}
	if len(hosts) == 0 || t.Handler {
		return hosts
	}
	if !b.selects(t) {
		return nil
	}
	if b.StartAtTask != "" && t != b.setup.Play.Gather {
		if !b.startsHere(t) {
			return nil
		}
		b.StartAtTask = ""
	}
	if b.Step && t.Kind != playbook.Meta && !b.confirm(t) {
		return nil
	}
	return hosts
}

func (b *batch) startsHere(t *playbook.Task) bool {
	name := t.RawName()
	// A task's name is no path, so a slash must be a character like any other.
	plain := strings.NewReplacer("/", "\x00", `\`, `\\`)
	for _, candidate := range []string{name, t.Title(name)} {
		matched, _ := path.Match(plain.Replace(b.StartAtTask), strings.ReplaceAll(candidate, "/", "\x00")) // a bad pattern matches nothing
		if matched || candidate == b.StartAtTask {
			return true
		}
	}
	return false
}

func (b *batch) confirm(t *playbook.Task) bool {
	title := t.Title(t.RawName())
	answer, err := b.Prompt(b.ctx, "Perform task: TASK: "+title+" (N)o/(y)es/(c)ontinue: ", true)
	if err != nil {
		b.abort(diag.Errorf(t.Pos, "--step needs an answer: %w", err))
	}
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "c", "continue":
		b.Step = false
		return true
	case "y", "yes":
		return true
	}
	return false
}
