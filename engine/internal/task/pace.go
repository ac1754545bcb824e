package task

import (
	"context"
	"sync"
	"time"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/clock"
)

// ansibleGap is about what Ansible takes, over SSH, from the end of one module to the start of the next.
const ansibleGap = 500 * time.Millisecond

// pace keeps the pauses that a playbook gets from Ansible's slowness, where it may depend on them. Everywhere else tasks
// follow each other at once. It covers all hosts, since one's task may use another's daemon or files.
type pace struct {
	mu sync.Mutex
	// starter is the last task that set a daemon going, at started.
	starter *playbook.Task
	started time.Time
	// programEnded is the last time at which a program other than goplay may have read a file.
	programEnded time.Time
}

// processStart stands for the programs that ran before this one.
var processStart = time.Now()

func (p *pace) noteDaemon(task *playbook.Task) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.starter, p.started = task, time.Now()
}

// awaitDaemon gives what another task has started the time to get ready.
func (p *pace) awaitDaemon(ctx context.Context, task *playbook.Task) error {
	p.mu.Lock()
	left := ansibleGap - time.Since(p.started)
	own := p.starter == task
	p.mu.Unlock()
	if own || left <= 0 {
		return nil
	}
	return clock.Sleep(ctx, left)
}

func (p *pace) noteProgram() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.programEnded = time.Now()
}

// programAge is module.Request's ProgramAge.
func (p *pace) programAge() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	age := min(time.Since(p.programEnded), time.Since(processStart))
	if age > time.Second {
		return 0
	}
	return max(1, int(age.Milliseconds()))
}

// retryAllowance is added to `delay` after an attempt. Together the allowances are what Ansible's attempts would take,
// so `until` is as patient. The first are short, so that a condition which is soon met costs little.
func retryAllowance(attempt, retries int) time.Duration {
	return 2 * ansibleGap * time.Duration(attempt) / time.Duration(retries+1)
}
