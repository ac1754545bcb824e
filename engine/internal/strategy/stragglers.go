package strategy

import "slices"

// stragglers are hosts that became unreachable at one point of a play. If clear_host_errors brings them back, they go on
// from that point once the others have finished, as they do in Ansible.
type stragglers struct {
	hosts []*hostRun
	// rest is what they have yet to run. Each level of the walk adds its part as it unwinds.
	rest    func()
	cleared bool
}

// leaveBehind notes which of hosts are unreachable now, and what they would have run next.
func (b *batch) leaveBehind(hosts []*hostRun, next func([]*hostRun)) {
	lost := filter(hosts, func(h *hostRun) bool { return b.unreachable[h.Name] })
	if len(lost) > 0 {
		b.stragglers = append(b.stragglers, &stragglers{hosts: lost, rest: func() { next(lost) }})
	}
}

// enclosing calls run. Hosts that are lost in it will resume through around, which gets the rest of run.
func (b *batch) enclosing(run func(), around func(hosts []*hostRun, rest func())) {
	known := len(b.stragglers)
	run()
	for _, s := range b.stragglers[known:] {
		inner := s.rest
		s.rest = func() { around(s.hosts, inner) }
	}
}

// preceding calls run. Hosts that are lost in it will go on with next after the rest of run.
func (b *batch) preceding(run func(), next func([]*hostRun)) {
	b.enclosing(run, func(hosts []*hostRun, rest func()) {
		b.preceding(rest, next)
		next(hosts)
	})
}

func (b *batch) runStragglers() {
	for !b.halted() {
		i := slices.IndexFunc(b.stragglers, func(s *stragglers) bool { return s.cleared })
		if i < 0 {
			return
		}
		s := b.stragglers[i]
		b.stragglers = slices.Delete(b.stragglers, i, i+1)
		for _, h := range s.hosts {
			h.ended = h.failing
		}
		s.rest()
	}
}
