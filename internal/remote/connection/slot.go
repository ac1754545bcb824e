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
	// waiting is a call that the next launch may send ahead of the agent's greeting.
	waiting *protocol.Call
	// carrying is held by a launch from taking a call until the call's fate is recorded in it.
	carrying sync.Mutex
}

// agentFor returns the role's agent, started if need be. A call that is waiting for it may be sent along.
func (m *machine) agentFor(ctx context.Context, r role, call *protocol.Call) (*runningAgent, error) {
	s := m.slot(r)
	offered := s.offer(call)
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

func (s *agentSlot) offer(call *protocol.Call) (offered bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if offered = call != nil && s.waiting == nil && call.MayGoEarly(); offered {
		s.waiting = call
	}
	return offered
}

func (s *agentSlot) withdraw(call *protocol.Call) (untaken bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if untaken = s.waiting == call; untaken {
		s.waiting = nil
	}
	return untaken
}

func (s *agentSlot) take() (call *protocol.Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	call, s.waiting = s.waiting, nil
	return call
}
