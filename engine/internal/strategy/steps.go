package strategy

import (
	"path"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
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
	run := func() { b.runSteps(block.Body, hosts) }
	if b.selectsAny(block.Rescue) {
		run = func() { b.runWithRescue(block, hosts) }
	}
	outer := len(hosts) > 0 && hosts[0].cleanupNext
	cleans := b.selectsAny(block.Always)
	setCleanupNext(hosts, cleans)
	if cleans {
		b.withCleanup(hosts, run, func(hosts []*hostRun) {
			setCleanupNext(hosts, false)
			b.runSteps(block.Always, hosts)
		})
	} else {
		run()
	}
	setCleanupNext(hosts, outer)
	for _, h := range hosts {
		if h.forfeits = 0; block.Role == nil {
			continue
		}
		if h.leaving == block.Role {
			h.leaving = nil
		}
		if _, ran := h.rolesRun[block.Role.Key]; ran && h.active() {
			h.rolesRun[block.Role.Key] = true
		}
	}
}

func (b *batch) runWithRescue(block *playbook.Block, hosts []*hostRun) {
	for _, h := range hosts {
		h.rescues++
	}
	var preview func()
	if b.Runner.Plan != nil {
		preview = b.previewRescue(block, hosts)
	}
	b.runSteps(block.Body, hosts)
	if preview != nil {
		preview()
	}
	var rescued []*hostRun
	for _, h := range hosts {
		if h.rescues--; !b.halted() && h.resumes() {
			rescued = append(rescued, h)
		}
	}
	b.runSteps(block.Rescue, rescued)
}

// withCleanup calls run, and then cleanup for the hosts that failed too. Those are failing again afterwards.
func (b *batch) withCleanup(hosts []*hostRun, run func(), cleanup func([]*hostRun)) {
	for _, h := range hosts {
		h.cleanups++
	}
	run()
	resumed := map[*hostRun]int{}
	for _, h := range hosts {
		if h.cleanups--; h.resumes() {
			resumed[h] = h.pardonsAtFailure
		}
	}
	cleanup(active(hosts))
	for h, pardons := range resumed {
		if h.pardons == pardons {
			h.failing = true
		}
	}
}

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
	hosts = filter(hosts, func(h *hostRun) bool { return h.leaving == nil || t.Handler })
	if t.Role != nil && !t.Role.AllowDuplicates && !t.Handler {
		hosts = filter(hosts, func(h *hostRun) bool { return !h.rolesRun[t.Role.Key] })
	}
	if len(hosts) == 0 || t.Handler {
		return hosts
	}
	if !b.selects(t) {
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
	return &task.Job{Task: t, Host: h.Host, Play: b.vars, Scope: scope, Emit: b.Emit, Doubt: h.doubts.reason}, err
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
