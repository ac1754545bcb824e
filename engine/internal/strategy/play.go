package strategy

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"goplay/engine/internal/catalog"
	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/inventory"
)

// ending is why a batch or a play stopped.
type ending uint8

const (
	completed ending = iota
	playEnded        // by meta
	// The rest end the playbook too.
	allHostsFailed
	playAborted // by max_fail_percentage or any_errors_fatal
)

// PlaySetup is a play's evaluated settings.
type PlaySetup struct {
	Play     *playbook.Play
	Name     string
	Patterns []string
	Hosts    []*inventory.Host

	address                      *playbook.Address
	unsorted                     []*inventory.Host
	roster                       *roster
	answers                      *value.Dict
	serial                       []value.Value
	lockstep, pinned, debug      bool
	gather, smart, forceHandlers bool
	maxFailPercent               float64 // negative for none
}

// SetUp evaluates a play's settings, and finds its hosts.
func (r *Run) SetUp(play *playbook.Play, answers *value.Dict) (*PlaySetup, error) {
	r.Store.EnterPlaybookDir(play.Dir)
	scope, err := r.Store.NewPlay(play, answers, r.Files).Scope(&play.Context, nil)
	if err != nil {
		return nil, err
	}
	k := &task.Keywords{Step: &play.Context, Templar: r.Templates.Bind(scope)}
	setup := &PlaySetup{Play: play, answers: answers, serial: value.Listed(k.Option(play.Options, "serial"))}
	for _, pattern := range value.Listed(k.Option(value.DictOf("hosts", play.Hosts), "hosts")) {
		setup.Patterns = append(setup.Patterns, value.Strings(pattern)...)
	}
	setup.Name = strings.Join(setup.Patterns, ",")
	if value.Truthy(play.Name) {
		setup.Name = nameOf(k, play.Name)
	}
	setup.gather = k.BoolOption(play.Options, "gather_facts", r.Settings.Gathering != "explicit")
	setup.smart = r.Settings.Gathering == "smart"
	setup.forceHandlers = k.BoolOption(play.Options, "force_handlers", r.Settings.ForceHandlers)
	setup.maxFailPercent = -1
	if percent := k.Option(play.Options, "max_fail_percentage"); percent != nil {
		setup.maxFailPercent = k.AsNumber("max_fail_percentage", strings.TrimSuffix(value.Str(percent), "%"), -1)
	}
	strategy, order := k.Option(play.Options, "strategy"), k.Option(play.Options, "order")
	if k.Err != nil {
		return nil, diag.Syntaxf(play.Pos, "%w", k.Err)
	}
	if setup.Hosts, err = r.Inventory.Select(strings.Join(setup.Patterns, ",")); err != nil {
		return nil, diag.Errorf(play.Pos, "%w", err)
	}
	err = setup.chooseStrategy(r.Catalog, value.Str(cmp.Or[any](strategy, cmp.Or(r.Settings.Strategy, "linear"))))
	if err != nil && len(setup.Hosts) > 0 { // a play without hosts needs none
		return nil, err
	}
	return setup, setup.sortHosts(value.Str(cmp.Or[any](order, "inventory")), r.Hooks.Shuffle)
}

// nameOf evaluates a name, and keeps it as written if that fails.
func nameOf(k *task.Keywords, name value.Value) string {
	if name == nil {
		return ""
	}
	if resolved, err := k.Templar.Resolve(name); err == nil {
		name = resolved
	}
	return value.Str(name)
}

// strategyKind gives "" for a strategy that goplay doesn't have.
func strategyKind(name string) string {
	switch kind := strings.TrimPrefix(names.Plugin(name).Within(), "mitogen_"); kind {
	case "mitogen":
		return "linear"
	case "linear", "free", "host_pinned", "debug":
		return kind
	}
	return ""
}

// Check returns an error unless a play may name this strategy. Mitogen's files aside, a project's own is not goplay's.
func Check(plugins *catalog.Catalog, name string, pos diag.Pos) error {
	const hint = "goplay has the strategies linear, free, host_pinned and debug."
	replaced := !strings.HasPrefix(name, "mitogen") && plugins.ProjectFile("strategy", name) != ""
	if strategyKind(name) != "" && !replaced {
		return nil
	}
	if file := plugins.Locate("strategy", name).File; file != "" {
		return diag.Errorf(pos, "The strategy %s is not supported, since it is written in Python (%s)", name, file).WithHint(hint)
	}
	return diag.Errorf(pos, "Invalid play strategy specified: %s", name).WithHint(hint)
}

