package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"goplay/internal/sdk/overlay"
)

// machine is one machine's overlay. Several names in the inventory may lead to it.
type machine struct {
	mutex   sync.Mutex
	state   overlay.State
	before  map[string]*overlay.Node
	actions []overlay.Action
	// changedAs holds, for each file and each action's key, the names under which tasks would change it.
	changedAs map[string][]string
	// changedBy holds the last task that would change each file.
	changedBy map[string]string
	// effectsBefore counts, for each file, the unknown effects that there were at its first and at its last change.
	effectsBefore map[string][2]int
	// accounts holds each name that /etc/passwd or /etc/group has had in the plan, after the file's own.
	accounts map[[2]string]bool
	// hiddenAccounts holds the same kind of key, for the accounts whose fields must not be shown.
	hiddenAccounts map[[2]string]bool
	// outdated holds, for each fact that would differ by now, the task that changes it.
	outdated map[string]string
}

func newMachine() *machine {
	return &machine{
		state:  overlay.State{Nodes: map[string]*overlay.Node{}, Settings: map[string]string{}, Hidden: map[string]bool{}},
		before: map[string]*overlay.Node{}, changedAs: map[string][]string{}, effectsBefore: map[string][2]int{}, accounts: map[[2]string]bool{},
		outdated: map[string]string{}, changedBy: map[string]string{}, hiddenAccounts: map[[2]string]bool{},
	}
}

// preview gives call the request's Plan, and applies the reply that it returns. One call runs at a time.
func (m *machine) preview(host, task string, request overlay.Request, call func(plan string) (reply string, err error)) (*overlay.Reply, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	request.State = m.state
	sent, err := json.Marshal(request)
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
	if request.Hide {
		m.hideAccounts(reply)
	}
	m.apply(host, task, reply)
	return reply, nil
}

// hideAccounts notes the accounts whose entries a reply changes.
func (m *machine) hideAccounts(reply *overlay.Reply) {
	for _, file := range []string{overlay.PasswdFile, overlay.GroupFile} {
		after, before := reply.Nodes[file], cmp.Or(m.state.Nodes[file], reply.Before[file])
		if after == nil || before == nil {
			continue
		}
		old, now := rowsByName(before), rowsByName(after)
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now)) {
			if !slices.Equal(old[name], now[name]) {
				m.hiddenAccounts[[2]string{file, name}] = true
			}
		}
	}
}

func (m *machine) noteHost(key, host string) {
	if !slices.Contains(m.changedAs[key], host) {
		m.changedAs[key] = append(m.changedAs[key], host)
	}
}

func (m *machine) apply(host, task string, reply *overlay.Reply) {
	for name, n := range reply.Nodes {
		if n == nil || m.before[name] == nil && reply.Before[name] == nil {
			continue
		}
		m.noteHost(name, host)
		m.changedBy[name] = task
		seen := m.effectsBefore[name]
		if m.before[name] == nil {
			m.before[name] = reply.Before[name]
			seen[0] = len(m.state.UnknownEffects)
		}
		m.state.Nodes[name] = n
		m.effectsBefore[name] = [2]int{seen[0], len(m.state.UnknownEffects)}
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
		m.noteHost(planned.Key(), host)
	}
	if reply.UnknownEffect != nil {
		reply.UnknownEffect.Task = task
		m.state.UnknownEffects = append(m.state.UnknownEffects, *reply.UnknownEffect)
	}
}

// addUnknownEffect notes a task whose effect on the machine is not known.
func (m *machine) addUnknownEffect(effect overlay.UnknownEffect) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.state.UnknownEffects = append(m.state.UnknownEffects, effect)
}

// outdateFacts notes that a task would change what these facts report.
func (m *machine) outdateFacts(facts []string, task string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, fact := range facts {
		m.outdated[fact] = task
	}
}

// outdatedFacts returns what outdateFacts noted: each fact, with its task.
func (m *machine) outdatedFacts() map[string]string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return maps.Clone(m.outdated)
}

// changer returns a task that would or may change what a path or a pattern covers, or "".
func (m *machine) changer(path string) (task string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	asked, first := overlay.UnknownEffect{Names: []string{path}}, ""
	for name, by := range m.changedBy {
		n := m.state.Nodes[name]
		replacesParent := (n.Gone || n.IsLink()) && strings.HasPrefix(path, name+"/")
		if (asked.Covers(name) || replacesParent) && (first == "" || name < first) {
			first, task = name, by
		}
	}
	for _, effect := range m.state.UnknownEffects {
		if effect.Covers(path) || slices.ContainsFunc(effect.Names, asked.Covers) {
			task = effect.Task
		}
	}
	return task
}

// pending reports whether the machine would differ by now from what is there.
func (m *machine) pending() bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.state.Pending()
}

// affects reports whether a real command with these words would meet something that is not yet as planned.
func (m *machine) affects(words []string) bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.state.Affects(words)
}
