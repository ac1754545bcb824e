package strategy

import (
	"sync/atomic"
	"time"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/internal/base/event"
)

// reorderWindow is how long a host's updates wait for those of the hosts before it. Quick tasks thus report in
// inventory order, and a slow host holds nobody up.
const reorderWindow = 100 * time.Millisecond

// update is one thing that a host's task has to report: an event, or its end.
type update struct {
	index  int
	event  event.Event
	job    *task.Job
	result *task.Result
	took   time.Duration
	err    error
	// shown says that the result has been reported, for the debugger's sake.
	shown bool
}

// execute runs the task on the index-th host. It may be called without the lock.
func (b *batch) execute(r *round, index int, emit func(event.Event)) update {
	job, err := b.job(r, r.hosts[index])
	if err != nil || b.ctx.Err() != nil {
		return update{index: index, err: err}
	}
	if index == 0 {
		job.Scope = r.firstScope
	}
	job.Emit = emit
	if len(r.hosts) > r.limit {
		job.Connecting = func() { b.warm.Do(func() { r.warming.Go(func() { b.warmUp(r) }) }) }
	}
	emit(&event.HostStart{Task: r.event, Host: job.Host.Name})
	return b.attempt(job, index)
}

func (b *batch) attempt(job *task.Job, index int) update {
	began := time.Now()
	result := b.Executor.Execute(b.ctx, job)
	return update{index: index, job: job, result: result, took: time.Since(began), err: result.Abort}
}

// warmUp connects to the hosts that wait for their turn.
func (b *batch) warmUp(r *round) {
	for _, h := range r.hosts[r.limit:] {
		if r.over.Load() {
			return
		}
		// The hosts move on meanwhile, so this must read nothing of where they stand.
		if job, err := b.newJob(r.task, h.Host, playbook.Address{}, ""); err == nil && b.ctx.Err() == nil {
			b.Warm(job)
		}
	}
}

// endWarmUp waits for warmUp, which reads variables that a later task or play may change.
func (r *round) endWarmUp() {
	r.over.Store(true)
	r.warming.Wait()
}

func (b *batch) deliver(r *round, u update) {
	if u.result != nil {
		u = b.debug(u)
	}
	switch {
	case u.event != nil:
		b.Emit(u.event)
	case u.err != nil:
		b.abort(u.err)
	case u.result != nil && b.ctx.Err() == nil:
		b.apply(r, r.hosts[u.index], u)
	}
}

// dispatch runs a round's task on its hosts, and applies the results.
func (b *batch) dispatch(r *round) {
	if task.ChangesInventory(r.task) && len(r.hosts) > 1 {
		// Ansible starts the hosts side by side, so none sees the groups that the others join.
		defer b.Store.HoldGroups()()
	}
	defer r.endWarmUp()
	if len(r.hosts) == 1 || r.limit == 1 {
		for i := 0; i < len(r.hosts) && !b.halted(); i++ {
			b.deliver(r, b.execute(r, i, b.Emit))
		}
		return
	}
	inbox := make(chan update, 256)
	var taken atomic.Int64
	for range min(r.limit, len(r.hosts)) {
		go func() {
			for i := int(taken.Add(1)) - 1; i < len(r.hosts); i = int(taken.Add(1)) - 1 {
				inbox <- b.execute(r, i, func(e event.Event) { inbox <- update{index: i, event: e} })
			}
		}()
	}
	b.collect(r, inbox)
}

// collect delivers updates in the order of the hosts, as far as reorderWindow allows. It is the one goroutine that
// applies results, so the state needs no further lock.
func (b *batch) collect(r *round, inbox <-chan update) {
	waiting, done := make([][]update, len(r.hosts)), make([]bool, len(r.hosts))
	turn, furthest := 0, 0
	release := func(i int) {
		for _, u := range waiting[i] {
			b.deliver(r, u)
			done[i] = u.event == nil
		}
		waiting[i] = nil
	}
	tick := time.NewTicker(reorderWindow)
	defer tick.Stop()
	for turn < len(r.hosts) {
		select {
		case u := <-inbox:
			waiting[u.index] = append(waiting[u.index], u)
			furthest = max(furthest, u.index)
		case <-tick.C:
			for i := turn; i <= furthest; i++ {
				release(i)
			}
		}
		for turn < len(r.hosts) {
			release(turn)
			if !done[turn] {
				break
			}
			turn++
			tick.Reset(reorderWindow)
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
	if !b.setup.pinned {
		gates = append(gates, b.slots)
	}
	b.Emit(&event.TaskStart{Task: r.event})
	b.mu.Unlock()
	for _, gate := range gates {
		gate <- struct{}{}
	}
	u := b.execute(r, 0, b.Emit)
	for _, gate := range gates {
		<-gate
	}
	b.mu.Lock()
	b.deliver(r, u)
}
