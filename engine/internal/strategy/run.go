// Package strategy runs plays: it decides which hosts run which task, and applies the results to the run's state.
//
// A play's steps are interpreted as the tree that they are, for a set of hosts at a time. The linear strategy does so
// once, for the whole batch. The free ones do so once for each host, side by side, taking turns to hold the state.
//
// What holds throughout:
//   - Run.mu is held by whoever walks the tree, except while that waits for tasks. Tasks never touch the state: they
//     read snapshots, and their results are applied by the walker, one at a time.
//   - A block runs its body for all its hosts, then its `rescue` for those that failed, then its `always` for both.
//     That gives Ansible's lockstep order without a state machine for each host.
//   - Nothing here knows of plans. A mode wraps the Executor, and is asked through Hooks.
package strategy

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// Run is the state of one invocation, across its playbooks.
type Run struct {
	*task.Runner
	// Executor is the Runner, or a mode around it.
	Executor task.Executor
	Hooks    Hooks
	// Debugger is nil where nobody can be asked.
	Debugger Debugger
	Loader   *playbook.Loader
	Store    *vars.Store
	// Emit is safe to call from any goroutine.
	Emit func(event.Event)
	// StartAtTask skips the tasks before the one that it names. Step asks before each task.
	StartAtTask string
	Step        bool

	// mu is held by whoever interprets steps, except while that waits for tasks.
	mu                  sync.Mutex
	playbooks           int
	stats               map[string]*event.HostStats
	custom              value.Dict
	failed, unreachable map[string]bool
	// rescuedFromFatal counts the hosts that another's fatal error failed in the latest batch, and a `rescue` let go
	// on. They are out of later plays, but don't make this one fail.
	rescuedFromFatal int
}

// Playbook runs a playbook to its recap, and returns Ansible's exit code.
func (r *Run) Playbook(ctx context.Context, book *playbook.Playbook) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stats == nil {
		r.stats, r.failed, r.unreachable = map[string]*event.HostStats{}, map[string]bool{}, map[string]bool{}
	}
	r.Emit(&event.PlaybookStart{Path: book.Path, Plays: len(book.Plays), Source: book})
	aborted := false
	address := &playbook.Address{Level: playbook.AtPlaybook, Index: r.playbooks}
	r.playbooks++
	r.expectPython(book)
	for i, play := range book.Plays {
		r.lookAhead(play)
		end, err := r.play(ctx, play, address.Child(playbook.AtPlay, i))
		if err != nil {
			return diag.ExitCode(err), err
		}
		aborted = end == playAborted
		if end >= allHostsFailed {
			break
		}
	}
	if err := r.writeRetryFile(book); err != nil {
		r.Emit(&event.Warning{Text: err.Error()})
	}
	r.recap()
	switch {
	case aborted:
		return diag.ExitFailed, nil
	case len(r.unreachable) > 0:
		return diag.ExitUnreachable, nil
	case len(r.failed) > r.rescuedFromFatal:
		return diag.ExitFailed, nil
	}
	return 0, nil
}

func (r *Run) statsOf(host string) *event.HostStats {
	if r.stats[host] == nil {
		r.stats[host] = &event.HostStats{Host: host}
	}
	return r.stats[host]
}

func (r *Run) recap() {
	recap := &event.Recap{Custom: r.custom.Copy(), CheckMode: r.Settings.Check}
	for _, stats := range r.stats {
		recap.Hosts = append(recap.Hosts, *stats)
	}
	slices.SortFunc(recap.Hosts, func(a, b event.HostStats) int { return cmp.Compare(a.Host, b.Host) })
	r.Emit(recap)
}

// setStats stores what set_stats gave, for a host or for "_run".
func (r *Run) setStats(owner string, data *value.Dict, aggregate bool) {
	stats := r.custom.Dict(owner).Copy()
	for key, v := range data.All() {
		if old, known := stats.Find(key); known && aggregate {
			v = sum(old, v)
		}
		stats.Put(key, v)
	}
	r.custom.Put(owner, stats)
}

// sum adds values of one type. Ansible keeps the first of two that differ in type.
func sum(a, b value.Value) value.Value {
	if value.TypeName(a) != value.TypeName(b) {
		return a
	}
	switch x := a.(type) {
	case int:
		if y, ok := b.(int); ok {
			return x + y
		}
	case float64:
		return x + b.(float64)
	case *value.List:
		return value.NewList(slices.Concat(x.Items, value.Listed(b))...)
	case *value.Dict:
		return value.Merged(x, b.(*value.Dict))
	}
	if text, ok := value.AsString(a); ok {
		return text + value.Str(b)
	}
	return b
}
