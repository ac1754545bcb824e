package strategy

import (
	"path"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/internal/diag"
	"goplay/internal/event"
)

func (b *batch) runSteps(steps []playbook.Step, hosts []*hostRun) {
	for _, step := range steps {
		if hosts = active(hosts); len(hosts) == 0 || b.halted() {
			return
		}
		b.runStep(step, hosts)
	}
}

func (b *batch) runStep(step playbook.Step, hosts []*hostRun) {
	switch step := step.(type) {
	case *playbook.Block:
		b.runBlock(step, hosts)
	case *playbook.Task:
		if hosts = b.due(step, active(hosts)); len(hosts) > 0 {
			b.runTask(step, hosts)
		}
	}
}

func (b *batch) runBlock(block *playbook.Block, hosts []*hostRun) {
	if len(block.Rescue) == 0 {
		b.runSteps(block.Body, hosts)
	} else {
		for _, h := range hosts {
			h.rescuable++
		}
		b.runSteps(block.Body, hosts)
		var rescued []*hostRun
		for _, h := range hosts {
			if h.rescuable--; h.failing && !h.gone && !b.halted() {
				h.failing, rescued = false, append(rescued, h)
			}
		}
		b.runSteps(block.Rescue, rescued)
	}
	if len(block.Always) > 0 {
		b.despiteFailure(hosts, func(hosts []*hostRun) { b.runSteps(block.Always, hosts) })
	}
	if block.Role != nil {
		for _, h := range hosts {
			if h.leaving == block.Role {
				h.leaving = nil
			}
			if _, ran := h.rolesRun[block.Role.Key]; ran && h.active() {
				h.rolesRun[block.Role.Key] = true
			}
		}
	}
}

// despiteFailure lets failing hosts join in, and leaves them failing afterwards.
func (b *batch) despiteFailure(hosts []*hostRun, run func([]*hostRun)) {
	failing := filter(hosts, func(h *hostRun) bool { return h.failing })
	for _, h := range failing {
		h.failing = false
		h.cleaning++
	}
	run(active(hosts))
	for _, h := range failing {
		h.failing = true
		h.cleaning--
	}
}

// due returns the hosts on which a task is to run, given tags, --start-at-task, --step and roles that have run.
func (b *batch) due(t *playbook.Task, hosts []*hostRun) []*hostRun {
	hosts = filter(hosts, func(h *hostRun) bool { return h.leaving == nil || t.Handler })
	if t.Role != nil && !t.Role.AllowDuplicates && !t.Handler {
		hosts = filter(hosts, func(h *hostRun) bool { return !h.rolesRun[t.Role.Key] })
	}
	if len(hosts) == 0 || t.Handler {
		return hosts
	}
	tags, err := b.Tags(b.vars, &t.Context)
	if err != nil {
		b.abort(diag.Syntaxf(t.Pos, "%w", err))
		return nil
	}
	if !playbook.Selected(tags, b.Settings.Tags, b.Settings.SkipTags) {
		return nil
	}
	if b.StartAtTask != "" && t != b.plan.Play.Gather {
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

// job prepares a task for a host.
func (b *batch) job(t *playbook.Task, h *hostRun) (*task.Job, error) {
	scope, err := b.vars.Scope(&t.Context, h.Host)
	scope.TaskFile = t.Pos.File
	return &task.Job{Task: t, Host: h.Host, Play: b.vars, Scope: scope, Emit: b.Emit}, err
}

// describe returns the task as events show it, with its name evaluated for the first host.
func (b *batch) describe(t *playbook.Task, first *task.Keywords) *event.Task {
	name := t.Title(nameOf(first, t.Name))
	if known := b.events[t]; known != nil && known.Name == name {
		return known
	}
	quiet := *first // a bad keyword is reported by the task itself
	described := &event.Task{
		ID: event.NewID(), Name: name, Action: t.Action, Pos: t.Pos, Handler: t.Handler, Loop: t.Loop != nil,
		CheckMode: quiet.Bool(playbook.CheckMode, b.Settings.Check), NoLog: quiet.Bool(playbook.NoLog, b.Settings.NoLog) || quiet.Err != nil,
	}
	described.Tags, _ = b.Tags(b.vars, &t.Context) // reported by due
	if !described.NoLog {
		described.Args = t.Args
	}
	if t.Entry != nil {
		described.Module = t.Entry.Name
	}
	if t.Role != nil {
		described.Role = t.Role.QualifiedName()
	}
	if !b.plan.lockstep {
		b.events[t] = described
	}
	return described
}
