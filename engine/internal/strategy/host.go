package strategy

import (
	"slices"
	"sync/atomic"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/internal/base/value"
	"goplay/inventory"
)

// hostRun is where a host stands in a batch.
//
// A host is active, failing or ended. A failing host skips tasks until a `rescue` makes it active again, or an `always`
// does so for that section alone. An ended host runs nothing more, not even `always`.
type hostRun struct {
	*inventory.Host
	failing, ended bool
	// sectionsToSkip counts the times that it was failed while failing, as any_errors_fatal does. In Ansible each moves
	// it one section on, so that it misses the innermost block's next `rescue` or `always`.
	sectionsToSkip int
	// openFailures counts its failures that no `rescue` undid. While there are any, ansible_play_hosts leaves it out.
	openFailures int
	// rescuesAhead and cleanupsAhead count the `rescue` and `always` sections that lie ahead in the blocks around it.
	rescuesAhead, cleanupsAhead int
	// cleanupNext says that the innermost of those blocks has one of the latter.
	cleanupNext bool
	// clears counts the times that clear_host_errors has run, and clearsAtFailure those before the host last failed.
	// If they differ after an `always`, the failure that led into it is gone.
	clears, clearsAtFailure int
	// cleared says that they differ, to the host's job, which is made without the lock.
	cleared atomic.Bool
	// rescuing is the latest of its failures that a `rescue` has yet to finish with.
	rescuing *rescue
	// failedAlone says that its latest failure was of a task that it ran for itself.
	failedAlone bool
	// cleanups are the sections that it is in because of a failure, the outermost first.
	cleanups []task.Cleanup
	// endedRole is the role that end_role has ended for it.
	endedRole *playbook.Role
	// notices has the names notified since the last flush as its keys, and notified the handlers that are due.
	notices  value.Dict
	notified map[*playbook.Task]bool
	// rolesRun says, by a role's key, whether it has run a task (false) and then finished (true).
	rolesRun map[string]bool
	// within is the address of the play or the include whose tasks it is running.
	within    *playbook.Address
	tentative tentative
}

// rescue is a failure that the depth-th `rescue` ahead takes.
type rescue struct {
	failed *playbook.Address
	depth  int
	outer  *rescue
}

// endRescue is for the end of a block that has a `rescue`.
func (h *hostRun) endRescue() {
	for h.rescuing != nil && h.rescuing.depth > h.rescuesAhead {
		h.rescuing = h.rescuing.outer
	}
}

func (h *hostRun) standing() task.Standing {
	standing := task.Standing{RescueAhead: h.rescuesAhead > 0, Recovering: h.openFailures > 0 && !h.cleared.Load()}
	standing.Cleanups = slices.Clone(h.cleanups)
	if h.rescuing != nil {
		standing.Recovering, standing.Rescuing = true, h.rescuing.failed
	}
	return standing
}

func (h *hostRun) active() bool { return !h.failing && !h.ended }

func (h *hostRun) fail() {
	if h.failing {
		h.sectionsToSkip++
	}
	h.failing, h.failedAlone = true, false
	h.clearsAtFailure = h.clears
	h.cleared.Store(false)
	h.openFailures++
}

// resumes reports whether a failing host enters the section that it has come to, and if so lets it run tasks.
func (h *hostRun) resumes() bool {
	if !h.failing || h.ended {
		return false
	}
	if h.sectionsToSkip > 0 {
		h.sectionsToSkip--
		return false
	}
	h.failing = false
	return true
}

// startRole notes that one of a role's tasks has run. Only then can finishing it keep it from running again.
func (h *hostRun) startRole(role *playbook.Role) {
	if h.rolesRun == nil {
		h.rolesRun = map[string]bool{}
	}
	if !h.rolesRun[role.Key] {
		h.rolesRun[role.Key] = false
	}
}

// leaveRole is for the end of the block that holds a role's tasks.
func (h *hostRun) leaveRole(role *playbook.Role) {
	if h.endedRole == role {
		h.endedRole = nil
	}
	if _, started := h.rolesRun[role.Key]; started && h.active() {
		h.rolesRun[role.Key] = true
	}
}

// enter puts hosts inside an include or a flush of handlers, until leave is called.
func enter(hosts []*hostRun, address func(*hostRun) *playbook.Address) (leave func()) {
	outer := make([]*playbook.Address, len(hosts))
	for i, h := range hosts {
		outer[i] = h.within
		h.within = address(h)
	}
	return func() {
		for i, h := range hosts {
			h.within = outer[i]
		}
	}
}

// enterCleanup puts hosts that have failed inside a block's `rescue` or `always`, until leave is called.
func enterCleanup(hosts []*hostRun, block *playbook.Block, section []playbook.Step) (leave func()) {
	from, to := firstTask(block.Body), firstTask(section)
	if from == nil || to == nil {
		return func() {}
	}
	for _, h := range hosts {
		h.cleanups = append(h.cleanups, task.Cleanup{Host: h.Name, Shared: !h.failedAlone, From: from, To: to, Within: h.within})
	}
	return func() {
		for _, h := range hosts {
			h.cleanups = h.cleanups[:len(h.cleanups)-1]
		}
	}
}

func firstTask(steps []playbook.Step) *playbook.Task {
	for t := range playbook.Tasks(steps) {
		return t
	}
	return nil
}

func setCleanupNext(hosts []*hostRun, next bool) {
	for _, h := range hosts {
		h.cleanupNext = next
	}
}

// active returns those of hosts that can run the next task. It returns hosts itself if all can.
func active(hosts []*hostRun) []*hostRun { return filter(hosts, (*hostRun).active) }

func filter(hosts []*hostRun, keep func(*hostRun) bool) []*hostRun {
	drop := func(h *hostRun) bool { return !keep(h) }
	if !slices.ContainsFunc(hosts, drop) {
		return hosts
	}
	return slices.DeleteFunc(slices.Clone(hosts), drop)
}

func namesOf(hosts []*hostRun) []string {
	all := make([]string, len(hosts))
	for i, h := range hosts {
		all[i] = h.Name
	}
	return all
}
