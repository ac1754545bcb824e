package strategy

import (
	"context"
	"slices"
	"sync"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/inventory"
)

// batch is one pass of a play over some of its hosts.
type batch struct {
	*Run
	ctx   context.Context // a batch lives within one call
	setup *PlaySetup
	vars  *vars.Play
	hosts []*hostRun
	// members are the same hosts, as the inventory had them when the batch began.
	members  []*inventory.Host
	handlers [][]*playbook.Task
	// index holds until an include brings more handlers.
	index *handlerIndex
	// slots bounds the running tasks of the free strategies, and throttles those of one task.
	slots     chan struct{}
	throttles map[diag.Pos]chan struct{}
	events    map[*playbook.Task]*event.Task
	warm      sync.Once

	// stragglers are in the order in which they were lost.
	stragglers []*stragglers
	// walking counts the hosts of a free strategy that have neither finished nor been lost.
	walking int
	// lost are the unreachable hosts of a free strategy, which wait to hear whether they may go on.
	lost []chan<- bool

	// mayFailCount counts the tasks so far that only may have failed.
	mayFailCount int

	// countedFailed holds the hosts that count against max_fail_percentage.
	countedFailed map[*hostRun]bool
	// end is why the play will stop, and stopped says that it has.
	end     ending
	stopped bool
	err     error
}

func (r *Run) newBatch(ctx context.Context, setup *PlaySetup, hosts []*inventory.Host) *batch {
	b := &batch{
		Run: r, ctx: ctx, setup: setup, members: hosts, vars: r.Store.NewPlay(setup.Play, setup.answers, r.Files),
		handlers: slices.Clone(setup.Play.Handlers), events: map[*playbook.Task]*event.Task{}, countedFailed: map[*hostRun]bool{},
	}
	runs := make([]hostRun, len(hosts))
	for i, host := range hosts {
		runs[i] = hostRun{Host: host, within: setup.address, ended: r.isOut(host.Name)}
		b.hosts = append(b.hosts, &runs[i])
	}
	b.publishHosts(b.hosts...)
	return b
}

func (b *batch) run() (ending, error) {
	b.rescuedFromFatal = 0
	play := b.setup.Play
	scope, err := b.vars.Scope(&play.Context, nil)
	if err != nil {
		return completed, err
	}
	b.warnOfReservedNames(scope)
	k := task.Keywords{Step: &play.Context, Templar: b.Templates.Bind(scope)}
	b.announce(b.setup, b.vars, b.members, k.Bool(playbook.CheckMode, b.Settings.Check))
	if b.setup.lockstep {
		b.leaveBehind(b.hosts, b.runPlay)
		b.runPlay(b.hosts)
		b.runStragglers()
	} else {
		b.runFreely()
	}
	for _, h := range b.hosts {
		if h.failing || b.countedFailed[h] {
			b.failed[h.Name] = true
		}
		if b.countedFailed[h] && !h.failing {
			b.rescuedFromFatal++
		}
		b.setup.roster.set(h.Name, b.isOut(h.Name))
	}
	if b.err == nil && b.ctx.Err() != nil {
		b.err = diag.Errorf(diag.Pos{}, "User interrupted execution").WithExit(diag.ExitInterrupted)
	}
	return b.end, b.err
}

func (b *batch) warnOfReservedNames(scope *vars.Scope) {
	globals := []string{"cycler", "dict", "joiner", "lipsum", "lookup", "namespace", "now", "q", "query", "range", "undef"}
	for _, name := range scope.DefinedNames() {
		if name != "environment" && name != "vars" && playbook.IsKeyword(name) || slices.Contains(globals, name) {
			b.Emit(&event.Warning{Text: "Found variable using reserved name: " + name})
		}
	}
}

func (b *batch) runPlay(hosts []*hostRun) {
	b.preceding(func() { b.gatherFacts(hosts) }, func(lost []*hostRun) { b.runPlayFrom(0, lost) })
	b.runPlayFrom(0, hosts)
}

func (b *batch) gatherFacts(hosts []*hostRun) {
	if b.setup.gather {
		b.runStep(b.setup.Play.Gather, slices.DeleteFunc(slices.Clone(hosts), func(h *hostRun) bool {
			return b.setup.smart && b.Store.Facts(h.Name).True("_ansible_facts_gathered")
		}))
	}
}

// runPlayFrom runs the play's sections from one on, each with its flush of handlers.
func (b *batch) runPlayFrom(first int, hosts []*hostRun) {
	sections := b.setup.Play.Sections
	for i := first; i < len(sections); i++ {
		hosts = active(hosts)
		body := func() { b.runBlock(&playbook.Block{Body: sections[i]}, hosts) }
		b.preceding(func() { b.runAndFlush(i, hosts, body) }, func(lost []*hostRun) { b.runPlayFrom(i+1, lost) })
	}
}

// runAndFlush runs what is left of a section, and then the handlers.
func (b *batch) runAndFlush(section int, hosts []*hostRun, body func()) {
	run := func() { b.enclosing(body, func(lost []*hostRun, rest func()) { b.runAndFlush(section, lost, rest) }) }
	flush := func(hosts []*hostRun) { b.flushHandlers(hosts, playbook.AtFlush, section) }
	if b.setup.forceHandlers {
		b.withCleanup(hosts, run, func(hosts, _ []*hostRun) { flush(hosts) })
	} else {
		run()
		flush(active(hosts))
	}
}

// halted reports whether nothing more may start.
func (b *batch) halted() bool { return b.stopped || b.err != nil || b.ctx.Err() != nil }

// abort ends the run with an error.
func (b *batch) abort(err error) {
	if b.err == nil {
		b.err = err
	}
}

// publishHosts updates the variables that list the play's hosts, after some of these may have dropped out.
func (b *batch) publishHosts(hosts ...*hostRun) {
	for _, h := range hosts {
		b.setup.roster.set(h.Name, h.ended || h.openFailures > 0)
	}
	b.vars.SetHosts(b.setup.roster.variables(b.members))
}
