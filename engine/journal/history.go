package journal

import (
	"slices"
	"time"
)

// history is what the earlier sittings have recorded. Once read, it doesn't change.
type history struct {
	header header
	// length is that of the whole records, in bytes.
	length int64
	// sittings are the first run, and each resumed one that recorded something. They count from 1.
	sittings []sitting
	key      string
	outlines map[string]*outline
	answers  map[[2]string]*answer // by play and name
	entries  map[[2]string]*entry  // by step and host
	// ordered has the entries as they first came, and shared those that ran once for a batch, by step.
	ordered []*entry
	shared  map[string][]*entry
	records int
	order   stepOrder

	// stops are the entries at which a host stopped, and restarts the paths from which one goes on.
	stops    []*entry
	restarts map[string]bool
	// frontier is the place of the earliest of those, or nil. firm holds the paths of the replayed steps before
	// it, and of all that holds them. enclosing holds those of what holds an unfinished step.
	frontier        place
	firm, enclosing map[string]bool
}

// sitting is the time from one run's start to its last record.
type sitting struct{ from, to time.Time }

// entry is all that is known of one task on one host.
type entry struct {
	subject
	// last is the latest outcome of the whole task, and items those of an attempt that didn't succeed as a whole.
	last  *outcome
	items map[string]*outcome
	// unanswered holds, by item, what was started and has no outcome.
	unanswered map[string]*start
	// number is that of its latest record, and sitting that record's.
	number, sitting int

	// unfinished says that its host stopped there. mendable says that it failed into a `rescue` that is unfinished.
	unfinished, mendable bool
	// undone says why it has to run again, whatever its outcome was. halfUndone is set on a mendable one whose `rescue`
	// may have undone the tasks before it.
	undone, halfUndone *undoing
}

func newHistory() *history {
	return &history{
		sittings: []sitting{{}}, outlines: map[string]*outline{}, answers: map[[2]string]*answer{}, entries: map[[2]string]*entry{},
		shared: map[string][]*entry{},
	}
}

func (h *history) entryFor(s subject) *entry {
	key := [2]string{s.Step, s.Host}
	e := h.entries[key]
	if e == nil {
		e = &entry{}
		h.entries[key], h.ordered = e, append(h.ordered, e)
	}
	if s.Batch != nil && e.Batch == nil {
		h.shared[s.Step] = append(h.shared[s.Step], e)
	}
	h.records++
	e.subject, e.number, e.sitting = s, h.records, len(h.sittings)
	return e
}

func (h *history) addStart(s *start) {
	e := h.entryFor(s.subject)
	if e.unanswered == nil {
		e.unanswered = map[string]*start{}
	}
	e.unanswered[s.Item] = s
}

func (h *history) addOutcome(o *outcome) {
	e := h.entryFor(o.subject)
	o.sitting = len(h.sittings)
	if o.Item != "" {
		if e.items == nil {
			e.items = map[string]*outcome{}
		}
		e.items[o.Item] = o
		delete(e.unanswered, o.Item)
		return
	}
	e.last, e.unanswered, e.undone = o, nil, nil
	if o.Status == done || o.Status == skipped {
		e.items = nil
	}
}

// find returns the entry of a step on a host, or nil. With a batch, another of those hosts may have run it for all.
func (h *history) find(step, host string, batch []string) *entry {
	if own := h.entries[[2]string{step, host}]; own != nil || batch == nil {
		return own
	}
	for _, e := range h.shared[step] {
		if slices.ContainsFunc(batch, func(member string) bool { return slices.Contains(e.Batch, member) }) {
			return e
		}
	}
	return nil
}

// isInterrupted reports whether its latest attempt has no outcome as a whole.
func (e *entry) isInterrupted() bool {
	if e.last == nil || len(e.unanswered) > 0 {
		return true
	}
	return e.sitting > e.last.sitting
}

// settle works out where each host stopped, at the end of a sitting.
func (h *history) settle() {
	h.frontier, h.firm, h.enclosing = nil, map[string]bool{}, map[string]bool{}
	h.stops, h.restarts = nil, map[string]bool{}
	h.order = newStepOrder(h.outlines, h.ordered)
	byHost := map[string][]*entry{}
	for _, e := range h.ordered {
		byHost[e.Host] = append(byHost[e.Host], e)
		e.unfinished, e.mendable, e.halfUndone = false, false, nil
	}
	for _, e := range h.ordered {
		if !e.isInterrupted() && e.last.Status != failed {
			continue
		}
		// A host goes on after a failure by clear_host_errors, and in a later sitting where the step is no longer met.
		wentOn := slices.IndexFunc(byHost[e.Host], func(later *entry) bool {
			ordinary := later.last != nil && !later.last.Recovering
			return ordinary && later.number > e.number && slices.Compare(h.order.placeOf(later.Step), h.order.placeOf(e.Step)) > 0
		})
		e.unfinished = wentOn < 0 || byHost[e.Host][wentOn].sitting > e.sitting
		if wentOn < 0 {
			h.stopAt(e)
		} else {
			e.unanswered = nil
		}
	}
	h.settleCleanups(byHost)
	for _, e := range h.ordered {
		if e.last == nil {
			continue
		}
		if h.isPastFailure(e.Step) {
			e.last.pastFailure = true
		}
		if !e.unfinished && !e.last.pastFailure {
			h.firm[e.Step] = true
			addHolders(h.firm, e.Step)
		}
	}
}

// isPastFailure reports whether a step is one from which a host goes on, or is written after one.
func (h *history) isPastFailure(step string) bool {
	if h.frontier != nil && slices.Compare(h.order.placeOf(step), h.frontier) >= 0 {
		return true
	}
	for restart := range h.restarts {
		if h.order.isWrittenFrom(step, restart) {
			return true
		}
	}
	return false
}

// restartAt moves the frontier.
func (h *history) restartAt(step string) {
	if at := h.order.placeOf(step); h.frontier == nil || slices.Compare(at, h.frontier) < 0 {
		h.frontier = at
	}
	h.restarts[step] = true
	addHolders(h.enclosing, step)
}

// stopAt notes where a host stopped. If the step is in a `rescue`, the task that failed first may be mended too, and it runs
// again where the `rescue` has only passed its failure on.
func (h *history) stopAt(e *entry) {
	h.stops = append(h.stops, e)
	h.restartAt(e.Step)
	if e.last == nil {
		return
	}
	cause := h.find(e.last.Rescuing, e.Host, []string{e.Host})
	if cause == nil || cause.last == nil || cause.last.Status != rescued || cause.number >= e.number {
		return
	}
	cause.mendable = true
	cause.unfinished = cause.unfinished || e.unfinished && e.last.PassesOn
	h.stopAt(cause)
}

func addHolders(paths map[string]bool, step string) {
	for holder := holderOf(step); holder != "" && !paths[holder]; holder = holderOf(holder) {
		paths[holder] = true
	}
}
