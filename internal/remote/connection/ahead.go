package connection

import (
	"slices"

	"goplay/internal/remote/agentbin"
	"goplay/internal/remote/transport"
	"goplay/internal/sdk/module"
)

// Expect says which requests the play that begins is likely to make.
func (p *Pool) Expect(requests []*module.Request) {
	var expected []module.Parts
	for _, request := range requests {
		if needed := p.options.Needs(request); needed != module.PartCore && !slices.Contains(expected, needed) {
			expected = append(expected, needed)
		}
	}
	p.expected.Store(&expected)
}

func (p *Pool) expectedParts() []module.Parts {
	if expected := p.expected.Load(); expected != nil {
		return *expected
	}
	return nil
}

// toStart gives the parts of the agent to start for a need. The core comes alone, so that a first task waits for
// little. Any other part brings along those that are expected, if one program holds them all.
func (p *Pool) toStart(needed module.Parts) module.Parts {
	for _, more := range p.expectedParts() {
		if needed != module.PartCore && len(agentbin.Holding(needed|more)) > 0 {
			needed |= more
		}
	}
	return agentbin.Widen(needed)
}

// fetchAhead sends the expected parts to a host that has just been sent its first. A failure counts for nothing.
func (m *machine) fetchAhead(r role, held module.Parts) {
	if r.become.unprivileged() { // its agent would be in the way of a task that changes the account
		return
	}
	for _, needed := range m.pool.expectedParts() {
		if !held.Hold(needed) {
			_, _ = m.agentFor(transport.Ahead(m.life), r, needed, nil)
		}
	}
}
