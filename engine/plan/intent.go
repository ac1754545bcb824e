package plan

import "slices"

// intent is one change that a job would make, in the form that apply compares. A part that can't be foreseen is "".
//
// Hosts that delegate a task to one machine race for its changes, so intents belong to the task and the machine, and not
// to the host whose job happened to come first.
type intent struct {
	// label is for messages. secret says that it may have been made from one.
	label  string
	secret bool
	// machine is the key of where the change happens, and subject what changes there.
	machine, subject string
	// The run must find the subject as before, and would leave it as after.
	before, after version
	// seen must still hold when apply starts, but earlier tasks of the run may alter it in ways that the plan doesn't follow.
	seen string
	// file is the history of the subject, if that is one.
	file *fileHistory
}

// version is a file's attributes and digest, or the state of anything else.
type version struct{ state, content string }

// removed is the `after` of anything that goes.
var removed = version{state: "removed"}

func (v version) allows(actual version) bool {
	return (v.state == "" || v.state == actual.state) && (v.content == "" || v.content == actual.content)
}

// settled leaves out what depends on the order of the hosts that change the same file. That is known only in the end.
func (i intent) settled() intent {
	if i.file != nil && i.file.changedByMany {
		i.before, i.after.content = version{}, ""
		i.seen = i.file.onDisk
	}
	return i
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
	// arguments are those of its items that no overlay has simulated, with whatever else decides what they do.
	arguments string
}

type stepKey struct{ host, address string }

// allowance holds a plan's intents.
type allowance map[allowanceKey][]intent

type allowanceKey struct{ address, place, machine, subject string }

func allowanceOf(steps map[stepKey]*step) allowance {
	allowed := allowance{}
	for _, s := range steps {
		for _, planned := range s.intents {
			key := allowanceKey{s.address, s.place, planned.machine, planned.subject}
			allowed[key] = append(allowed[key], planned.settled())
		}
	}
	return allowed
}

// has reports whether a task may make a change.
func (a allowance) has(address, place string, actual intent) bool {
	allows := func(planned intent) bool {
		return planned.before.allows(actual.before) && planned.after.allows(actual.after)
	}
	return slices.ContainsFunc(a[allowanceKey{address, place, actual.machine, actual.subject}], allows) ||
		slices.ContainsFunc(a[allowanceKey{address, place, actual.machine, ""}], allows)
}
