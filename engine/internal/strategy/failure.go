package strategy

import (
	"slices"

	"goplay/internal/base/event"
)

// failHost records that a round's task failed on h. Under run_once, it failed for everyone.
func (b *batch) failHost(r *round, h *hostRun) {
	r.failed = append(r.failed, h)
	if r.audience == nil {
		h.fail()
	}
	for _, listener := range r.audience {
		listener.fail()
	}
	if h.rescues == 0 && !h.cleanupNext {
		b.lost[h] = true
	}
}

// spreadFailure fails the other hosts too, where any_errors_fatal or max_fail_percentage asks for that.
func (b *batch) spreadFailure(r *round) {
	troubled := len(r.failed) > 0 || r.lostAny
	if b.plan.lockstep && !b.halted() && (troubled || b.plan.maxFailPercent >= 0 || b.end == playAborted) {
		reachable := filter(b.hosts, func(h *hostRun) bool { return !b.unreachable[h.Name] })
		if r.fatal && troubled {
			b.failFatally(r, reachable)
		}
		if percent := b.plan.maxFailPercent; percent >= 0 && float64(len(b.lost))/float64(b.size) > percent/100 {
			b.failOthers(r, reachable)
			b.Emit(&event.NoHostsRemaining{})
			b.end, troubled = playAborted, true
		}
		if b.end == playAborted && len(b.lost) >= len(reachable) {
			b.Emit(&event.NoHostsRemaining{})
			b.stopped = true
		}
	}
	if troubled {
		b.publishHosts()
	}
}

func (b *batch) failFatally(r *round, reachable []*hostRun) {
	if b.Settings.Dialect.FatalErrorsAreRescued {
		b.failOthers(r, reachable)
		return
	}
	if !r.lostAny && !slices.ContainsFunc(r.failed, func(h *hostRun) bool { return h.rescues == 0 }) {
		return
	}
	for _, h := range reachable {
		if !h.failing || h.cleanups == 0 {
			b.lost[h], b.end = true, playAborted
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
			b.lost[h] = true
		}
	}
}
