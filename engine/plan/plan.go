// Package plan is the controller's side of `goplay plan`. It goes through a run as a mode of the engine (mode.go), and
// keeps three promises:
//
//   - It changes nothing. Modules run against an overlay of their host (machine.go). Commands and lookups that could
//     act are held back, unless --check would run them and the playbook calls them harmless (commands.go, monitor.go).
//   - It shows no secret. It follows what each task has read (origins.go), and masks what is left (mask.go).
//   - It hides no change. What it can't preview is undecided, and so is all that depends on that (withheld.go). What it
//     takes for granted is listed with the outcome (assumptions.go).
//
// `goplay apply` makes the plan again, compares its Basis with the saved one, and runs under its Guard.
package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"goplay/engine/internal/task"
	"goplay/engine/origin"
	"goplay/internal/format/datafile"
)

// Plan collects a plan. It is safe for concurrent use, and its zero value is ready for Attach.
type Plan struct {
	// RunLookups lets templates run commands and store passwords. ShowSecrets shows content that may hold a secret.
	RunLookups, ShowSecrets bool
	// Probes are patterns for the names of tasks that the user vouches only read.
	Probes []string
	// ForSaving gathers what Basis needs.
	ForSaving bool

	files       *datafile.Loader
	machines    machines
	cluster     cluster
	origins     origin.Tracker
	checkMode   checkModeSteps
	masks       origin.Texts
	assumptions assumptions
	checkModes  checkModes
	inputs      inputs
	// playReadsEnvironment says that a template outside any task has, so that an error may quote it.
	playReadsEnvironment atomic.Bool
	// sawSecret says that a saved plan needs a key.
	sawSecret atomic.Bool

	mutex sync.Mutex
	// hosts holds those that some play has matched.
	hosts   map[string]bool
	steps   map[stepKey]*step
	tasks   []*Task
	byKey   map[taskKey]*Task
	stops   map[string]string
	lookups []Lookup
}

// taskKey tells apart the tasks of a report. Hosts may include different files at one address.
type taskKey struct{ address, place, name string }

// Everyone stands for every host.
const Everyone = ""

// Stop says that nothing more can be decided for a host, because of a task.
func (p *Plan) Stop(host, task string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.stops == nil {
		p.stops = map[string]string{}
	}
	p.stops[host] = cmp.Or(p.stops[host], task)
}

// AfterStop is the reason of every task that follows the one given to Stop.
func AfterStop(task string) string { return fmt.Sprintf("nothing after %q can be decided", task) }

// stoppedAt returns the task after which nothing can be decided for a host, or "".
func (p *Plan) stoppedAt(host string) string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return cmp.Or(p.stops[host], p.stops[Everyone])
}

// record notes a job's outcome.
func (p *Plan) record(j *task.Job, outcome Outcome) {
	key := taskKey{j.Address.String(), place(j.Task.Pos), j.Event.Name}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.byKey == nil {
		p.byKey = map[taskKey]*Task{}
	}
	if p.byKey[key] == nil {
		p.byKey[key] = &Task{Address: key.address, Name: key.name, Place: key.place, Handler: j.Task.Handler, Inert: isInert(j.Task), Hosts: map[string]Outcome{}}
		p.tasks = append(p.tasks, p.byKey[key])
	}
	p.byKey[key].Hosts[j.Host.Name] = outcome
}

func (p *Plan) recordStep(s *step) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.steps[s.stepKey] = s
}

func (p *Plan) addHosts(hosts []string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, host := range hosts {
		p.hosts[host] = true
	}
}

// HasHosts reports whether any play has matched a host, or might have.
func (p *Plan) HasHosts() bool { return len(p.hosts)+len(p.stops) > 0 }

// Report sums the plan up, once every task has ended. Context is the number of lines around each change in a diff.
func (p *Plan) Report(context int) *Report {
	style := diffStyle{context: context, mask: p.masker(), showPrivate: p.ShowSecrets}
	var changes, undone []Change
	for _, change := range p.cluster.planned() {
		change.Diff = style.mask(change.Diff)
		changes = append(changes, change)
	}
	for _, m := range p.machines.all() {
		net, back := m.changes(style)
		changes, undone = append(changes, net...), append(undone, back...)
	}
	r := &Report{Version: 1, Tasks: slices.Concat([]*Task{}, p.tasks), Changes: grouped(changes), Undone: grouped(undone)}
	for _, t := range r.Tasks {
		t.mask(style.mask)
	}
	for _, change := range r.Changes {
		change.Caveat = style.mask(change.Caveat)
	}
	for _, host := range slices.Sorted(maps.Keys(p.stops)) {
		r.Summary.Stopped = append(r.Summary.Stopped, Stop{Host: cmp.Or(host, "every host"), Task: style.mask(p.stops[host])})
	}
	r.Summary.Lookups = slices.SortedFunc(slices.Values(p.lookups), func(a, b Lookup) int { return cmp.Compare(a.Place+a.Name, b.Place+b.Name) })
	r.count()
	return r
}

// grouped lets the hosts with the same effect share an entry, and sorts the entries.
func grouped(changes []Change) []*Change {
	all := []*Change{}
	byEffect := map[Effect]*Change{}
	for _, change := range changes {
		shared := byEffect[change.Effect]
		if shared == nil {
			shared = &Change{Effect: change.Effect, Files: change.Files, Destructive: change.isDestructive()}
			byEffect[change.Effect] = shared
			all = append(all, shared)
		}
		shared.Hosts = append(shared.Hosts, change.Hosts...)
	}
	for _, change := range all {
		slices.Sort(change.Hosts)
		change.Hosts = slices.Compact(change.Hosts)
	}
	slices.SortStableFunc(all, func(a, b *Change) int {
		return cmp.Or(cmp.Compare(a.section(), b.section()), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Hosts[0], b.Hosts[0]))
	})
	return all
}
