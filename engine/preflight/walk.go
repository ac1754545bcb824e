package preflight

import (
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/vars"
	"goplay/internal/base/value"
	"goplay/inventory"
)

// maxDepth ends includes that include themselves, and maxHosts bounds how many of a play's hosts are tried.
const maxDepth, maxHosts = 20, 16

// walker goes through one play.
type walker struct {
	*Check
	definition *playbook.Play
	variables  *vars.Play
	// hosts stand for the play's: the first few, and one for each plugin that a variable names and that is lacking.
	hosts []*inventory.Host
	// mayHaveEnded says that a meta task may have taken the hosts away.
	mayHaveEnded bool
	including    []string
}

// enter gives nil for a play whose variables can't be read, which the run reports.
func (c *Check) enter(play *playbook.Play) *walker {
	c.run.Store.EnterPlaybookDir(play.Dir)
	w := &walker{Check: c, definition: play, variables: c.variablesOf(play)}
	c.opaque = c.opaque || slices.ContainsFunc(play.VarsFiles, isTemplate)
	scope, err := w.variables.Scope(&play.Context, nil)
	if err != nil {
		return nil
	}
	_ = w.suspectVariables(scope) // the close look finds the task that it concerns
	seen := &witness{check: c}
	patterns, err := c.templates.BindMonitored(scope, seen).Resolve(value.NewList(play.Hosts...))
	if err != nil || seen.doubts {
		return w
	}
	var terms []string
	for _, pattern := range value.Listed(patterns) {
		terms = append(terms, value.Strings(pattern)...)
	}
	pattern := strings.Join(terms, ",")
	if !c.mayLoseHosts(pattern) {
		w.chooseHosts(c.run.Inventory.Peek(pattern))
	}
	return w
}

func (w *walker) chooseHosts(all []*inventory.Host) {
	var met []error
	for i, host := range all {
		scope, err := w.run.Store.HostScope(host)
		if err != nil {
			return
		}
		lacking := w.suspectVariables(scope)
		isNew := lacking != nil && !slices.Contains(met, lacking)
		if isNew {
			met = append(met, lacking)
		}
		if i < maxHosts || isNew {
			w.hosts = append(w.hosts, host)
		}
	}
}

func (w *walker) play() {
	play := w.definition
	gathers, known := value.AsBool(play.Options.Value("gather_facts"))
	if !play.Options.Has("gather_facts") {
		gathers, known = w.run.Settings.Gathering == "implicit", true
	}
	w.task(play.Gather, w.hostsIf(gathers && known))
	// Handlers come first, since any task may be preceded by one, whatever its tags.
	for _, handler := range slices.Concat(play.Handlers...) {
		w.task(handler, nil)
		w.remember(handler)
	}
	for _, section := range play.Sections {
		w.steps(section, w.hosts)
	}
}

func (w *walker) hostsIf(certain bool) []*inventory.Host {
	if certain {
		return w.hosts
	}
	return nil
}

// steps visits steps that these hosts are certain to come to. With none, they matter only for what they may set.
func (w *walker) steps(steps []playbook.Step, hosts []*inventory.Host) {
	for _, step := range steps {
		switch step := step.(type) {
		case *playbook.Task:
			w.task(step, hosts)
		case *playbook.Block:
			w.steps(step.Body, hosts)
			w.steps(step.Rescue, nil)
			w.steps(step.Always, hosts)
		}
	}
}

func (w *walker) task(t *playbook.Task, hosts []*inventory.Host) {
	if w.mayHaveEnded {
		hosts = nil
	}
	if len(hosts) == 0 && !w.closely {
		return
	}
	switch t.Kind {
	case playbook.Meta:
		verb := t.Args.Text("_raw_params")
		w.refreshed = w.refreshed || verb == "refresh_inventory"
		w.mayHaveEnded = w.mayHaveEnded || w.refreshed || strings.HasPrefix(verb, "end_")
	case playbook.Module:
		w.module(t, hosts)
	default:
		w.include(t, hosts)
	}
	if w.closely && (w.selected(t) || hasComputedTags(t)) {
		w.remember(t)
	}
}

// include reads ahead in one whose name is fixed. The glance follows only those that have no condition.
func (w *walker) include(t *playbook.Task, hosts []*inventory.Host) {
	name := value.Repr(t.Args)
	if isTemplate(t.Args) || len(w.including) == maxDepth || slices.Contains(w.including, name) {
		w.passUnread(t)
		return
	}
	if !w.closely && (t.Setting(playbook.When) != nil || t.Loop != nil || !w.selected(t)) {
		return
	}
	var loaded *playbook.Loaded
	var err error
	if t.Kind == playbook.IncludeRole {
		loaded, err = w.loader.IncludeRole(t, t.Args, nil)
	} else {
		loaded, err = w.loader.IncludeTasks(t, t.FindTaskFile(t.Args.Text("_raw_params")), nil)
	}
	if err != nil { // an earlier task may write the file
		w.passUnread(t)
		return
	}
	if w.closely {
		hosts = w.certainOn(t, hosts)
	}
	w.including = append(w.including, name)
	w.steps(loaded.Steps, hosts)
	w.including = w.including[:len(w.including)-1]
}

// passUnread allows for whatever an include that can't be read ahead may hold.
func (w *walker) passUnread(t *playbook.Task) {
	w.opaque = true
	w.mayHaveEnded = w.mayHaveEnded || w.closely && mayIncludeAnEnd(t)
}

// selected is false for a task whose tags are templates.
func (w *walker) selected(t *playbook.Task) bool {
	if hasComputedTags(t) {
		return false
	}
	tags, err := t.Tags(nil)
	return err == nil && playbook.Selected(tags, w.run.Settings.Tags, w.run.Settings.SkipTags)
}

func hasComputedTags(t *playbook.Task) bool {
	return slices.ContainsFunc(t.Settings(playbook.Tags), func(s *playbook.Setting) bool { return isTemplate(s.Value) })
}
