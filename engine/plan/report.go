package plan

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"goplay/internal/base/diag"
)

// Report is a finished plan. Its JSON form is documented, and changes only with Version.
type Report struct {
	Version int       `json:"version"`
	Changes []*Change `json:"changes"`
	// Undone holds the files and accounts that a task would change, and a later one put back as they are.
	Undone  []*Change `json:"undone,omitempty"`
	Tasks   []*Task   `json:"tasks"`
	Summary Summary   `json:"summary"`
}

// Effect is the net change of one thing.
type Effect struct {
	// Kind is file, folder, link, user, group, package, service, or the name of a module.
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Action string `json:"action"`
	// Aspect says which part of a setting changes, such as its running value.
	Aspect string `json:"aspect,omitempty"`
	// Entries counts what a removed folder holds, at any depth.
	Entries int `json:"entries,omitempty"`
	// Backup says that a dated copy of the old file is kept beside it.
	Backup bool   `json:"backup,omitempty"`
	Before Facts  `json:"before,omitzero"`
	After  Facts  `json:"after,omitzero"`
	Diff   string `json:"diff,omitempty"`
	// Note tells of what the other fields don't show, and Caveat of what an earlier or later task may make of it.
	Note   string `json:"note,omitempty"`
	Caveat string `json:"caveat,omitempty"`
}

// Facts describe a file, an account, a package or a setting.
type Facts struct {
	Type   string `json:"type,omitempty"`
	Mode   string `json:"mode,omitempty"`
	Owner  string `json:"owner,omitempty"`
	Group  string `json:"group,omitempty"`
	Target string `json:"target,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
	// Entry is the line in /etc/passwd or /etc/group, without its password.
	Entry   string `json:"entry,omitempty"`
	Version string `json:"version,omitempty"`
	Value   string `json:"value,omitempty"`
}

// Change is an Effect, with the hosts that share it.
type Change struct {
	Effect
	// Files are where a setting is kept.
	Files       []string `json:"files,omitempty"`
	Destructive bool     `json:"destructive,omitempty"`
	Hosts       []string `json:"hosts"`
}

// isDestructive reports whether it takes something away: data, a package, a rule or a running service.
func (e *Effect) isDestructive() bool {
	replaced := e.Before.Type != "" && e.After.Type != e.Before.Type
	return replaced || slices.Contains([]string{"remove", "downgrade", "stop", "disable", "mask"}, e.Action)
}

// IsFile reports whether it is about a path.
func (e *Effect) IsFile() bool { return cmp.Or(e.After.Type, e.Before.Type) != "" }

func (e *Effect) section() string {
	if e.IsFile() {
		return ""
	}
	return e.Kind
}

// Task is one task, with its outcome on each host.
type Task struct {
	// Address finds the task again in another run.
	Address string `json:"address"`
	Name    string `json:"name"`
	Place   string `json:"place"`
	Handler bool   `json:"handler,omitempty"`
	// Inert says that it changes nothing, and matters only by its variables.
	Inert bool               `json:"-"`
	Hosts map[string]Outcome `json:"hosts"`
}

// mask applies to the task's name, which other texts quote, and to what hosts and commands have said.
func (t *Task) mask(mask func(string) string) {
	t.Name = mask(t.Name)
	for host, outcome := range t.Hosts {
		outcome.Reason, outcome.Assumes = mask(outcome.Reason), mask(outcome.Assumes)
		for _, commands := range [][]string{outcome.Commands, outcome.NotRun} {
			for i, command := range commands {
				commands[i] = mask(command)
			}
		}
		t.Hosts[host] = outcome
	}
}

// workingFolder is "" if there is none.
var workingFolder = sync.OnceValue(func() string {
	here, _ := os.Getwd()
	return here
})

// place names a file and a line, as seen from the current folder if it is below that.
func place(pos diag.Pos) string {
	text := cmp.Or(pos.File, "a template")
	if pos.Line > 0 {
		text = fmt.Sprintf("%s:%d", text, pos.Line)
	}
	if relative, err := filepath.Rel(workingFolder(), text); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return text
}

// Summary counts a plan. Each number is a sum over hosts.
type Summary struct {
	Hosts int `json:"hosts"`
	Files int `json:"files"`
	Other int `json:"other_changes"`
	// Destructive counts those of both that take something away.
	Destructive int            `json:"destructive"`
	Tasks       map[Status]int `json:"tasks"`
	// Unsure counts the outcomes that rest on the time or a random value, or report a change that doesn't show.
	Unsure int `json:"unsure,omitempty"`
	// CommandsRun counts the commands and requests that were really run.
	CommandsRun int      `json:"commands_run"`
	Stopped     []Stop   `json:"stopped,omitempty"`
	Lookups     []Lookup `json:"lookups,omitempty"`
}

// Stop names the task after which nothing could be decided for a host.
type Stop struct {
	Host string `json:"host"`
	Task string `json:"task"`
}

func (r *Report) count() {
	s, hosts := &r.Summary, map[string]bool{}
	s.Tasks = map[Status]int{}
	for _, change := range r.Changes {
		if change.IsFile() {
			s.Files += len(change.Hosts)
		} else {
			s.Other += len(change.Hosts)
		}
		if change.Destructive {
			s.Destructive += len(change.Hosts)
		}
	}
	for _, task := range r.Tasks {
		for host, outcome := range task.Hosts {
			hosts[host] = true
			s.Tasks[outcome.Status]++
			s.CommandsRun += len(outcome.Commands)
			if outcome.ByChance || outcome.Unexplained {
				s.Unsure++
			}
		}
	}
	s.Hosts = len(hosts)
}

// The codes of --detailed-exitcode. No run ends with them, nor does a shell or a signal.
const (
	ExitChanges = 10
	ExitUnknown = 11
)

// ExitCode says whether the hosts differ from the playbook, or may.
func (r *Report) ExitCode() int {
	switch s := r.Summary; {
	case len(r.Changes)+len(r.Undone) > 0:
		return ExitChanges
	case s.Tasks[Undecided]+s.Tasks[WouldRun]+s.Unsure+len(s.Stopped) > 0:
		return ExitUnknown
	}
	return 0
}
