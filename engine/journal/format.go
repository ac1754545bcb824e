package journal

import (
	"encoding/json"
	"time"
)

// A journal is lines of JSON: a header, and then records in the order in which they came. Lines are only ever added,
// and a later record about a thing replaces an earlier one. Every later release has to read what is declared here and
// in values.go, and to compute the digests of digest.go, so whatever changes their meaning needs a new formatVersion.

const formatVersion = 1

// header is the first line.
type header struct {
	Version int `json:"goplay_journal"`
	// Seed decides `order: shuffle`.
	Seed uint64     `json:"seed,string"`
	Run  conditions `json:"run"`
}

// conditions are the options that decide what a run's results mean.
type conditions struct {
	Release     string   `json:"release"`
	Check       bool     `json:"check,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	SkipTags    []string `json:"skip_tags,omitempty"`
	StartAtTask string   `json:"start_at_task,omitempty"`
}

// record is any further line. Besides At, it has exactly one field.
type record struct {
	At time.Time `json:"at"`
	// Resumed starts the records of another sitting.
	Resumed bool `json:"resumed,omitempty"`
	// Key is a vault that holds the key of every sealed body.
	Key     string   `json:"key,omitempty"`
	Outline *outline `json:"outline,omitempty"`
	Started *start   `json:"started,omitempty"`
	Outcome *outcome `json:"outcome,omitempty"`
	Answer  *answer  `json:"answer,omitempty"`
}

// outline lists the plays of the run, or the tasks of a play or an include. It gives each an ID that outlasts edits.
//
// A step's path is the IDs that lead to it, as in "0/4/item 2 1f3a/0": the first task that the third item of an
// include brought. Items and handlers are in no outline.
type outline struct {
	// Of is the path of what holds the steps, and "" for the run.
	Of    string         `json:"of"`
	Steps []outlinedStep `json:"steps"`
	// NextID has never been given.
	NextID int `json:"next_id"`
}

type outlinedStep struct {
	ID     int    `json:"id"`
	Digest string `json:"digest"`
	// Name is as it was written. Action is a task's module, or a play's hosts.
	Name   string `json:"name,omitempty"`
	Action string `json:"action,omitempty"`
	// Start is the digest of how a play begins.
	Start string `json:"start,omitempty"`
}

// subject is a task on a host, or one item of its loop.
type subject struct {
	Step string `json:"step"`
	Host string `json:"host"`
	Item string `json:"item,omitempty"`
	// Batch is set if the task runs once for all of these hosts. Host is then the one that was the first to try it.
	Batch []string `json:"batch,omitempty"`
	// Title is for people, and is as it was written.
	Title string `json:"title"`
	// Cleanups is set if it may have changed something in a `rescue` or an `always` that a failure led into.
	Cleanups []cleanup `json:"cleanups,omitempty"`
}

// cleanup is such a section, as one host went through it.
type cleanup struct {
	Host string `json:"host"`
	// Shared says that the failure may have been another host's.
	Shared bool `json:"shared,omitempty"`
	// From is the path of the block's first task, and To that of the section's. Place is where the former is written.
	From  string `json:"from"`
	To    string `json:"to"`
	Place string `json:"place"`
}

// start says that something is about to be asked of a host.
type start struct {
	subject
	Place string `json:"place"`
	// OnlyReads says that its module changes nothing.
	OnlyReads bool `json:"only_reads,omitempty"`
}

// status is how a task ended. A failure that ignore_errors or ignore_unreachable excuses counts as done.
type status string

const (
	done    status = "done"
	skipped status = "skipped"
	failed  status = "failed"
	// rescued is a failure that a `rescue` takes.
	rescued status = "rescued"
)

// outcome is how a task or an item ended.
type outcome struct {
	subject
	Status status `json:"status"`
	// Digest is that of the task as it was then.
	Digest string `json:"digest"`
	// By is the host that ran it, if that wasn't Host.
	By string `json:"by,omitempty"`
	// Advanced says that it asked something of a host that no earlier sitting had got done.
	Advanced bool `json:"advanced,omitempty"`
	// Recovering says that it ran because of a failure, or in spite of one. Rescuing is the path of the task whose
	// `rescue` it belongs to, and PassesOn says that it is only there to fail in that task's place.
	Recovering bool   `json:"recovering,omitempty"`
	Rescuing   string `json:"rescuing,omitempty"`
	PassesOn   bool   `json:"passes_on,omitempty"`
	// Secret says that it has no_log, or was made from a secret.
	Secret bool `json:"secret,omitempty"`
	// The body is a details. A failure that came from no result has none.
	body

	sitting int
	// pastFailure says that some sitting has ended with a host stopped at this step, or before it. Otherwise it is
	// firm: it saw the run as it was meant to be, and may not be edited.
	pastFailure bool
}

// answer is a variable of vars_prompt.
type answer struct {
	Play  string `json:"play"`
	Name  string `json:"name"`
	Typed bool   `json:"typed,omitempty"`
	// The body is a value. A private answer has none, unless it is sealed.
	body
}

// body is JSON, in clear or else encrypted with AES-256-GCM.
type body struct {
	Clear  json.RawMessage `json:"body,omitempty"`
	Sealed []byte          `json:"sealed,omitempty"`
}

func (b *body) isEmpty() bool { return b.Clear == nil && b.Sealed == nil }

// details are what an outcome needs to be replayed, and to tell whether it still holds.
type details struct {
	Result storedResult `json:"result"`
	Inputs inputs       `json:"inputs"`
	// Item is the digest of a secret item, whose key is only its position.
	Item string `json:"item,omitempty"`
	// Drawn is set for an item of a loop that has drawn something, such as a salt.
	Drawn *drawnItem `json:"drawn,omitempty"`
	// Chained says that an item may have read what the one before it registered.
	Chained bool `json:"chained,omitempty"`
}

// drawnItem is what an item is known by when it comes out otherwise each time.
type drawnItem struct {
	// Loop is the digest of the loop as it was written, of the variables that it read and of its length.
	Loop     string `json:"loop"`
	Position int    `json:"position"`
	// Value is withheld if the outcome is a secret, unless the body is sealed.
	Value any `json:"value"`
}

// storedResult is a task.Result. Its values are in the form of values.go.
type storedResult struct {
	Data     any            `json:"data"`
	Items    []storedResult `json:"items,omitempty"`
	LoopVars any            `json:"loop_vars,omitempty"`
	Label    any            `json:"label,omitempty"`

	Action          string   `json:"action,omitempty"`
	Stores          string   `json:"stores,omitempty"`
	Notify          []string `json:"notify,omitempty"`
	Delegate        string   `json:"delegate,omitempty"`
	DelegateAddress string   `json:"delegate_address,omitempty"`

	AllSkipped        bool `json:"all_skipped,omitempty"`
	DelegateFacts     bool `json:"delegate_facts,omitempty"`
	Cacheable         bool `json:"cacheable,omitempty"`
	IgnoreErrors      bool `json:"ignore_errors,omitempty"`
	IgnoreUnreachable bool `json:"ignore_unreachable,omitempty"`
	NoLog             bool `json:"no_log,omitempty"`
	Diff              bool `json:"diff,omitempty"`
	AlwaysShow        bool `json:"always_show,omitempty"`
	NeverShow         bool `json:"never_show,omitempty"`
	// Lacks names what a replay needs of it, and that was not kept.
	Lacks string `json:"lacks,omitempty"`
	// Assumed says that it was never answered, and that the user took it for done.
	Assumed bool `json:"assumed,omitempty"`
}

// inputs are what a task's templates took in.
type inputs struct {
	// Variables has an entry for each name that was read.
	Variables map[string]reading `json:"variables,omitempty"`
	// Hosts are those whose variables were read through `hostvars`. Many count as anyHost.
	Hosts []string `json:"hosts,omitempty"`
	// Files has the digests of the files and folders that were copied or rendered, by their paths from the playbook's folder.
	Files map[string]string `json:"files,omitempty"`
	// Calls is the digest of what the templates came to.
	Calls string `json:"calls,omitempty"`
}

// reading is a variable as a task found it.
type reading struct {
	// Digest is that of the value as it was written. A secret has none, unless the body is sealed.
	Digest string `json:"digest,omitempty"`
	Fact   bool   `json:"fact,omitempty"`
	// Elsewhere is the digest of what the user gave that name on the hosts that were read through `hostvars`.
	Elsewhere string `json:"elsewhere,omitempty"`
	// Opaque says that it may have had an effect that Calls doesn't show, as in a template file.
	Opaque bool `json:"opaque,omitempty"`
}
