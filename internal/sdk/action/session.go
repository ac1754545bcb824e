package action

import (
	"sync"
	"sync/atomic"

	"goplay/internal/base/value"
)

// Session is one task on one host, as plugins know it. Ansible gives each a process of its own, so what a plugin
// remembers lasts this long. The zero value has started nothing.
type Session struct {
	mutex   sync.Mutex
	process Process
	// assigned holds what plugins have written to the item's variables.
	assigned atomic.Pointer[value.Dict]
}

// Process is where a session's plugins run.
type Process interface {
	Alive() bool
	End()
}

// Process returns the session's process, and calls start if there is none that lives.
func (s *Session) Process(start func() (Process, error)) (Process, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.process != nil && s.process.Alive() {
		return s.process, nil
	}
	s.end()
	process, err := start()
	if err == nil {
		s.process = process
	}
	return process, err
}

// End ends the session's process.
func (s *Session) End() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.end()
}

func (s *Session) end() {
	if s.process != nil {
		s.process.End()
		s.process = nil
	}
}

// Assign keeps variables that a plugin has set, until the next item.
func (s *Session) Assign(variables *value.Dict) {
	if s != nil {
		s.assigned.Store(s.Assigned().Copy().Update(variables))
	}
}

// Assigned returns those variables. It is nil if there are none, or there is no session.
func (s *Session) Assigned() *value.Dict {
	if s == nil {
		return nil
	}
	return s.assigned.Load()
}

// NextItem forgets them.
func (s *Session) NextItem() {
	if s.Assigned() != nil {
		s.assigned.Store(nil)
	}
}
