package plan

import (
	"slices"
	"sync"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/origin"
	"goplay/internal/base/event"
	"goplay/internal/sdk/module"
)

// checkModeSteps holds the parts of the run that --check might never have reached.
type checkModeSteps struct {
	// marked holds a hostPart for each.
	marked sync.Map
}

// hostPart is the rest of a host's run, its handlers, or what is inside an include with that address.
type hostPart struct {
	host, include string
	handlers      bool
	// byOverlay says that it is origin.Overlay which has had the say, and not origin.CheckMode.
	byOverlay bool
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

// originsOf gives those that a job has from the steps that led to it.
func (c *checkModeSteps) originsOf(j *task.Job) (origins origin.Set) {
	if c.covers(j, false) {
		origins |= origin.CheckMode
	}
	if c.covers(j, true) {
		origins |= origin.Overlay
	}
	return origins
}

func (c *checkModeSteps) covers(j *task.Job, byOverlay bool) bool {
	has := func(part hostPart) bool {
		part.byOverlay = byOverlay
		return c.has(part)
	}
	host := j.Host.Name
	if has(hostPart{host: Everyone}) || has(hostPart{host: host}) || j.Task.Handler && has(hostPart{host: host, handlers: true}) {
		return true
	}
	for outer := j.Address.Parent; outer != nil; outer = outer.Parent {
		if outer.Level == playbook.AtItem && has(hostPart{host: host, include: outer.Parent.String()}) {
			return true
		}
	}
	return false
}

func (j *job) note(o origin.Set)     { j.origins.Or(uint32(o)) }
func (j *job) has(o origin.Set) bool { return origin.Set(j.origins.Load())&o != 0 }

func (j *job) dependsOnCheckMode() bool { return j.has(origin.CheckMode) }

// holdsSecret reports whether what the job writes or returns may be made from a secret.
func (j *job) holdsSecret() bool {
	return j.has(origin.Secret) || j.plan.origins.HoldsEncrypted(j.Task)
}

func (j *job) hidesContent() bool { return j.holdsSecret() && !j.plan.ShowSecrets }

// hidesMessages reports whether an error or a warning may quote a secret.
func (j *job) hidesMessages() bool {
	return j.hidesContent() || j.has(origin.SecretEnvironment|origin.SecretControl) && !j.plan.ShowSecrets && j.failedToEvaluate()
}

// failedToEvaluate reports whether the job has not come as far as its action, after which a secret that only served
// to get there is not quoted any more.
func (j *job) failedToEvaluate() bool { return j.item == nil || !j.item.started }

// passOnOrigins marks what the job has set, and the steps that it has led to.
func (j *job) passOnOrigins(result *task.Result) {
	passed := origin.Set(j.origins.Load()) & (origin.Chance | origin.Salt | origin.Overlay)
	if j.has(origin.Overlay) {
		j.markFollowingSteps(result, true)
	}
	if j.has(origin.SecretEnvironment | origin.SecretControl) {
		j.plan.sawSecret.Store(true)
	}
	if j.dependsOnCheckMode() {
		passed |= origin.CheckMode
		j.markFollowingSteps(result, false)
	}
	spec := j.Task.Entry.Spec()
	returnsSecret := slices.ContainsFunc(j.items, func(it *item) bool { return it.returnsSecret })
	if j.holdsSecret() || returnsSecret || result.NoLog && !spec.GathersFacts {
		passed |= origin.Secret
		j.plan.sawSecret.Store(true)
	}
	if spec.GathersFacts { // its result holds the environment
		j.plan.origins.Mark(origin.Secret, j.Task.Register)
	}
	if passed != 0 {
		j.plan.origins.Mark(passed, origin.VariablesSet(j.Task, result)...)
	}
}

// markFollowingSteps notes what else --check might have done differently, given that it would this job.
func (j *job) markFollowingSteps(result *task.Result, byOverlay bool) {
	t, host := j.Task, j.Host.Name
	mark := func(part hostPart) {
		part.byOverlay = byOverlay
		j.plan.checkMode.marked.Store(part, true)
	}
	mayEndOtherwise := stopsHosts(t) || t.Options.Has("failed_when") || result.Status() == event.Failed
	switch {
	case t.Kind != playbook.Module:
		mark(hostPart{host: host, include: j.Address.String()})
	case t.Entry.Spec().Stores == module.StoreInventory:
		mark(hostPart{host: Everyone})
	case mayEndOtherwise && failsForAll(t):
		mark(hostPart{host: Everyone})
	case mayEndOtherwise:
		mark(hostPart{host: host})
	case t.Entry.Spec().Stores == module.StoreIncluded && result.Status() == event.Skipped:
		mark(hostPart{host: host}) // nothing tells which variables it would have set
	}
	if t.Setting(playbook.Notify) != nil {
		mark(hostPart{host: host, handlers: true})
	}
}
