package plan

import (
	"sync"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// A template can turn what it reads into anything, so a plan follows origins by task rather than by value. A job has
// the origins of everything that it has read, and passes them on to every variable that it sets.

// origin is a set of things that a value may have been made from.
type origin uint32

const (
	// fromSecret covers vaults, prompts, the environment, private files and lookups that leave the project.
	fromSecret origin = 1 << iota
	// fromSecretEnvironment and fromSecretControl are secrets that only `environment`, or only a condition or a login,
	// has read. They don't reach a file's content.
	fromSecretEnvironment
	fromSecretControl
	// fromCheckMode says that ansible_check_mode has had a say, so that --check would have gone another way.
	fromCheckMode
)

// variableOrigins holds origins by a variable's name, for every host alike.
type variableOrigins struct {
	mutex  sync.RWMutex
	byName map[string]origin
}

func (v *variableOrigins) mark(o origin, names ...string) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.byName == nil {
		v.byName = map[string]origin{}
	}
	for _, name := range names {
		v.byName[name] |= o
	}
}

func (v *variableOrigins) of(name string) origin {
	switch name {
	case "ansible_check_mode":
		return fromCheckMode
	case "ansible_env":
		return fromSecret
	}
	v.mutex.RLock()
	defer v.mutex.RUnlock()
	return v.byName[name]
}

// checkModeSteps holds the parts of the run that --check might never have reached.
type checkModeSteps struct {
	// marked holds a hostPart for each.
	marked sync.Map
}

// hostPart is the rest of a host's run, its handlers, or what is inside an include with that address.
type hostPart struct {
	host, include string
	handlers      bool
}

// markHosts covers everything from now on. Everyone may be among hosts.
func (c *checkModeSteps) markHosts(hosts ...string) {
	for _, host := range hosts {
		c.marked.Store(hostPart{host: host}, true)
	}
}

func (c *checkModeSteps) has(part hostPart) bool {
	_, marked := c.marked.Load(part)
	return marked
}

func (c *checkModeSteps) covers(j *task.Job) bool {
	host := j.Host.Name
	if c.has(hostPart{host: Everyone}) || c.has(hostPart{host: host}) {
		return true
	}
	if j.Task.Handler && c.has(hostPart{host: host, handlers: true}) {
		return true
	}
	for outer := j.Address.Parent; outer != nil; outer = outer.Parent {
		if outer.Level == playbook.AtItem && c.has(hostPart{host: host, include: outer.Parent.String()}) {
			return true
		}
	}
	return false
}

func (j *job) note(o origin)     { j.origins.Or(uint32(o)) }
func (j *job) has(o origin) bool { return origin(j.origins.Load())&o != 0 }

func (j *job) dependsOnCheckMode() bool { return j.has(fromCheckMode) }

// holdsSecret reports whether what the job writes or returns may be made from a secret.
func (j *job) holdsSecret() bool {
	t := j.Task
	return j.has(fromSecret) || j.plan.isEncrypted(t.Args) || t.Loop != nil && j.plan.isEncrypted(t.Loop.Terms)
}

func (j *job) hidesContent() bool { return j.holdsSecret() && !j.plan.ShowSecrets }

// hidesMessages reports whether an error or a warning may quote a secret.
func (j *job) hidesMessages() bool {
	return j.hidesContent() || j.has(fromSecretEnvironment|fromSecretControl) && !j.plan.ShowSecrets && j.failedToEvaluate()
}

// failedToEvaluate reports whether the job has not come as far as its action, after which a secret that only served
// to get there is not quoted any more.
func (j *job) failedToEvaluate() bool { return j.item == nil || !j.item.started }

// passOnOrigins marks what the job has set, and the steps that it has led to.
func (j *job) passOnOrigins(result *task.Result) {
	var passed origin
	if j.dependsOnCheckMode() {
		passed |= fromCheckMode
		j.markFollowingSteps(result)
	}
	spec := j.Task.Entry.Spec()
	if j.holdsSecret() || result.NoLog && !spec.GathersFacts {
		passed |= fromSecret
	}
	if spec.GathersFacts { // its result holds the environment
		j.plan.variables.mark(fromSecret, j.Task.Register)
	}
	if passed != 0 {
		j.plan.variables.mark(passed, j.variablesSet(result)...)
	}
}

// variablesSet lists what the job sets, or would if it weren't skipped.
func (j *job) variablesSet(result *task.Result) []string {
	set := []string{j.Task.Register}
	if result.Status() == event.Failed {
		set = append(set, "ansible_failed_result", "ansible_failed_task")
	}
	if j.Task.Entry.Spec().Stores == module.StoreVariables {
		set = append(set, j.Task.Args.Names()...)
	}
	for _, item := range result.Each() {
		if item.Stores != module.StoreNothing {
			set = append(set, item.Data.Dict("ansible_facts").Names()...)
			set = append(set, item.Data.Dict(task.AddHostKey).Dict("host_vars").Names()...)
		}
		if j.Task.Kind != playbook.Module {
			set = append(set, item.LoopVars.Names()...)
		}
	}
	return set
}

// markFollowingSteps notes what else --check might have done differently, given that it would this job.
func (j *job) markFollowingSteps(result *task.Result) {
	t, host, steps := j.Task, j.Host.Name, &j.plan.checkMode
	stopsHosts := t.Entry != nil && t.Entry.Action != nil && t.Entry.Action.StopsHosts
	mayEndOtherwise := stopsHosts || t.Options.Has("failed_when") || result.Status() == event.Failed
	switch {
	case t.Kind != playbook.Module:
		steps.marked.Store(hostPart{host: host, include: j.Address.String()}, true)
	case t.Entry.Spec().Stores == module.StoreInventory:
		steps.markHosts(Everyone)
	case mayEndOtherwise && (t.Setting(playbook.RunOnce) != nil || t.Setting(playbook.AnyErrorsFatal) != nil):
		steps.markHosts(Everyone)
	case mayEndOtherwise:
		steps.markHosts(host)
	case t.Entry.Spec().Stores == module.StoreIncluded && result.Status() == event.Skipped:
		steps.markHosts(host) // nothing tells which variables it would have set
	}
	if t.Setting(playbook.Notify) != nil {
		steps.marked.Store(hostPart{host: host, handlers: true}, true)
	}
}

// isEncrypted reports whether a value holds a vault's, or stands in a file that is one.
func (p *Plan) isEncrypted(raw value.Value) bool {
	if _, isView := raw.(value.Mapping); isView {
		return false
	}
	return value.Inspect(raw)&value.HoldsVault != 0 || p.files.IsVault(value.PosOf(raw).File)
}
