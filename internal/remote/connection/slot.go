package connection

import (
	"context"
	"sync"

	"goplay/internal/remote/protocol"
	"goplay/internal/remote/transport"
)

// agentSlot holds one role's agent on one machine.
type agentSlot struct {
	transport.Shared[*runningAgent]
	warming sync.Once

	mu sync.Mutex
	// waiting is a call that the next launch may send ahead of the agent's greeting, if it is of this generation.
	waiting    *protocol.Call
	generation int
	// carrying is held by a launch from taking a call until the call's fate is recorded in it.
	carrying sync.Mutex
}

// agentFor returns the role's agent, started if need be, whose login is later than every change so far. A call that is
// waiting for it may be sent along.
func (m *machine) agentFor(ctx context.Context, r role, call *protocol.Call) (*runningAgent, error) {
	generation := m.generation(r)
	for {
		if agent, running := m.slot(r).Peek(); running && agent.generation < generation {
			agent.retire()
		}
		agent, err := m.sharedAgent(ctx, r, call, generation)
		if err != nil || agent.generation >= generation || call != nil && call.Sent() {
			return agent, err
		}
	}
}

// sharedAgent may join a launch that began in an earlier generation.
func (m *machine) sharedAgent(ctx context.Context, r role, call *protocol.Call, generation int) (*runningAgent, error) {
	s := m.slot(r)
	offered := s.offer(call, generation)
	agent, err := s.Get(ctx, m.life, func(ctx context.Context) (*runningAgent, error) {
		s.carrying.Lock()
		defer s.carrying.Unlock()
		return m.startAgent(ctx, r, s.take)
	})
	if offered && !s.withdraw(call) && err == nil {
		// It may have been a later launch that took it.
		s.carrying.Lock()
		defer s.carrying.Unlock()
	}
	return agent, err
}

func (s *agentSlot) offer(call *protocol.Call, generation int) (offered bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	offered = call != nil && s.waiting == nil && call.MayGoEarly()
	if offered {
		s.waiting, s.generation = call, generation
	}
	return offered
}

func (s *agentSlot) withdraw(call *protocol.Call) (untaken bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	untaken = s.waiting == call
	if untaken {
		s.waiting = nil
	}
	return untaken
}

func (s *agentSlot) take(generation int) (call *protocol.Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if generation < s.generation {
		return nil
	}
	call, s.waiting = s.waiting, nil
	return call
}
