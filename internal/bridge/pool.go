package bridge

import (
	"context"
	"slices"
	"sync"
	"time"

	"goplay/internal/base/value"
)

// patience is how long a brief call waits for the one before it, which is about what another worker costs to start.
const patience = time.Second

// pool keeps workers between calls. It grows without limit, because a call may wait for one that it causes itself.
type pool struct {
	// turn is held during a brief call.
	turn chan struct{}

	mu        sync.Mutex
	idle, all []*worker
}

// run makes a call that may take long, on a worker of its own.
func (b *Bridge) run(ctx context.Context, c call) (value.Value, error) {
	w, err := b.takeWorker()
	if err != nil {
		return nil, err
	}
	defer b.workers.put(w)
	return w.call(ctx, c)
}

// runLimited is run for a call outside any task's `timeout`.
func (b *Bridge) runLimited(c call) (value.Value, error) {
	ctx, cancel := b.limited()
	defer cancel()
	return b.run(ctx, c)
}

// runBrief makes a call that is expected to be quick, so that all of a run's filters share one worker.
func (b *Bridge) runBrief(c call) (value.Value, error) {
	select {
	case b.workers.turn <- struct{}{}:
		defer func() { <-b.workers.turn }()
	case <-time.After(patience):
	}
	return b.runLimited(c)
}

func (b *Bridge) takeWorker() (*worker, error) {
	p := &b.workers
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := b.ctx.Err(); err != nil {
		return nil, err
	}
	if last := len(p.idle) - 1; last >= 0 {
		w := p.idle[last]
		p.idle = p.idle[:last]
		return w, nil
	}
	w, err := b.startWorker()
	if err == nil {
		p.all = append(p.all, w)
	}
	return w, err
}

func (p *pool) put(w *worker) {
	if w.broken {
		w.stop()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if w.broken {
		p.all = slices.DeleteFunc(p.all, func(other *worker) bool { return other == w })
	} else {
		p.idle = append(p.idle, w)
	}
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	var stopping sync.WaitGroup
	for _, w := range p.all {
		stopping.Go(w.stop)
	}
	stopping.Wait()
	p.idle, p.all = nil, nil
}
