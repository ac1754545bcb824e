package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"goplay/engine/internal/task"
	"goplay/internal/base/value"
	"goplay/internal/sdk/overlay"
)

// machine is one machine's overlay. Several names in the inventory may lead to it.
type machine struct {
	// session names the replicas of state that the machine's agents keep. Without one they see the machine as it is.
	session string
	// calls lets one preview run at a time. It guards sent, which counts the deltas that each user's agent has.
	calls sync.Mutex
	sent  map[string]int

	// mutex guards the rest. It is never held during a call, whose payload may ask about the controller's own overlay.
	mutex  sync.Mutex
	state  overlay.State
	deltas []*overlay.Delta
	bootID string
	history
	// pendingAt remembers, by the ID of a task's event, whether anything was pending when its first host came.
	pendingAt map[string]bool
	// outdated holds, for each fact that would differ by now, the task that changes it.
	outdated map[string]string
}

func newMachine(session string) *machine {
	return &machine{session: session, sent: map[string]int{}, history: newHistory(), outdated: map[string]string{}, pendingAt: map[string]bool{}}
}

// preview sends a module to the overlay, and returns its result and its reply.
func (m *machine) preview(ctx context.Context, call *task.ModuleCall, request overlay.Request, by author) (*previewed, error) {
	connection, err := call.Connect()
	if err != nil {
		return nil, err
	}
	endpoint := connection.Endpoint()
	agent := endpoint.User + " as " + endpoint.BecomeAccount
	m.calls.Lock()
	defer m.calls.Unlock()
	answer, err := m.send(ctx, call, request, agent)
	if err == nil && answer.Behind != nil { // the agent is a new one
		m.sent[agent] = min(max(*answer.Behind, 0), m.sent[agent])
		answer, err = m.send(ctx, call, request, agent)
	}
	if err == nil && answer.Behind != nil {
		err = errors.New("the host's agent keeps losing its part of the plan")
	}
	if err != nil {
		return nil, err
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.bootID = cmp.Or(m.bootID, answer.BootID)
	answer.intents = m.add(&answer.Reply, by)
	return answer, nil
}

// previewed is what a module said against the overlay.
type previewed struct {
	overlay.Reply
	data    *value.Dict
	intents []intent
}

func (m *machine) send(ctx context.Context, call *task.ModuleCall, request overlay.Request, agent string) (*previewed, error) {
	m.mutex.Lock()
	request.Session, request.From = m.session, m.sent[agent]
	request.Deltas = m.deltas[request.From:]
	request.WantsBootID = m.bootID == ""
	m.mutex.Unlock()
	encoded, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	call.Request.Plan = string(encoded)
	data, err := call.Send(ctx)
	call.Request.Plan = ""
	if err != nil {
		return nil, err
	}
	reply, replied := data.Delete(overlay.ReplyKey)
	if !replied { // the agent did not start
		return nil, errors.New(strings.TrimSpace(data.Text("msg") + "\n" + data.Text("module_stderr")))
	}
	answer := &previewed{data: data}
	if err := json.Unmarshal([]byte(value.Str(reply)), &answer.Reply); err != nil {
		return nil, fmt.Errorf("the host's part of the plan can't be read: %w", err)
	}
	if answer.Behind == nil {
		m.sent[agent] = request.From + len(request.Deltas)
	}
	return answer, nil
}

// add makes a reply part of the state and of the history. The caller holds the mutex.
func (m *machine) add(reply *overlay.Reply, by author) []intent {
	// A host's word isn't trusted to be complete.
	maps.DeleteFunc(reply.Nodes, func(name string, n *overlay.Node) bool {
		return n == nil || m.files[name] == nil && reply.Before[name] == nil
	})
	maps.DeleteFunc(reply.Removed, func(name string, _ overlay.Contents) bool { return reply.Nodes[name] == nil })
	if reply.IsEmpty() {
		return nil
	}
	if reply.UnknownEffect != nil {
		reply.UnknownEffect.Task = by.task
	}
	intents := m.record(&m.state, reply, by)
	delta := reply.Delta
	m.state.Apply(&delta)
	m.deltas = append(m.deltas, &delta)
	return intents
}

// addDelta notes what a task would do that no overlay has told of.
func (m *machine) addDelta(delta overlay.Delta, by author) []intent {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.add(&overlay.Reply{Delta: delta}, by)
}

// addUnknownEffect notes a task whose effect on the machine is not known.
func (m *machine) addUnknownEffect(effect overlay.UnknownEffect) {
	m.addDelta(overlay.Delta{UnknownEffect: &effect}, author{task: effect.Task})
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
func (m *machine) changer(name string) string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, effect := range slices.Backward(m.state.UnknownEffects) {
		if effect.Touches(name) {
			return effect.Task
		}
	}
	if covered := m.state.Covered(name); covered != "" {
		return m.files[covered].lastTask
	}
	for folder := path.Dir(name); folder != name; name, folder = folder, path.Dir(folder) {
		if n := m.state.Nodes[folder]; n != nil && (n.Gone || n.IsLink() || m.files[folder].emptied) {
			return m.files[folder].lastTask
		}
	}
	return ""
}

// pending reports whether the machine would differ by now from what is there.
func (m *machine) pending() bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.state.Pending()
}

// pendingBefore is pending as it was before a task, so that all the hosts which delegate it here get one answer.
func (m *machine) pendingBefore(task string) bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if _, known := m.pendingAt[task]; !known {
		m.pendingAt[task] = m.state.Pending()
	}
	return m.pendingAt[task]
}

// presumes is overlay.State.Presumes.
func (m *machine) presumes() string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.state.Presumes()
}

// affects reports whether a real command with these words would meet something that is not yet as planned.
func (m *machine) affects(words []string) bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.state.Affects(words)
}
