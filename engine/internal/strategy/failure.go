package strategy

import (
	"slices"

	"goplay/internal/base/event"
)

// failHost records that a round's task failed on h. Under run_once, it failed for everyone.
func (b *batch) failHost(r *round, h *hostRun) {
	r.failed = append(r.failed, h)
	if r.recipients == nil {
		h.fail()
		h.failedAlone = true
	}
	for _, recipient := range r.recipients {
		recipient.fail()
	}
	// With a `rescue` ahead, or an `always` next, Ansible doesn't count the host as failed yet.
	if h.rescuesAhead == 0 && !h.cleanupNext {
		b.countedFailed[h] = true
	}
}

// spreadFailure fails the other hosts too, where any_errors_fatal or max_fail_percentage asks for that. The play is
// then aborted, but stops only once no host has an `always` left to run.
func (b *batch) spreadFailure(r *round) {
	anyFailed := len(r.failed) > 0 || r.anyUnreachable
	if b.setup.lockstep && !b.halted() && (anyFailed || b.setup.maxFailPercent >= 0 || b.end == playAborted) {
		reachable := filter(b.hosts, func(h *hostRun) bool { return !b.unreachable[h.Name] })
		if r.fatal && anyFailed {
			b.failFatally(r, reachable)
		}
		if percent := b.setup.maxFailPercent; percent >= 0 && float64(len(b.countedFailed))/float64(len(b.members)) > percent/100 {
			b.failOthers(r, reachable)
			b.Emit(&event.NoHostsRemaining{})
			b.end, anyFailed = playAborted, true
		}
		if b.end == playAborted && len(b.countedFailed) >= len(reachable) {
			b.Emit(&event.NoHostsRemaining{})
			b.stopped = true
		}
	}
	switch {
	case anyFailed && b.setup.lockstep:
		b.publishHosts(b.hosts...)
	case anyFailed:
		b.publishHosts(r.hosts...)
	}
}

// failFatally is any_errors_fatal. Newer releases fail the other hosts as if their own task had, so that they enter
// `rescue` too. Older ones end the play, unless every host that failed is rescued.
func (b *batch) failFatally(r *round, reachable []*hostRun) {
	if b.Settings.Dialect.FatalErrorsAreRescued {
		b.failOthers(r, reachable)
		return
	}
	if !r.anyUnreachable && !slices.ContainsFunc(r.failed, func(h *hostRun) bool { return h.rescuesAhead == 0 }) {
		return
	}
	for _, h := range reachable {
		if !h.failing || h.cleanupsAhead == 0 {
			b.countedFailed[h], b.end = true, playAborted
		}
	}
}

func (b *batch) failOthers(r *round, reachable []*hostRun) {
	own := make(map[*hostRun]bool, len(r.failed))
	for _, h := range r.failed {
		own[h] = true
	}
	for _, h := range reachable {
		if !own[h] {
			h.fail()
			b.countedFailed[h] = true
		}
	}
}
