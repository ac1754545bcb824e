// Package preflight finds, before a run's first task, what the run is certain to reach and goplay can't run on this
// controller. It evaluates nothing that has an effect, and whatever a condition may skip stops nothing.
//
// A glance comes first, which evaluates no condition. Only if that meets something lacking does a close look follow,
// so a run that lacks nothing pays for little more than a walk over its tasks.
package preflight

import (
	"fmt"
	"slices"
	"strings"

	"goplay/engine/internal/catalog"
	"goplay/engine/internal/playbook"
	"goplay/engine/internal/strategy"
	"goplay/engine/internal/vars"
	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/remote/connection"
	"goplay/internal/sdk/action"
	"goplay/templating"
)

// Check is the look ahead at one run.
type Check struct {
	run       *strategy.Run
	providers connection.Providers
	// projectFunction gives the project's file that has a filter, a test or a lookup, or "".
	projectFunction func(kind, name string) string
	// loader and catalog are scratch copies, since reading a role ahead must not make its plugins visible early.
	loader  playbook.Loader
	catalog *catalog.Catalog
	// templates has no plugins.
	templates *templating.Engine
	plugins   map[[2]string]error

	// closely is false during the glance, which sets suspects.
	closely, suspects bool
	// earlier holds the tasks so far, for what they may set, and opaque says that one may set anything.
	earlier []*playbook.Task
	opaque  bool
	// installs says that one of them may supply what is lacking now.
	installs bool
	// refreshed says that the inventory may have been read again.
	refreshed bool
	lacks     []lack
}

type lack struct {
	pos   diag.Pos
	cause error
}

// New prepares a check of a run that has not started.
func New(run *strategy.Run, providers connection.Providers, projectFunction func(kind, name string) string) *Check {
	c := &Check{run: run, providers: providers, projectFunction: projectFunction, plugins: map[[2]string]error{}}
	c.catalog = run.Catalog.Scratch()
	c.templates = templating.New(templating.Options{Settings: run.Settings, Loader: run.Files})
	c.loader = playbook.Loader{
		Files: run.Files, Catalog: c.catalog, Settings: run.Settings, Warn: func(*event.Warning) {},
		Templates: func(step *playbook.Context) action.Templates {
			scope, _ := c.variablesOf(step.Play).Scope(step, nil) // the run reports a bad vars file
			return c.templates.BindMonitored(scope, &witness{check: c})
		},
	}
	return c
}

// Playbooks returns an error that lists what they lack, or nil.
func (c *Check) Playbooks(books []*playbook.Playbook) error {
	var plays []*playbook.Play
	for _, book := range books {
		plays = append(plays, book.Plays...)
	}
	for _, play := range plays {
		if err := c.strategy(play); err != nil {
			return err
		}
	}
	// With these, nobody can tell which tasks will run.
	if c.run.StartAtTask != "" || c.run.Step {
		return nil
	}
	c.walk(plays)
	if c.suspects {
		c.closely = true
		c.walk(plays)
	}
	return c.report()
}

func (c *Check) walk(plays []*playbook.Play) {
	c.earlier, c.opaque, c.installs, c.refreshed = nil, false, false, false
	for _, play := range plays {
		if w := c.enter(play); w != nil {
			w.play()
		}
	}
}

// variablesOf leaves out the vars_files whose names are templates, which the engine would evaluate unguarded.
func (c *Check) variablesOf(play *playbook.Play) *vars.Play {
	fixed := *play
	fixed.VarsFiles = slices.DeleteFunc(slices.Clone(play.VarsFiles), isTemplate)
	return c.run.Store.NewPlay(&fixed, nil, c.run.Files)
}

func isTemplate(v value.Value) bool { return value.Inspect(v) != 0 }

func (c *Check) strategy(play *playbook.Play) error {
	given := play.Options.Value("strategy")
	if given == nil {
		given = c.run.Settings.Strategy
	}
	if isTemplate(given) || !value.Truthy(given) {
		return nil
	}
	err := strategy.Check(c.run.Catalog, value.Str(given), play.Options.KeyPos("strategy"))
	if err == nil {
		return nil
	}
	if w := c.enter(play); w == nil || len(w.hosts) == 0 {
		return nil
	}
	return err
}

// plugin remembers what the catalog says of one that isn't native.
func (c *Check) plugin(kind, name string) error {
	key := [2]string{kind, name}
	if _, known := c.plugins[key]; !known {
		c.plugins[key] = c.catalog.CheckPlugin(kind, name)
	}
	return c.plugins[key]
}

func (c *Check) add(pos diag.Pos, cause error) {
	if !slices.ContainsFunc(c.lacks, func(known lack) bool { return known.cause.Error() == cause.Error() }) {
		c.lacks = append(c.lacks, lack{pos, cause})
	}
}

// report gives each place as text. An error's own position is quoted, and that line may be one that no_log hides.
func (c *Check) report() error {
	if len(c.lacks) == 0 {
		return nil
	}
	var text strings.Builder
	text.WriteString("This run would reach something that can't run here, so it has not been started.")
	for _, each := range c.lacks {
		fmt.Fprintf(&text, "\n%s: %v", each.pos, each.cause)
	}
	return &diag.Error{Message: text.String(), Kind: diag.Unavailable, Exit: diag.ExitParser}
}
