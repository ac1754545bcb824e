package output

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"goplay/internal/base/event"
)

const (
	progressTick = 100 * time.Millisecond
	// progressDelay keeps quick tasks from making the line flicker.
	progressDelay = 400 * time.Millisecond
)

// progress keeps a status line on the terminal: the task, the hosts that are done, and the slowest host.
type progress struct {
	console *Console

	mu sync.Mutex
	// live holds the play's hosts that have not failed.
	live     map[string]bool
	lockstep bool
	running  map[string]hostRun
	since    time.Time
	done     int
	timer    *time.Timer
}

type hostRun struct {
	task  *event.Task
	since time.Time
}

// wantsProgress is false where a terminal's output is kept as a log.
func (c *Console) wantsProgress() bool {
	return c.stdoutIsTTY && os.Getenv("TERM") != "dumb" && os.Getenv("CI") == ""
}

func (p *progress) Handle(e event.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := e.(type) {
	case *event.PlayStart:
		p.live, p.running, p.lockstep = map[string]bool{}, map[string]hostRun{}, e.Lockstep
		p.since = time.Now()
		for _, host := range e.Hosts {
			p.live[host] = true
		}
	case *event.TaskStart:
		if p.lockstep {
			p.done, p.since = 0, time.Now()
			clear(p.running)
			p.console.setStatus("")
		}
	case *event.HostStart:
		// A pause owns the terminal, and says itself what it is waiting for.
		if !isBuiltin(e.Task.Module, "pause", "meta") {
			p.live[e.Host], p.running[e.Host] = true, hostRun{e.Task, time.Now()}
			p.tickSoon()
		}
	case *event.Result:
		delete(p.running, e.Host)
		if (e.Status == event.Failed || e.Status == event.Unreachable) && !e.Ignored {
			delete(p.live, e.Host)
		} else {
			p.done++
		}
	case *event.Recap:
		clear(p.running)
		p.console.setStatus("")
	}
}

func (p *progress) tickSoon() {
	if p.timer != nil {
		return
	}
	p.timer = time.AfterFunc(progressTick, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.console.setStatus(p.line())
		if p.timer = nil; len(p.running) > 0 {
			p.tickSoon()
		}
	})
}

func (p *progress) line() string {
	var slowest string
	for host, run := range p.running {
		if slowest == "" || run.since.Before(p.running[slowest].since) {
			slowest = host
		}
	}
	if slowest == "" || time.Since(p.since) < progressDelay {
		return ""
	}
	run := p.running[slowest]
	count := fmt.Sprintf("%d/%d hosts done", p.done, max(len(p.live), p.done+len(p.running)))
	if !p.lockstep {
		count = fmt.Sprintf("%d/%d hosts busy", len(p.running), len(p.live))
	}
	// The task's name comes last, since a narrow terminal cuts the end off.
	line := fmt.Sprintf(" %s | slowest %s %.1fs | %s ", count, slowest, time.Since(run.since).Seconds(), run.task.Name)
	return showControls(strings.NewReplacer("\r", " ", "\n", " ", "\t", " ").Replace(line))
}
