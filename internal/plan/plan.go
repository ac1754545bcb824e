// Package plan is the controller's side of `goplay plan`: it keeps each machine's overlay and each task's outcome, and
// sums them up as a Report.
package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"goplay/internal/action"
	"goplay/internal/overlay"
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
}

// Machine is one machine's overlay. Several names in the inventory may lead to it.
type Machine struct {
	names []string // guarded by the Plan's mutex

	mutex   sync.Mutex
	state   overlay.State
	before  map[string]*overlay.Node
	actions []overlay.Action
	// doubtsBefore counts, for each file, the doubts that there were at its first and at its last change.
	doubtsBefore map[string][2]int
	// accounts holds each name that /etc/passwd or /etc/group has had in the plan, after the file's own.
	accounts map[[2]string]bool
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
		m = &Machine{before: map[string]*overlay.Node{}, doubtsBefore: map[string][2]int{}, accounts: map[[2]string]bool{}, state: overlay.State{
			Nodes: map[string]*overlay.Node{}, Settings: map[string]string{}, Hidden: map[string]bool{},
		}}
		p.machines = append(p.machines, m)
	}
	for _, key := range keys {
		p.byKey[key] = m
	}
	if name != "" && !slices.Contains(m.names, name) {
		m.names = append(m.names, name)
	}
	return m
}

// Named returns the overlay of a host whose connection is not known.
func (p *Plan) Named(name string) *Machine { return p.Machine(name, action.Endpoint{Address: name}) }

// Controller returns the overlay of the machine that goplay runs on.
func (p *Plan) Controller() *Machine { return p.Machine("", action.Endpoint{Kind: localKey}) }

// Preview gives call the request's Plan, and applies the reply that it returns. One call runs at a time.
func (m *Machine) Preview(task string, hide bool, call func(plan string) (reply string, err error)) (*overlay.Reply, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	sent, err := json.Marshal(overlay.Request{State: m.state, Hide: hide})
	if err != nil {
		return nil, err
	}
	answer, err := call(string(sent))
	reply := &overlay.Reply{}
	if err != nil {
		return reply, err
	}
	if err := json.Unmarshal([]byte(answer), reply); err != nil {
		return nil, fmt.Errorf("the host's part of the plan can't be read: %w", err)
	}
	m.apply(task, reply)
	return reply, nil
}

func (m *Machine) apply(task string, reply *overlay.Reply) {
	for name, n := range reply.Nodes {
		if n == nil || m.before[name] == nil && reply.Before[name] == nil {
			continue
		}
		seen := m.doubtsBefore[name]
		if m.before[name] == nil {
			m.before[name], seen[0] = reply.Before[name], len(m.state.Doubts)
		}
		m.state.Nodes[name], m.doubtsBefore[name] = n, [2]int{seen[0], len(m.state.Doubts)}
		if name == overlay.PasswdFile || name == overlay.GroupFile {
			for _, row := range slices.Concat(overlay.ParseTable(m.before[name].Content), overlay.ParseTable(n.Content)) {
				m.accounts[[2]string{name, row[0]}] = true
			}
		}
	}
	for _, name := range reply.Hidden {
		m.state.Hidden[name] = true
	}
	for _, planned := range reply.Actions {
		m.state.Settings[planned.Key()] = planned.Verb
		m.actions = append(m.actions, planned)
	}
	if reply.Doubt != nil {
		reply.Doubt.Task = task
		m.state.Doubts = append(m.state.Doubts, *reply.Doubt)
	}
}

// Doubt notes a task whose effect on the machine is not known.
func (m *Machine) Doubt(d overlay.Doubt) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.state.Doubts = append(m.state.Doubts, d)
}

// Pending reports whether the machine would differ by now from what is there.
func (m *Machine) Pending() bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.state.Pending()
}

// Affects reports whether a real command with these words would meet something that is not yet as planned.
func (m *Machine) Affects(words []string) bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.state.Affects(words)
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
	for _, m := range p.machines {
		for _, effect := range m.effects(context) {
			if grouped[effect] == nil {
				grouped[effect] = &Change{Effect: effect}
				r.Changes = append(r.Changes, grouped[effect])
			}
			grouped[effect].Hosts = append(grouped[effect].Hosts, m.names...)
		}
	}
	for _, change := range r.Changes {
		slices.Sort(change.Hosts)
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
