package plan

import (
	"fmt"
	"sync"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/origin"
)

// An outcome can be decided and still rest on something that the plan can't check. The job then has an assumption,
// which it passes on to the variables that it sets, and the report lists it with the outcome.

const (
	probeAssumption  = "what is planned before it doesn't change what the command reads"
	othersAssumption = "what is planned on other hosts doesn't change the module's answer"
	chanceAssumption = "a random value or the time comes out the same in the run"
	variesCaveat     = "it is made from a random value, a time or the controller's name, so the run's may differ"
)

func leavesAlone(task string) string {
	return fmt.Sprintf("%q, like all that runs before it, leaves alone what it doesn't name", task)
}

// assumptions holds those of variables.
type assumptions struct {
	mutex sync.RWMutex
	// byVariable holds them by host and name, and by Everyone and name for whoever reads `hostvars`.
	byVariable map[[2]string]string
}

func (a *assumptions) mark(host, assumption string, names []string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.byVariable == nil {
		a.byVariable = map[[2]string]string{}
	}
	for _, name := range names {
		a.byVariable[[2]string{host, name}] = assumption
		a.byVariable[[2]string{Everyone, name}] = assumption
	}
}

func (a *assumptions) of(host, name string) string {
	a.mutex.RLock()
	defer a.mutex.RUnlock()
	return a.byVariable[[2]string{host, name}]
}

// assume gives the job an assumption, unless that is "" or the job has one.
func (j *job) assume(assumption string) {
	if assumption != "" {
		j.assumption.CompareAndSwap(nil, &assumption)
	}
}

// assumeLeftAlone is for a job that has looked at a machine.
func (j *job) assumeLeftAlone(task string) {
	if task != "" {
		j.assume(leavesAlone(task))
	}
}

func (j *job) assumes() string {
	if assumption := j.assumption.Load(); assumption != nil {
		return *assumption
	}
	if j.has(origin.Chance) {
		return chanceAssumption
	}
	return ""
}

// inheritAssumption is for a variable that the job reads.
func (j *job) inheritAssumption(name string) {
	if name == "hostvars" {
		j.readsOthers.Store(true)
	}
	j.assume(j.plan.assumptions.of(j.Host.Name, name))
	if j.readsOthers.Load() {
		j.assume(j.plan.assumptions.of(Everyone, name))
	}
	j.assume(j.plan.assumptions.of(sharedByAll, name))
}

// sharedByAll stands for the host of a variable that one host's task sets for others too.
const sharedByAll = "\x00"

func (j *job) passOnAssumption(result *task.Result) {
	assumption := j.assumption.Load()
	if assumption == nil {
		return
	}
	host := j.Host.Name
	if j.Task.Setting(playbook.RunOnce) != nil || j.Task.Setting(playbook.DelegateFacts) != nil {
		host = sharedByAll
	}
	j.plan.assumptions.mark(host, *assumption, origin.VariablesSet(j.Task, result))
}

// varies reports whether what the job writes would come out differently another time.
func (j *job) varies() bool { return j.has(origin.Chance | origin.Salt) }
