package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"goplay/internal/sdk/overlay"
)

// Machine is one machine's overlay. Several names in the inventory may lead to it.
type Machine struct {
	mutex   sync.Mutex
	state   overlay.State
	before  map[string]*overlay.Node
	actions []overlay.Action
	// changedAs holds, for each file and each action's key, the names under which tasks would change it.
	changedAs map[string][]string
	// changedBy holds the last task that would change each file.
	changedBy map[string]string
	// doubtsBefore counts, for each file, the doubts that there were at its first and at its last change.
	doubtsBefore map[string][2]int
	// accounts holds each name that /etc/passwd or /etc/group has had in the plan, after the file's own.
	accounts map[[2]string]bool
	// outdatedFacts holds, for each fact that would differ by now, the task that changes it.
	outdatedFacts map[string]string
}

func newMachine() *Machine {
	return &Machine{
		state:  overlay.State{Nodes: map[string]*overlay.Node{}, Settings: map[string]string{}, Hidden: map[string]bool{}},
		before: map[string]*overlay.Node{}, changedAs: map[string][]string{}, doubtsBefore: map[string][2]int{}, accounts: map[[2]string]bool{},
		outdatedFacts: map[string]string{}, changedBy: map[string]string{},
	}
}

// Preview gives call the request's Plan, and applies the reply that it returns. One call runs at a time.
func (m *Machine) Preview(host, task string, hide bool, call func(plan string) (reply string, err error)) (*overlay.Reply, error) {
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
	m.apply(host, task, reply)
	return reply, nil
}

func (m *Machine) credit(key, host string) {
	if !slices.Contains(m.changedAs[key], host) {
		m.changedAs[key] = append(m.changedAs[key], host)
	}
}

func (m *Machine) apply(host, task string, reply *overlay.Reply) {
	for name, n := range reply.Nodes {
		if n == nil || m.before[name] == nil && reply.Before[name] == nil {
			continue
		}
		m.credit(name, host)
		m.changedBy[name] = task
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
		m.credit(planned.Key(), host)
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

// OutdateFacts notes that a task would change what these facts report.
func (m *Machine) OutdateFacts(facts []string, task string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, fact := range facts {
		m.outdatedFacts[fact] = task
	}
}

// OutdatedFacts returns what OutdateFacts noted: each fact, with its task.
func (m *Machine) OutdatedFacts() map[string]string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return maps.Clone(m.outdatedFacts)
}

// changer returns a task that would or may change what a path or a pattern covers, or "".
func (m *Machine) changer(path string) (task string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	asked, first := overlay.Doubt{Names: []string{path}}, ""
	for name, by := range m.changedBy {
		n := m.state.Nodes[name]
		replacesParent := (n.Gone || n.IsLink()) && strings.HasPrefix(path, name+"/")
		if (asked.Covers(name) || replacesParent) && (first == "" || name < first) {
			first, task = name, by
		}
	}
	for _, doubt := range m.state.Doubts {
		if doubt.Covers(path) || slices.ContainsFunc(doubt.Names, asked.Covers) {
			task = doubt.Task
		}
	}
	return task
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
