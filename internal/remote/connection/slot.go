package connection

import (
	"context"
	"sync"

	"goplay/internal/remote/protocol"
	"goplay/internal/remote/transport"
	"goplay/internal/sdk/module"
)

// agentSlot holds one of a role's agents on one machine.
type agentSlot struct {
	slotKey
	transport.Shared[*runningAgent]
	warming sync.Once

	mu sync.Mutex
	// waiting is a call that the next launch may send ahead of the agent's greeting, if it is of this generation.
	waiting    *protocol.Call
	generation generation
	// carrying is held by a launch from taking a call until the call's fate is recorded in it.
	carrying sync.Mutex
}

// agentFor returns an agent of the role's with the needed parts, started if need be, whose login is later than every
// change so far. A call that is waiting for it may be sent along.
func (m *machine) agentFor(ctx context.Context, r role, needed module.Parts, call *protocol.Call) (*runningAgent, error) {
	wanted := m.generation()
	for {
		if agent := m.runningAgent(r, needed, wanted); agent != nil {
			return agent, nil
		}
		agent, err := m.sharedAgent(ctx, m.slot(r, needed), call, wanted)
		if err != nil || !agent.isOlderThan(wanted) || call != nil && call.Sent() {
			return agent, err
		}
	}
}

// runningAgent retires the role's agents that are out of date. Of the rest it gives one with the parts, or nil.
func (m *machine) runningAgent(r role, needed module.Parts, wanted generation) (found *runningAgent) {
	m.agents.Range(func(key, slot any) bool {
		agent, running := slot.(*agentSlot).Peek()
		switch {
		case key.(slotKey).role != r || !running:
		case agent.isOlderThan(wanted):
			agent.retire()
		case agent.parts.Hold(needed) && agent.Alive() && (found == nil || agent.parts > found.parts):
			found = agent
		}
		return true
	})
	return found
}

// sharedAgent may join a launch that began in an earlier generation.
func (m *machine) sharedAgent(ctx context.Context, s *agentSlot, call *protocol.Call, wanted generation) (*runningAgent, error) {
	offered := s.offer(call, wanted)
	agent, err := s.Get(ctx, m.life, func(ctx context.Context) (*runningAgent, error) {
		s.carrying.Lock()
		defer s.carrying.Unlock()
		return m.startAgent(ctx, s.slotKey, s.take)
	})
	if offered && !s.withdraw(call) && err == nil {
		// It may have been a later launch that took it.
		s.carrying.Lock()
		defer s.carrying.Unlock()
	}
	return agent, err
}

func (s *agentSlot) offer(call *protocol.Call, wanted generation) (offered bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	offered = call != nil && s.waiting == nil && call.MayGoEarly()
	if offered {
		s.waiting, s.generation = call, wanted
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

func (s *agentSlot) take(launched generation) (call *protocol.Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if launched.changes[FromLoginShell] < s.generation.changes[FromLoginShell] { // the count that every change adds to
		return nil
	}
	call, s.waiting = s.waiting, nil
	return call
}
