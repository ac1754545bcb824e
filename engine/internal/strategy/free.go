package strategy

import (
	"sync"

	"goplay/internal/base/diag"
	"goplay/internal/base/event"
)

// runFreely lets each host go through the play at its own pace.
func (b *batch) runFreely() {
	b.slots, b.throttles = make(chan struct{}, max(1, b.Settings.Forks)), map[diag.Pos]chan struct{}{}
	if b.setup.maxFailPercent >= 0 {
		b.Emit(&event.Warning{Text: "Using max_fail_percentage with the free strategy is not supported, as tasks are executed independently on each host"})
	}
	b.walking = len(b.hosts)
	lostEarlier := map[*hostRun]<-chan bool{}
	for _, h := range b.hosts {
		if b.unreachable[h.Name] {
			lostEarlier[h] = b.lose()
		}
	}
	var running sync.WaitGroup
	b.mu.Unlock()
	for _, h := range b.hosts {
		b.pin()
		b.mu.Lock() // taken here and handed over, so that hosts start in their order
		running.Go(func() {
			if cleared, isLost := lostEarlier[h]; isLost {
				b.awaitClearing(h, cleared)
			}
			b.runPlay([]*hostRun{h})
			b.stopWalking()
			b.mu.Unlock()
			b.unpin()
		})
	}
	running.Wait()
	b.mu.Lock()
}

// pin takes the slot that a host keeps under host_pinned.
func (b *batch) pin() {
	if b.setup.pinned {
		b.slots <- struct{}{}
	}
}

func (b *batch) unpin() {
	if b.setup.pinned {
		<-b.slots
	}
}

// lose takes an unreachable host out of the walk. The channel tells it whether clear_host_errors has brought it back.
func (b *batch) lose() <-chan bool {
	cleared := make(chan bool, 1)
	b.lost = append(b.lost, cleared)
	b.stopWalking()
	return cleared
}

func (b *batch) stopWalking() {
	b.walking--
	if b.walking == 0 { // nobody is left who could clear the errors
		b.releaseLost(false)
	}
}

func (b *batch) releaseLost(cleared bool) {
	for _, lost := range b.lost {
		lost <- cleared
	}
	b.walking += len(b.lost)
	b.lost = nil
}

// awaitClearing keeps a lost host where it is in the play, so that it can go on from there.
func (b *batch) awaitClearing(h *hostRun, cleared <-chan bool) {
	b.mu.Unlock()
	b.unpin()
	isBack := <-cleared
	b.pin()
	b.mu.Lock()
	if isBack {
		h.ended = h.failing
	}
}
