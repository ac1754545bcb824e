// Package plan is the controller's side of `goplay plan`: it keeps each machine's overlay and each task's outcome, and
// sums them up as a Report.
package plan

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
)

// Status is what a task would do on a host.
type Status string

// The statuses, in rising order of how much they matter to a reader.
const (
	Skipped     Status = "skipped"
	OK          Status = "ok"
	Changed     Status = "changed"
	Ran         Status = "ran"
	WouldRun    Status = "would run"
	Undecided   Status = "undecided"
	Ignored     Status = "failure ignored"
	Failed      Status = "failed"
	Unreachable Status = "unreachable"
)

// Outcome is what one task would do on a host.
type Outcome struct {
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
	// Commands are those that were really run.
	Commands []string `json:"commands_run,omitempty"`
}

// Plan collects a plan. It is safe for concurrent use, and its zero value is ready.
type Plan struct {
	// RunLookups lets templates run commands and store passwords. ShowSecrets shows content that was made from a secret.
	RunLookups, ShowSecrets bool

	// secrets holds the names of the variables that were made from one.
	secrets sync.Map

	mutex    sync.Mutex
	machines []*Machine
	byKey    map[string]*Machine
	tasks    []*Task
	byID     map[string]*Task
	lost     map[string]string
	lookups  []Lookup
	cluster  cluster
}

const (
	localKey   = "local"
	defaultSSH = 22
)

// Machine returns the overlay of the machine that a host's connection leads to.
func (p *Plan) Machine(name string, to action.Endpoint) *Machine {
	keys := []string{localKey}
	if to.Kind != localKey {
		keys = []string{"host " + name, fmt.Sprint("at ", to.Kind, " ", to.Address, " ", cmp.Or(to.Port, defaultSSH), to.SSHArgs)}
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.byKey == nil {
		p.byKey = map[string]*Machine{}
	}
	m := cmp.Or(p.byKey[keys[0]], p.byKey[keys[len(keys)-1]])
	if m == nil {
		m = newMachine()
		p.machines = append(p.machines, m)
	}
	for _, key := range keys {
		p.byKey[key] = m
	}
	return m
}

// Named returns the overlay of a host whose connection is not known.
func (p *Plan) Named(name string) *Machine { return p.Machine(name, action.Endpoint{Address: name}) }

// Controller returns the overlay of the machine that goplay runs on.
func (p *Plan) Controller() *Machine { return p.Machine("", action.Endpoint{Kind: localKey}) }

// Unsettled gives a *value.Unknown for a path or a pattern on the controller that an earlier task would or may change.
func (p *Plan) Unsettled(path string) error {
	controller := p.Controller()
	if !controller.Pending() {
		return nil
	}
	path, _ = filepath.Abs(path) // it fails only without a working folder
	names := []string{path}
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		names = append(names, filepath.Join(folder, filepath.Base(path)))
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		names = append(names, target)
	}
	for _, name := range slices.Compact(names) {
		if task := controller.changer(name); task != "" {
			return &value.Unknown{Task: task}
		}
	}
	return nil
}

// Everyone stands for every host in Lose.
const Everyone = ""

// Lose says that nothing more can be decided for a host, because of a task.
func (p *Plan) Lose(host, task string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.lost == nil {
		p.lost = map[string]string{}
	}
	p.lost[host] = cmp.Or(p.lost[host], task)
}

// AfterLoss is the reason of every task that follows the one given to Lose.
func AfterLoss(task string) string { return fmt.Sprintf("nothing after %q can be decided", task) }

// Lost returns the task after which nothing can be decided for a host, or "".
func (p *Plan) Lost(host string) string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return cmp.Or(p.lost[host], p.lost[Everyone])
}

// MarkSecret says that variables hold secrets from now on, on every host.
func (p *Plan) MarkSecret(names ...string) {
	for _, name := range names {
		p.secrets.Store(name, true)
	}
}

// IsSecret reports whether MarkSecret has had the name.
func (p *Plan) IsSecret(name string) bool {
	_, is := p.secrets.Load(name)
	return is
}

// Record notes a task's outcome on a host. Each run of a task has its own id.
func (p *Plan) Record(id string, task Task, host string, outcome Outcome) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.byID == nil {
		p.byID = map[string]*Task{}
	}
	known := p.byID[id]
	if known == nil || known.Hosts[host].Status != "" {
		known, task.Hosts = &task, map[string]Outcome{}
		p.byID[id], p.tasks = known, append(p.tasks, known)
	}
	known.Hosts[host] = outcome
}

// Report sums the plan up, once every task has ended. Context is the number of lines around each change in a diff.
func (p *Plan) Report(context int) *Report {
	r := &Report{Version: 1, Tasks: slices.Concat([]*Task{}, p.tasks), Changes: []*Change{}}
	grouped := map[Effect]*Change{}
	changes := slices.Clone(p.cluster.changes)
	for _, m := range p.machines {
		changes = append(changes, m.changes(context)...)
	}
	for _, change := range changes {
		if grouped[change.Effect] == nil {
			grouped[change.Effect] = &Change{Effect: change.Effect}
			r.Changes = append(r.Changes, grouped[change.Effect])
		}
		grouped[change.Effect].Hosts = append(grouped[change.Effect].Hosts, change.Hosts...)
	}
	for _, change := range r.Changes {
		slices.Sort(change.Hosts)
		change.Hosts = slices.Compact(change.Hosts)
	}
	slices.SortStableFunc(r.Changes, func(a, b *Change) int {
		return cmp.Or(cmp.Compare(a.section(), b.section()), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Hosts[0], b.Hosts[0]))
	})
	for _, host := range slices.Sorted(maps.Keys(p.lost)) {
		r.Summary.Stopped = append(r.Summary.Stopped, Stop{Host: cmp.Or(host, "every host"), Task: p.lost[host]})
	}
	r.Summary.Lookups = slices.SortedFunc(slices.Values(p.lookups), func(a, b Lookup) int { return cmp.Compare(a.Place+a.Name, b.Place+b.Name) })
	r.count()
	return r
}
