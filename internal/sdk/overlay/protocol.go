package overlay

import "sync"

// ReplyKey is the key of a module's result that holds the Reply, as JSON.
const ReplyKey = "_goplay_plan"

// Request is what travels in module.Request.Plan, as JSON.
type Request struct {
	// Session names the State that the module is to see. Without one it sees the machine as it is.
	Session string
	// Deltas are the session's latest, and From counts those before them.
	From   int
	Deltas []*Delta
	// Hide says that the task has read a secret, or has no_log or `diff: false`.
	// ShowPrivate lets the content of a file show although not everybody may read it.
	Hide, ShowPrivate bool
	// WantsBootID asks for Reply.BootID.
	WantsBootID bool
}

// Reply is what one module would do.
type Reply struct {
	// Behind, if set, says that the module didn't run, since the agent has only that many of the session's deltas.
	Behind *int
	Delta
	// Before holds what is on disk for the changed files that no earlier task changed.
	Before map[string]*Node
	// ReadHidden says that its result may hold content that is hidden, or that not everybody may read.
	ReadHidden bool
	// SawPlanned says that what earlier tasks would have done has had a say in its result.
	SawPlanned bool
	// Undecided says why the outcome can't be known. Nothing else counts then.
	Undecided string
	// WouldRun says that it would start a command. Partial says that only the status of its result is known.
	WouldRun, Partial bool
	// MayDoMore says that it may change more of the same kind than it can name yet.
	MayDoMore bool
	// Backup says that it would keep a dated copy of the files that it replaces.
	Backup bool
	// BootID is random, is known only on the machine, and lasts until that restarts.
	BootID string
}

// replica is this process's copy of a session's State.
type replica struct {
	mutex   sync.Mutex
	state   State
	applied int
}

// replicas holds a *replica for each session.
var replicas sync.Map

func replicaOf(session string) *replica {
	if session == "" {
		return &replica{}
	}
	known, _ := replicas.LoadOrStore(session, &replica{})
	return known.(*replica)
}

// catchUp applies the request's deltas, and reports whether no earlier ones are missing.
func (r *replica) catchUp(request *Request) bool {
	if r.applied < request.From {
		return false
	}
	for r.applied < request.From+len(request.Deltas) {
		r.state.Apply(request.Deltas[r.applied-request.From])
		r.applied++
	}
	return true
}
