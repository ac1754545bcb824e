// Package event defines what a run reports. The engine prints nothing: every output subscribes to these.
package event

import (
	"time"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// Event is a pointer to one of this package's event types.
type Event interface{ event() }

// Subscriber receives events in order, from one goroutine at a time. It must not change them.
type Subscriber interface{ Handle(Event) }

// Task identifies one task. All events of that task share the pointer.
type Task struct {
	ID   string // a UUID
	Name string // as the banner shows it: "role : name"
	// Action is the module as it was written; Module is its fully qualified name.
	Action, Module string
	Role           string
	Pos            diag.Pos
	Args           *value.Dict // not yet evaluated; nil under no_log
	Tags           []string
	Handler        bool
	Loop           bool
	CheckMode      bool
	NoLog          bool
	Source         Source
}

// Source is the engine's own object behind an event, which it describes to callback plugins.
type Source any

// Status is how a task ended on a host.
type Status uint8

// The statuses. Whether anything changed is a separate matter.
const (
	OK Status = iota
	Skipped
	Failed
	Unreachable
)

// PlaybookStart opens each playbook named on the command line.
type PlaybookStart struct {
	Path   string
	Plays  int
	Source Source
}

// PlayStart opens a play, once for each batch of `serial`.
type PlayStart struct {
	ID, Name  string
	Pattern   string
	Pos       diag.Pos
	Hosts     []string
	CheckMode bool
	// Lockstep is false under the free strategies, where results of several tasks interleave.
	Lockstep bool
	Source   Source
}

// NoHostsMatched follows the start of a play that has no hosts.
type NoHostsMatched struct{}

// NoHostsRemaining says that failures ended the play.
type NoHostsRemaining struct{}

// TaskStart opens a task or a handler: once under lockstep, otherwise once for each host.
type TaskStart struct{ Task *Task }

// HostStart says that a task began on a host.
type HostStart struct {
	Task *Task
	Host string
}

// Outcome is what a task, or one item of its loop, gave on a host. no_log has been applied to it.
type Outcome struct {
	Task *Task
	// Module is the task's, or the one that its templated action named on this host.
	Module string
	Host   string
	// DelegatedTo and DelegatedAddress are the delegate's inventory name and its ansible_host.
	DelegatedTo, DelegatedAddress string
	Status                        Status
	Changed                       bool
	// Data is the result as a callback of Ansible's gets it: without `failed`, `skipped` and internal keys, but with
	// `warnings`, `deprecations`, `diff`, `invocation` and, after a loop, `results`.
	Data *value.Dict
	// Args are the task's arguments as they were evaluated, or nil.
	Args *value.Dict
	// AlwaysShow asks for Data at any verbosity, indented, as debug does. NeverShow is the opposite, as for facts.
	AlwaysShow, NeverShow bool
	// Error is the fault in the user's input that failed the task, if one did. See diag.Locate.
	Error error
}

// Result ends a task on a host.
type Result struct {
	Outcome
	Ignored bool // by ignore_errors or ignore_unreachable
	Took    time.Duration
}

// ItemResult ends one item of a loop.
type ItemResult struct {
	Outcome
	Label value.Value
}

// Retry says that `until` was not met, and the task will run again.
type Retry struct {
	Outcome
	Left int
}

// Diff precedes the Result or ItemResult of a change that was made in diff mode.
type Diff struct {
	Task  *Task
	Host  string
	Diffs []*value.Dict
}

// AsyncState is the state of a polled job.
type AsyncState uint8

// The states of a polled job.
const (
	AsyncRunning AsyncState = iota
	AsyncOK
	AsyncFailed
)

// AsyncPoll reports on a job that `poll` is waiting for.
type AsyncPoll struct {
	Task  *Task
	Host  string
	JobID string
	State AsyncState
	Data  *value.Dict
}

// CommandOutput is a piece of a running command's output. It is only sent when asked for.
type CommandOutput struct {
	Task   *Task
	Host   string
	Stderr bool
	Text   string
}

// Included says that a dynamic include was loaded for some hosts.
type Included struct {
	Task    *Task
	Path    string // or the role's name
	Hosts   []string
	Label   value.Value
	HasItem bool
}

// Notified says that a handler will run on a host.
type Notified struct {
	Handler *Task
	Host    string
}

// Warning goes to standard error, once for each distinct text and place.
type Warning struct {
	Text       string
	Pos        diag.Pos
	Deprecated bool
}

// Fault is an error that did not belong to a task's result, and did not end the run.
type Fault struct{ Error error }

// Message is a line for standard output, shown at this verbosity or above.
type Message struct {
	Text      string
	Verbosity int
}

// HostStats is a host's line in the recap.
type HostStats struct {
	Host                                                        string
	OK, Changed, Unreachable, Failed, Skipped, Rescued, Ignored int
}

// Recap ends a playbook. Custom holds what set_stats stored, by host, and under "_run" for the whole run.
type Recap struct {
	Hosts     []HostStats // sorted by name
	Custom    *value.Dict
	CheckMode bool
}

func (*PlaybookStart) event()    {}
func (*PlayStart) event()        {}
func (*NoHostsMatched) event()   {}
func (*NoHostsRemaining) event() {}
func (*TaskStart) event()        {}
func (*HostStart) event()        {}
func (*Result) event()           {}
func (*ItemResult) event()       {}
func (*Retry) event()            {}
func (*Diff) event()             {}
func (*AsyncPoll) event()        {}
func (*CommandOutput) event()    {}
func (*Included) event()         {}
func (*Notified) event()         {}
func (*Warning) event()          {}
func (*Fault) event()            {}
func (*Message) event()          {}
func (*Recap) event()            {}
