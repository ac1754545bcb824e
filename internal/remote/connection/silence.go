package connection

import (
	"context"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/remote/transport"
)

// maxIdleWait is how long Ansible keeps an idle connection. It waits on a younger one that has gone silent, and dials
// again in place of an older one.
const maxIdleWait = time.Minute

// watchForSilence covers a wait on a link before a task has been sent. A link that doesn't answer is either behind an
// outage, which is worth waiting out, or dead, as after a reboot. It is dead if a new login works while it doesn't, and
// abandon is then called.
func (m *machine) watchForSilence(abandon func()) (stop func()) {
	ctx, cancel := context.WithCancel(m.life)
	patience := max(m.destination.Timeout, time.Second)
	timer := time.AfterFunc(patience, func() {
		for ctx.Err() == nil {
			alone, idle := m.pool.use(m)
			if alone && (idle > maxIdleWait || m.answersNewLogin(ctx)) && ctx.Err() == nil {
				abandon()
				return
			}
			_ = clock.Sleep(ctx, patience) // the loop's condition sees why it woke
		}
	})
	return func() {
		timer.Stop()
		cancel()
	}
}

func (m *machine) answersNewLogin(ctx context.Context) bool {
	link, err := m.dial(transport.Ahead(ctx))
	if err != nil {
		return false
	}
	link.Close()
	return true
}

// use reports whether at most one task is using the machine, and how long ago the last one ended.
func (p *Pool) use(m *machine) (alone bool, idle time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return m.users <= 1, time.Since(m.lastUsed)
}