func (p *PlaySetup) chooseStrategy(plugins *catalog.Catalog, name string) error {
	if err := Check(plugins, name, p.Play.Options.KeyPos("strategy")); err != nil {
		return err
	}
	kind := strategyKind(name)
	p.pinned, p.debug = kind == "host_pinned", kind == "debug"
	p.lockstep = kind == "linear" || p.debug
	return nil
}

func (p *PlaySetup) sortHosts(order string, shuffle func(int, func(i, j int))) error {
	p.unsorted, p.Hosts = p.Hosts, slices.Clone(p.Hosts)
	if strings.HasSuffix(order, "sorted") {
		slices.SortFunc(p.Hosts, func(a, b *inventory.Host) int { return cmp.Compare(a.Name, b.Name) })
	}
	switch order {
	case "inventory", "sorted":
	case "reverse_inventory", "reverse_sorted":
		slices.Reverse(p.Hosts)
	case "shuffle":
		shuffle(len(p.Hosts), func(i, j int) { p.Hosts[i], p.Hosts[j] = p.Hosts[j], p.Hosts[i] })
	default:
		return diag.Errorf(p.Play.Options.KeyPos("order"), "Invalid 'order' specified for inventory hosts: %s", order).WithExit(diag.ExitOptions)
	}
	return nil
}

// batches cuts the hosts as `serial` says. Its last size repeats.
func (p *PlaySetup) batches() (batches [][]*inventory.Host, err error) {
	for rest := p.Hosts; len(rest) > 0; {
		size := len(rest)
		if len(p.serial) > 0 {
			given := p.serial[min(len(batches), len(p.serial)-1)]
			text, percent := strings.CutSuffix(value.Str(given), "%")
			k := task.Keywords{}
			n := k.AsNumber("serial", text, 0)
			if k.Err != nil {
				return nil, diag.Syntaxf(p.Play.Options.KeyPos("serial"), "%w", k.Err)
			}
			if percent {
				n = max(1, n/100*float64(len(p.Hosts)))
			}
			if n >= 1 {
				size = min(size, int(n))
			}
		}
		batches, rest = append(batches, rest[:size]), rest[size:]
	}
	return batches, nil
}

func (r *Run) play(ctx context.Context, play *playbook.Play, address *playbook.Address) (ending, error) {
	answers, err := r.askPrompts(ctx, play, address)
	if err != nil {
		return completed, err
	}
	setup, err := r.SetUp(play, answers)
	if err != nil {
		return completed, err
	}
	setup.address = address
	setup.roster = r.newRoster(setup.unsorted)
	batches, err := setup.batches()
	if len(batches) == 0 && err == nil {
		r.announce(setup, r.Store.NewPlay(play, answers, r.Files), nil, r.Settings.Check)
		r.Emit(&event.NoHostsMatched{})
	}
	for _, hosts := range batches {
		before := len(r.failed) + len(r.unreachable)
		end, err := r.newBatch(ctx, setup, hosts).run()
		if end == completed && len(r.failed)+len(r.unreachable)-before == len(hosts) {
			end = allHostsFailed
		}
		if end != completed || err != nil {
			return end, err
		}
	}
	return completed, err
}

func (r *Run) announce(setup *PlaySetup, variables *vars.Play, hosts []*inventory.Host, check bool) {
	r.Emit(&event.PlayStart{
		ID: event.NewID(), Name: setup.Name, Pattern: strings.Join(setup.Patterns, ","), Pos: setup.Play.Pos,
		Hosts: HostNames(hosts), CheckMode: check, Lockstep: setup.lockstep, Source: variables,
	})
}

// HostNames returns the names of hosts.
func HostNames(hosts []*inventory.Host) []string {
	all := make([]string, len(hosts))
	for i, host := range hosts {
		all[i] = host.Name
	}
	return all
}

// Tags returns a step's tags, evaluated with what is known before any host is.
func (r *Run) Tags(variables *vars.Play, step *playbook.Context) ([]string, error) {
	return step.Tags(func() action.Templates {
		scope, _ := variables.Scope(step, nil) // a bad vars file has been reported with the play
		return r.Templates.Bind(scope)
	})
}
