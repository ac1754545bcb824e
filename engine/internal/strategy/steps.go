package strategy

import (
	"goplay/engine/internal/playbook"
)

func (b *batch) runSteps(steps []playbook.Step, hosts []*hostRun) {
	for _, step := range steps {
		if hosts = active(hosts); len(hosts) == 0 || b.halted() {
			return
		}
		b.runStep(step, hosts)
	}
}

func (b *batch) runStep(step playbook.Step, hosts []*hostRun) {
	switch step := step.(type) {
	case *playbook.Block:
		b.runBlock(step, hosts)
	case *playbook.Task:
		if hosts = b.due(step, active(hosts)); len(hosts) > 0 {
			b.runTask(step, hosts, playbook.AtTask, step.Index)
		}
	}
}

func (b *batch) runBlock(block *playbook.Block, hosts []*hostRun) {
	run := func() { b.runSteps(block.Body, hosts) }
	if b.selectsAny(block.Rescue) {
		run = func() { b.runWithRescue(block, hosts) }
	}
	outer := len(hosts) > 0 && hosts[0].cleanupNext
	cleans := b.selectsAny(block.Always)
	setCleanupNext(hosts, cleans)
	if cleans {
		b.withCleanup(hosts, run, func(hosts []*hostRun) {
			setCleanupNext(hosts, false)
			b.runSteps(block.Always, hosts)
		})
	} else {
		run()
	}
	setCleanupNext(hosts, outer)
	for _, h := range hosts {
		h.sectionsToSkip = 0 // they count within one block
		if block.Role != nil {
			h.leaveRole(block.Role)
		}
	}
}

func (b *batch) runWithRescue(block *playbook.Block, hosts []*hostRun) {
	for _, h := range hosts {
		h.rescuesAhead++
	}
	mayFailBefore := b.mayFailCount
	b.runSteps(block.Body, hosts)
	b.runTentativeRescue(block, hosts, mayFailBefore)
	var rescued []*hostRun
	for _, h := range hosts {
		h.rescuesAhead--
		if !b.halted() && h.resumes() {
			rescued = append(rescued, h)
		}
	}
	b.runSteps(block.Rescue, rescued)
	for _, h := range hosts {
		h.endRescue()
	}
}

// withCleanup calls run, and then cleanup for the hosts that failed too. Those are failing again afterwards.
func (b *batch) withCleanup(hosts []*hostRun, run func(), cleanup func([]*hostRun)) {
	for _, h := range hosts {
		h.cleanupsAhead++
	}
	run()
	resumed := map[*hostRun]int{}
	for _, h := range hosts {
		h.cleanupsAhead--
		if h.resumes() {
			resumed[h] = h.clearsAtFailure
		}
	}
	cleanup(active(hosts))
	for h, clearsAtFailure := range resumed {
		if h.clears == clearsAtFailure {
			h.failing = true
		}
	}
}
