package journal

import (
	"slices"
	"strings"
	"sync"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/origin"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// news is what the run has come past so far, replayed or not, that bears on the outcomes still ahead. Each thing is
// noted with its sitting, since an outcome can't have known of a later one's. It is safe for concurrent use.
type news struct {
	mutex sync.Mutex
	hosts map[string]*hostNews
	// setAnywhere has the latest sitting that set each variable on any host.
	setAnywhere map[string]int
}

type hostNews struct {
	// advanced is the latest sitting that got further on the host.
	advanced int
	// set and notified have the latest sitting that set each variable, and that gave each notice.
	set, notified map[string]int
	// lastJob is the address of its latest job.
	lastJob string
	// failures has the paths of its rescued tasks by their addresses, and failureRegister what the latest registered.
	failures        map[string]string
	failureRegister string
}

// of needs the mutex.
func (n *news) of(host string) *hostNews {
	if n.hosts == nil {
		n.hosts, n.setAnywhere = map[string]*hostNews{}, map[string]int{}
	}
	if n.hosts[host] == nil {
		n.hosts[host] = &hostNews{set: map[string]int{}, notified: map[string]int{}, failures: map[string]string{}}
	}
	return n.hosts[host]
}

// note takes a nil result for a failure that has none.
func (n *news) note(j *job, o *outcome, result *task.Result) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	own := n.of(j.Host.Name)
	if o.Status == rescued {
		own.failures[j.Address.String()], own.failureRegister = o.Step, j.Task.Register
	}
	if o.sitting == 1 || result == nil { // nothing is older
		return
	}
	if o.Advanced {
		own.advanced = max(own.advanced, o.sitting)
	}
	owners := append(j.batch(), j.Host.Name)
	for _, item := range result.Each() {
		if item.DelegateFacts {
			owners = append(owners, item.Delegate)
		}
		for _, notice := range item.Notify {
			if result.Changed() && o.Status == done {
				notified := n.of(o.ranOn()).notified
				notified[notice] = max(notified[notice], o.sitting)
			}
		}
	}
	for _, name := range variablesSet(j.Task, result) {
		n.setAnywhere[name] = max(n.setAnywhere[name], o.sitting)
		for _, owner := range owners {
			set := n.of(owner).set
			set[name] = max(set[name], o.sitting)
		}
	}
}

// variablesSet is origin.VariablesSet, with the values that have only a stand-in.
func variablesSet(t *playbook.Task, result *task.Result) []string {
	names := origin.VariablesSet(t, result)
	if len(computedNames(t, result)) > 0 {
		names = append(names, secretName)
	}
	for _, item := range result.Each() {
		if item.Uncertain != nil {
			names = slices.Concat(names, item.Uncertain.Variables.Names(), item.Uncertain.Facts.Names())
		}
		if item.Data.Has("ansible_facts") && (item.Stores == module.StoreFacts || item.Cacheable) {
			names = append(names, factsName)
		}
	}
	return names
}

// isRepeat reports whether the job is the one that its host has just had.
func (n *news) isRepeat(j *job) bool {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	own, address := n.of(j.Host.Name), j.Address.String()
	repeat := own.lastJob == address
	own.lastJob = address
	return repeat
}

func (n *news) advancedAfter(host string, sitting int) bool {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.of(host).advanced > sitting
}

// setAfter takes anyHost too.
func (n *news) setAfter(host, name string, sitting int) bool {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if host == anyHost {
		return n.setAnywhere[name] > sitting
	}
	return n.of(host).set[name] > sitting
}

// notifiedAfter reports whether a later sitting has notified a handler.
func (n *news) notifiedAfter(handler *job, sitting int) bool {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	names := append(value.Strings(value.NewList(handler.Task.Listen...)), handler.Event.Name)
	for notice, by := range n.of(handler.Host.Name).notified {
		answers := func(name string) bool { return withoutRole(name) == withoutRole(notice) }
		if by > sitting && slices.ContainsFunc(names, answers) {
			return true
		}
	}
	return false
}

// withoutRole gives a handler's own name, which a notice may or may not put its role before.
func withoutRole(title string) string {
	parts := strings.Split(title, " : ")
	return parts[len(parts)-1]
}

func (n *news) failureAt(host string, address *playbook.Address) string {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.of(host).failures[address.String()]
}

// failureVariables are those that describe a host's latest rescued failure.
func (n *news) failureVariables(host string) []string {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return []string{"ansible_failed_result", "ansible_failed_task", n.of(host).failureRegister}
}
