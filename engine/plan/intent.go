package plan

import (
	"cmp"
	"slices"
)

// intent is one change that a job would make, in the form that apply compares. A part that can't be foreseen is "".
type intent struct {
	// label is for messages.
	label string
	// subject is what changes. The run must find it as before, and would leave it as after.
	subject, before, after string
	// seen must still hold when apply starts, but earlier tasks of the run may alter it in ways that the plan doesn't follow.
	seen string
}

// removed is the `after` of anything that goes.
const removed = "removed"

func (i intent) allows(actual intent) bool {
	agrees := func(planned, actual string) bool { return planned == "" || planned == actual }
	return agrees(i.subject, actual.subject) && agrees(i.before, actual.before) && agrees(i.after, actual.after)
}

// step is what the plan expects of one job.
type step struct {
	stepKey
	// place and name are the task's, as it was written.
	place, name string
	status      Status
	// open says that the plan doesn't know what it does, and mayDoMore that it may add to its intents.
	open, mayDoMore bool
	intents         []intent
	// arguments are those of its items that no overlay has simulated.
	arguments string
}

type stepKey struct{ host, address string }

// allowed indexes a step's intents by their subjects.
type allowed struct {
	bySubject map[string][]intent
	more      bool
}

// allowed gives nothing for a nil step.
func (s *step) allowed() allowed {
	s = cmp.Or(s, &step{})
	index := allowed{bySubject: map[string][]intent{}, more: s.mayDoMore}
	for _, planned := range s.intents {
		index.bySubject[planned.subject] = append(index.bySubject[planned.subject], planned)
	}
	return index
}

func (a allowed) has(actual intent) bool {
	allows := func(planned intent) bool { return planned.allows(actual) }
	if slices.ContainsFunc(a.bySubject[actual.subject], allows) || slices.ContainsFunc(a.bySubject[""], allows) {
		return true
	}
	return a.more && actual.after != removed
}
