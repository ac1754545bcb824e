package transport

import (
	"context"
	"errors"
	"sync"
	"time"
)

// ErrUnattended says that going on would take a question to the user, which a dial ahead of need never asks.
var ErrUnattended = errors.New("the connection needs an answer from the user")

type aheadKey struct{}

// Ahead marks a dial that no task is waiting for yet.
func Ahead(ctx context.Context) context.Context { return context.WithValue(ctx, aheadKey{}, true) }

// IsAhead reports whether ctx was marked by Ahead.
func IsAhead(ctx context.Context) bool { return ctx.Value(aheadKey{}) != nil }

// recent is how young an attempt made ahead must be for its failure to stand for that of a task's own attempt.
const recent = time.Second

// Shared holds one thing that is slow to open and may die, for any number of users. The zero value is empty.
type Shared[T interface{ Alive() bool }] struct {
	mu      sync.Mutex
	current *attempt[T]
}

type attempt[T any] struct {
	began time.Time
	ahead bool
	done  chan struct{}
	value T
	err   error
}

func (a *attempt[T]) finished() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}

// Get returns the thing, opening it if there is none alive. Those who ask meanwhile share that attempt, which lasts as
// long as `life` and not as the ctx of whoever began it.
func (s *Shared[T]) Get(ctx, life context.Context, open func(context.Context) (T, error)) (none T, _ error) {
	for {
		a := s.join(ctx, life, open)
		lateness := time.Since(a.began)
		select {
		case <-a.done:
		case <-ctx.Done():
			return none, ctx.Err()
		}
		if a.err == nil || !a.ahead || IsAhead(ctx) || lateness < recent && !errors.Is(a.err, ErrUnattended) {
			return a.value, a.err
		}
	}
}

func (s *Shared[T]) join(ctx, life context.Context, open func(context.Context) (T, error)) *attempt[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.current; a != nil && (!a.finished() || a.err == nil && a.value.Alive()) {
		return a
	}
	a := &attempt[T]{began: time.Now(), ahead: IsAhead(ctx), done: make(chan struct{})}
	if s.current = a; a.ahead {
		life = Ahead(life)
	}
	go func() {
		defer close(a.done)
		a.value, a.err = open(life)
	}()
	return a
}

// Peek returns the thing if it has been opened, alive or not.
func (s *Shared[T]) Peek() (value T, opened bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.current; a != nil && a.finished() && a.err == nil {
		return a.value, true
	}
	return value, false
}

// Settle is Peek after any attempt that is under way has ended. End that attempt's life first.
func (s *Shared[T]) Settle() (value T, opened bool) {
	s.mu.Lock()
	a := s.current
	s.mu.Unlock()
	if a != nil {
		<-a.done
	}
	return s.Peek()
}
