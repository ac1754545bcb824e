package explain

import (
	"context"
	"fmt"
	"slices"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/engine/journal"
)

// reviewer follows a journal's run.
type reviewer struct{ *Explainer }

func (x *Explainer) throughJournal(ctx context.Context, book *playbook.Playbook) ([]Explanation, error) {
	if err := x.Journal.Begin(ctx, []*playbook.Playbook{book}); err != nil {
		return nil, err
	}
	if _, err := x.run.Playbook(ctx, book); err != nil {
		return nil, err
	}
	if x.latest == nil {
		return nil, fmt.Errorf("the journal holds nothing of the host '%s'", x.Host)
	}
	play := x.latest.Task.Play
	scope, err := x.latest.Play.Scope(&play.Context, x.latest.Host)
	if err != nil {
		return nil, err
	}
	last, names := x.evaluate("where the run left it, in "+x.playName(play), scope, play)
	level, _ := scope.LevelOf(x.Variable)
	gained := level == vars.SetFacts || level == vars.IncludedVars || level == vars.Facts
	switch {
	case gained && len(names) == 1:
		x.addIfChanged(last)
	case len(x.explained) == 0:
		last.Doubts = append(last.Doubts, "no task read it, so this is by the files and options as they are now")
		x.explained = append(x.explained, last)
	}
	return x.explained, nil
}

// Before implements journal.Reviewer.
func (r reviewer) Before(job *task.Job, seen journal.Seen) {
	if job.Host.Name != r.Host {
		return
	}
	r.latest = job
	if !seen.Read(r.Variable) {
		return
	}
	e, names := r.evaluate("in "+r.playName(job.Task.Play), job.Scope, nil)
	for _, name := range names {
		switch {
		case seen.Differs(name):
			e.Value, e.Unknown = nil, "the journal doesn't hold it: '"+name+"' is not what it was in the run"
		case seen.IsUnchecked(name):
			e.Doubts = append(e.Doubts, "the journal can't tell whether '"+name+"' has changed since the run")
		}
	}
	if n := len(r.explained); n == 0 || e.Where != r.explained[n-1].Where || !e.saysTheSameAs(&r.explained[n-1]) {
		r.explained = append(r.explained, e)
	}
	latest := &r.explained[len(r.explained)-1]
	if name := taskName(job.Task); !slices.Contains(latest.UsedBy, name) {
		latest.UsedBy = append(latest.UsedBy, name)
	}
}

// Lost implements journal.Reviewer.
func (r reviewer) Lost(job *task.Job) {
	r.gains.doubt(everyHost, vars.SetFacts, stepName(job.Task)+", whose result the journal has not kept")
}
