// Package explain traces one variable on one host through a playbook. It goes through the plays as a mode of the
// engine that connects to nothing: it works out what only sets variables (forecast.go), or takes a journal's word for
// every result. Where neither tells the value, it says so.
package explain

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/strategy"
	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/engine/journal"
	"goplay/engine/origin"
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/templating"
)

// Definition is one place that sets a variable.
type Definition struct {
	Level string
	Pos   diag.Pos
	// Written is the value before it is evaluated, or nil with Unknown. Secret says that it is one.
	Written         value.Value
	Unknown, Secret bool
}

// Explanation is a variable as one stretch of a playbook sees it.
type Explanation struct {
	Where string
	// Definitions has the winner first, and then those that it overrides.
	Definitions []Definition
	Value       value.Value
	Secret      bool
	// Unknown says why there is no Value, and MayQuote that this is an error, which may hold a part of one.
	Unknown  string
	MayQuote bool
	// Doubts list what may have given it another value, and could not be followed.
	Doubts []string
	// UsedBy lists the tasks that read it, by a journal's word.
	UsedBy []string
}

// Explainer explains Variable on Host. Set those, and give it to the engine.
type Explainer struct {
	Variable, Host string
	// Journal, if set, has the results of a run.
	Journal *journal.Journal

	run     *strategy.Run
	origins origin.Tracker
	numbers map[*playbook.Play]int

	// mutex guards the rest, and lets one job through at a time.
	mutex     sync.Mutex
	gains     gains
	explained []Explanation
	// latest is the host's latest job.
	latest *task.Job
}

// Attach puts the Explainer at the run's seams, and returns the monitor of the templates that belong to no task.
func (x *Explainer) Attach(run *strategy.Run) templating.Monitor {
	x.run, x.origins.Files = run, run.Files
	run.Settings.RetryFilesEnabled = false
	run.Store.Cache = readOnlyCache{run.Store.Cache}
	if x.Journal != nil {
		x.Journal.Review = reviewer{x}
		x.Journal.Attach(run)
		run.Executor = follower{x, run.Executor}
	} else {
		mode := &forecast{Explainer: x, next: run.Executor, mayHaveFailed: map[string]bool{}}
		run.Executor, run.Hooks = follower{x, mode}, mode
	}
	return inertMonitor{}
}

// Outside explains the variable outside any play.
func (x *Explainer) Outside() ([]Explanation, error) {
	x.run.Store.EnterPlaybookDir(x.run.Settings.PlaybookDir)
	scope, err := x.run.Store.HostScope(x.run.Inventory.Host(x.Host))
	if err != nil {
		return nil, err
	}
	return []Explanation{x.explain("outside any play", scope, nil)}, nil
}

// Through explains it at the start of each play for the host, and again wherever it changes. With a journal, it
// explains it for the tasks that read it.
func (x *Explainer) Through(ctx context.Context, book *playbook.Playbook) ([]Explanation, error) {
	x.numbers = map[*playbook.Play]int{}
	for i, play := range book.Plays {
		x.numbers[play] = i + 1
	}
	if x.Journal != nil {
		return x.throughJournal(ctx, book)
	}
	for _, play := range book.Plays {
		// One at a time, so that a play which can't be followed hides none of the others.
		_, err := x.run.Playbook(ctx, &playbook.Playbook{Path: book.Path, Plays: []*playbook.Play{play}})
		if ctx.Err() != nil {
			return nil, err
		}
		x.endPlay(play, err)
	}
	return x.explained, nil
}

func (x *Explainer) playName(play *playbook.Play) string {
	return fmt.Sprintf("play %d (%s)", x.numbers[play], play.Pos)
}

func taskName(t *playbook.Task) string { return fmt.Sprintf("'%s' (%s)", t.Title(t.RawName()), t.Pos) }

// observe explains the variable as a job sees it. A play starts once its facts are gathered.
func (x *Explainer) observe(job *task.Job) {
	play := job.Task.Play
	if job.Host.Name != x.Host || job.Task == play.Gather {
		return
	}
	if x.latest == nil {
		scope, _ := job.Play.Scope(&play.Context, job.Host) // the job's own would have had the error
		x.explained = append(x.explained, x.explain("in "+x.playName(play), scope, play))
	}
	x.latest = job
	x.addIfChanged(x.explain("from the task "+taskName(job.Task), job.Scope, play))
}

func (x *Explainer) endPlay(play *playbook.Play, failure error) {
	latest, host := x.latest, x.run.Inventory.Host(x.Host)
	x.latest = nil
	switch {
	case failure != nil:
		x.explained = append(x.explained, Explanation{Where: "in " + x.playName(play), Unknown: atRunTime + "the play can't be followed: " + failure.Error()})
		x.gains.doubt(everyHost, vars.SetFacts, "the rest of "+x.playName(play))
	case latest != nil:
		scope, _ := latest.Play.Scope(&play.Context, host) // as in observe
		x.addIfChanged(x.explain("at the end of "+x.playName(play), scope, play))
	case x.mayBeFor(play):
		scope, _ := x.run.Store.NewPlay(play, nil, x.run.Files).Scope(&play.Context, host) // the play has run without an error
		x.explained = append(x.explained, x.explain("in "+x.playName(play), scope, play))
	}
}

// mayBeFor is for a play that had no task for the host. The host may have joined a group that nothing could tell.
func (x *Explainer) mayBeFor(play *playbook.Play) bool {
	setup, err := x.run.SetUp(play, nil)
	if err != nil || x.run.Inventory.Host(x.Host) == nil {
		return false
	}
	return slices.Contains(strategy.HostNames(setup.Hosts), x.Host) || x.gains.doubtsGroups() && len(setup.Hosts) == 0
}

func (x *Explainer) addIfChanged(e Explanation) {
	if len(x.explained) == 0 || !e.saysTheSameAs(&x.explained[len(x.explained)-1]) {
		x.explained = append(x.explained, e)
	}
}

func (e *Explanation) saysTheSameAs(other *Explanation) bool {
	winner := func(e *Explanation) diag.Pos { return append(slices.Clip(e.Definitions), Definition{})[0].Pos }
	return e.Unknown == other.Unknown && winner(e) == winner(other) && value.Repr(e.Value) == value.Repr(other.Value) &&
		slices.Equal(e.Doubts, other.Doubts)
}

// follower is the Executor around the one that gives the results.
type follower struct {
	*Explainer
	next task.Executor
}

// Execute implements task.Executor.
func (f follower) Execute(ctx context.Context, job *task.Job) *task.Result {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.Journal == nil {
		f.observe(job)
	}
	result := f.next.Execute(ctx, job)
	if result.Abort == nil {
		f.gains.noteSetter(f.Explainer, job, result)
	}
	return result
}

// readOnlyCache is a fact cache that nothing is written to.
type readOnlyCache struct{ vars.FactCache }

func (readOnlyCache) Prepare() error                  { return nil }
func (readOnlyCache) Write(string, *value.Dict) error { return nil }
func (readOnlyCache) Remove(string) error             { return nil }
