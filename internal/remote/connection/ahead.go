package connection

import (
	"slices"

	"goplay/internal/remote/agentbin"
	"goplay/internal/remote/transport"
	"goplay/internal/sdk/module"
)

// Outlook is what a play may ask of its hosts, as far as its text tells.
type Outlook struct {
	Likely, Conditional []*module.Request
	// Includes says that it reads further tasks as it runs.
	Includes bool
}

// Expect says what the play that begins may ask. The extras are expected even if they are only possible: sending them
// in vain costs a host half as much as sending them after the core.
func (p *Pool) Expect(outlook Outlook) {
	var expected module.Parts
	for _, request := range outlook.Likely {
		expected |= p.options.Needs(request)
	}
	for _, request := range outlook.Conditional {
		expected |= p.options.Needs(request) & module.PartExtras
	}
	if outlook.Includes {
		expected |= module.PartExtras
	}
	p.expected.Store(uint32(expected))
}

// expectedParts lists those beyond the core, one by one.
func (p *Pool) expectedParts() []module.Parts {
	expected := module.Parts(p.expected.Load())
	return slices.DeleteFunc([]module.Parts{module.PartExtras, module.PartDatabases}, func(part module.Parts) bool { return !expected.Hold(part) })
}

// toStart gives the parts of the agent to start for a need. They include those that are expected, if one program holds
// them all, since sending the core and then a program that holds it again would take longer.
func (p *Pool) toStart(needed module.Parts) module.Parts {
	for _, more := range p.expectedParts() {
		if agentbin.Joins(needed | more) {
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
