package strategy

import (
	"sync/atomic"
	"time"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/internal/base/event"
)

// patience is how long a host's news waits for that of the hosts before it. Quick tasks thus report in inventory
// order, and a slow host holds nobody up.
const patience = 100 * time.Millisecond

// news is one thing that a host's task has to report: an event, or its end.
type news struct {
	index  int
	event  event.Event
	job    *task.Job
	result *task.Result
	took   time.Duration
	err    error
}

// execute runs the task on the index-th host. It may be called without the lock.
func (b *batch) execute(r *round, index int, emit func(event.Event)) news {
	job, err := b.job(r.task, r.hosts[index])
	if err != nil || b.ctx.Err() != nil {
		return news{index: index, err: err}
	}
	job.Event, job.Emit = r.event, emit
	if len(r.hosts) > r.limit {
		job.Connecting = func() { b.warm.Do(func() { go b.warmUp(r.task, r.hosts[r.limit:]) }) }
	}
	emit(&event.HostStart{Task: r.event, Host: job.Host.Name})
	began := time.Now()
	result := b.Runner.Run(b.ctx, job)
	return news{index: index, job: job, result: result, took: time.Since(began)}
}

// warmUp connects to the hosts that wait for their turn.
func (b *batch) warmUp(t *playbook.Task, hosts []*hostRun) {
	for _, h := range hosts {
		if job, err := b.job(t, h); err == nil && b.ctx.Err() == nil {
			b.Warm(job)
		}
	}
}

func (b *batch) deliver(r *round, n news) {
	switch {
	case n.event != nil:
		b.Emit(n.event)
	case n.err != nil:
		b.abort(n.err)
	case n.result != nil && b.ctx.Err() == nil:
		b.apply(r, r.hosts[n.index], n)
	}
}

// dispatch runs a round's task on its hosts, and applies the results.
func (b *batch) dispatch(r *round) {
	if len(r.hosts) == 1 || r.limit == 1 {
		for i := 0; i < len(r.hosts) && !b.halted(); i++ {
			b.deliver(r, b.execute(r, i, b.Emit))
		}
		return
	}
	inbox := make(chan news, 256)
	var taken atomic.Int64
	for range min(r.limit, len(r.hosts)) {
		go func() {
			for i := int(taken.Add(1)) - 1; i < len(r.hosts); i = int(taken.Add(1)) - 1 {
				inbox <- b.execute(r, i, func(e event.Event) { inbox <- news{index: i, event: e} })
			}
		}()
	}
	b.collect(r, inbox)
}

// collect delivers news in the order of the hosts, as far as patience allows.
func (b *batch) collect(r *round, inbox <-chan news) {
	waiting, done := make([][]news, len(r.hosts)), make([]bool, len(r.hosts))
	turn, furthest := 0, 0
	release := func(i int) {
		for _, n := range waiting[i] {
			b.deliver(r, n)
			done[i] = n.event == nil
		}
		waiting[i] = nil
	}
	tick := time.NewTicker(patience)
	defer tick.Stop()
	for turn < len(r.hosts) {
		select {
		case n := <-inbox:
			waiting[n.index], furthest = append(waiting[n.index], n), max(furthest, n.index)
		case <-tick.C:
			for i := turn; i <= furthest; i++ {
				release(i)
			}
		}
		for turn < len(r.hosts) {
			if release(turn); !done[turn] {
				break
			}
			turn++
			tick.Reset(patience)
		}
	}
}

// runAlone runs the task of one host of a free strategy, and lets the others go on meanwhile.
func (b *batch) runAlone(r *round) {
	var gates []chan struct{}
	if r.limit < cap(b.slots) {
		if b.throttles[r.task.Pos] == nil {
			b.throttles[r.task.Pos] = make(chan struct{}, r.limit)
		}
		gates = append(gates, b.throttles[r.task.Pos])
	}
	if !b.plan.pinned {
		gates = append(gates, b.slots)
	}
	b.Emit(&event.TaskStart{Task: r.event})
	b.mu.Unlock()
	for _, gate := range gates {
		gate <- struct{}{}
	}
	n := b.execute(r, 0, b.Emit)
	for _, gate := range gates {
		<-gate
	}
	b.mu.Lock()
	b.deliver(r, n)
}
