package strategy

import (
	"goplay/engine/internal/playbook"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// lookAhead tells the connections which modules the play is all but sure to call, so that a new host can be sent
// their code while earlier tasks run. It evaluates nothing: a task with a condition or a delegate doesn't count.
func (r *Run) lookAhead(play *playbook.Play) {
	var requests []*module.Request
	for _, section := range play.Sections {
		requests = r.appendLikely(requests, section)
	}
	r.Expect(requests)
}

func (r *Run) appendLikely(requests []*module.Request, steps []playbook.Step) []*module.Request {
	for _, step := range steps {
		switch step := step.(type) {
		case *playbook.Block:
			requests = r.appendLikely(r.appendLikely(requests, step.Body), step.Always)
		case *playbook.Task:
			if step.Entry != nil && step.Entry.Module != nil && r.isLikely(step) {
				requests = append(requests, &module.Request{Module: step.Entry.Module.Name, Args: step.Args})
			}
		}
	}
	return requests
}

func (r *Run) isLikely(t *playbook.Task) bool {
	if t.Setting(playbook.When) != nil || t.Setting(playbook.DelegateTo) != nil || r.StartAtTask != "" {
		return false
	}
	var tags []string
	for _, setting := range t.Settings(playbook.Tags) {
		tags = append(tags, value.Strings(setting.Value)...)
	}
	return playbook.Selected(tags, r.Settings.Tags, r.Settings.SkipTags)
}
