package strategy

import (
	"maps"
	"slices"

	"goplay/engine/internal/playbook"
)

func (b *batch) runSteps(steps []playbook.Step, hosts []*hostRun) {
	for i, step := range steps {
		if hosts = active(hosts); len(hosts) == 0 || b.halted() {
			return
		}
		b.preceding(func() { b.runStep(step, hosts) }, func(lost []*hostRun) { b.runSteps(steps[i+1:], lost) })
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
	b.runSections(block, hosts, func() { b.runSteps(block.Body, hosts) })
}

// runSections runs what is left of a block's body, and then its `rescue` and `always`.
func (b *batch) runSections(block *playbook.Block, hosts []*hostRun, body func()) {
	runBody := func() { b.enclosing(body, func(lost []*hostRun, rest func()) { b.runSections(block, lost, rest) }) }
	run := runBody
	if b.selectsAny(block.Rescue) {
		run = func() { b.runWithRescue(block, hosts, runBody) }
	}
	outer := len(hosts) > 0 && hosts[0].cleanupNext
	cleans := b.selectsAny(block.Always)
	setCleanupNext(hosts, cleans)
	if cleans {
		b.withCleanup(hosts, run, func(hosts, failed []*hostRun) {
			defer enterCleanup(failed, block, block.Always)()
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

func (b *batch) runWithRescue(block *playbook.Block, hosts []*hostRun, body func()) {
	for _, h := range hosts {
		h.rescuesAhead++
	}
	mayFailBefore := b.mayFailCount
	body()
	b.runTentativeRescue(block, hosts, mayFailBefore)
	var rescued []*hostRun
	for _, h := range hosts {
		h.rescuesAhead--
		if !b.halted() && h.resumes() {
			rescued = append(rescued, h)
		}
	}
	leave := enterCleanup(rescued, block, block.Rescue)
	b.enclosing(func() { b.runSteps(block.Rescue, rescued) }, func(lost []*hostRun, rest func()) {
		b.runSections(&playbook.Block{Body: block.Body, Always: block.Always, Role: block.Role}, lost, rest)
	})
	leave()
	for _, h := range hosts {
		h.endRescue()
	}
}

// withCleanup calls run, and then cleanup for the hosts that failed too. Those are failing again afterwards.
func (b *batch) withCleanup(hosts []*hostRun, run func(), cleanup func(hosts, failed []*hostRun)) {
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
	cleanup(active(hosts), slices.Collect(maps.Keys(resumed)))
	for h, clearsAtFailure := range resumed {
		if h.clears == clearsAtFailure {
			h.failing = true
		}
	}
}
