package preflight

import (
	"errors"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/internal/base/value"
	"goplay/inventory"
	"goplay/templating"
)

var errNeedsRun = errors.New("only the run may evaluate this")

// witness follows a template, keeps it from having effects, and notes whether the run might find another value.
type witness struct {
	check *Check
	play  *playbook.Play
	// takesUndefined is for connection variables, most of which nobody sets, and no fact can.
	takesUndefined bool
	doubts         bool
}

// Permit implements templating.Monitor.
func (w *witness) Permit(templating.Reach) error {
	w.doubts = true
	return errNeedsRun
}

// Reads implements templating.Monitor.
func (w *witness) Reads(name string, raw value.Value) value.Value {
	mayBeFact := raw == nil || strings.HasPrefix(name, "ansible_")
	followsRun := slices.Contains([]string{"hostvars", "vars", "groups", "group_names", "play_hosts"}, name)
	if mayBeFact && !w.takesUndefined || followsRun || w.check.maySet(name) || w.isPrompted(name) {
		w.doubts = true
	}
	return raw
}

func (w *witness) isPrompted(name string) bool {
	return w.play != nil && slices.ContainsFunc(w.play.Prompts, func(prompt *value.Dict) bool { return prompt.Text("name") == name })
}

// templar gives nil if the host's variables can't be read.
func (w *walker) templar(t *playbook.Task, host *inventory.Host, seen *witness) *templating.Templar {
	scope, err := w.variables.Scope(&t.Context, host)
	if err != nil {
		return nil
	}
	return w.templates.BindMonitored(scope, seen)
}

// certainOn returns those of the hosts on which neither tags, a condition nor an empty loop can skip the task.
func (w *walker) certainOn(t *playbook.Task, hosts []*inventory.Host) []*inventory.Host {
	if !w.selected(t) {
		return nil
	}
	if t.Setting(playbook.RunOnce) != nil {
		hosts = hosts[:min(len(hosts), 1)]
	}
	if t.Setting(playbook.When) == nil && t.Loop == nil {
		return hosts
	}
	return slices.DeleteFunc(slices.Clone(hosts), func(host *inventory.Host) bool {
		seen := &witness{check: w.Check, play: w.definition}
		templar := w.templar(t, host, seen)
		if templar == nil {
			return true
		}
		holds, _, err := (&task.Keywords{Step: &t.Context, Templar: templar}).When()
		return !holds || err != nil || !hasItems(t.Loop, templar) || seen.doubts
	})
}

func hasItems(loop *playbook.Loop, templar *templating.Templar) bool {
	if loop == nil {
		return true
	}
	if loop.Lookup != "" {
		items, err := templar.Lookup(loop.Lookup, loop.Terms)
		return err == nil && len(items) > 0
	}
	terms, err := templar.Resolve(loop.Terms)
	items, _ := value.AsItems(terms)
	return err == nil && len(items) > 0
}
