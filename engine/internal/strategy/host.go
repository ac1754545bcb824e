package strategy

import (
	"slices"

	"goplay/engine/internal/playbook"
	"goplay/inventory"
)

// hostRun is where a host stands in a batch.
type hostRun struct {
	*inventory.Host
	// failing: a task failed, and no `rescue` has dealt with it. gone: it runs nothing more, not even `always`.
	failing, gone bool
	// forfeits counts the times that it was failed while failing. Each costs it the innermost block's next section.
	forfeits int
	// unlisted counts its failures that no `rescue` undid. While there are any, ansible_play_hosts leaves it out.
	unlisted int
	// rescues and cleanups count the `rescue` and `always` sections that lie ahead in the blocks around it.
	rescues, cleanups int
	// cleanupNext says that the innermost of those blocks has one of the latter.
	cleanupNext bool
	// pardons counts the times that clear_host_errors has cleared it, and pardonsAtFailure those before it last failed.
	pardons, pardonsAtFailure int
	// leaving is the role that end_role has ended for it.
	leaving *playbook.Role
	// notices are the names notified since the last flush, and notified the handlers that are due.
	notices  []string
	notified map[*playbook.Task]bool
	// rolesRun says, by a role's key, whether it has run a task (false) and then finished (true).
	rolesRun map[string]bool
	doubts   doubts
}

func (h *hostRun) active() bool { return !h.failing && !h.gone }

func (h *hostRun) fail() {
	if h.failing {
		h.forfeits++
	}
	h.failing, h.pardonsAtFailure = true, h.pardons
	h.unlisted++
}

// resumes reports whether a failing host enters the section that it has come to, and if so lets it run tasks.
func (h *hostRun) resumes() bool {
	if !h.failing || h.gone {
		return false
	}
	if h.forfeits > 0 {
		h.forfeits--
		return false
	}
	h.failing = false
	return true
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
