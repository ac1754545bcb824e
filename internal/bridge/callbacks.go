package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// Callbacks hands a run's events to Python callback plugins.
type Callbacks struct {
	bridge  *Bridge
	stdout  string
	enabled []string
	// process is nil while no plugin listens. They keep state, so another can't take its place.
	process *mainProcess
	// mutex keeps events in order, and guards failed.
	mutex  sync.Mutex
	failed bool
}

// Callbacks returns a subscriber that does nothing until it is started.
func (b *Bridge) Callbacks() *Callbacks { return &Callbacks{bridge: b} }

// Enable asks for a plugin that goplay lacks, and reports whether there may be one.
func (c *Callbacks) Enable(name string, isStdout bool) bool {
	folders := &c.bridge.folders
	v := folders.current.Load()
	if isStdout {
		c.stdout = name
		return folders.fileOf(v, "callback", name) != "" || folders.mayExist(v, name)
	}
	c.enabled = append(c.enabled, name) // a role that is yet to be loaded may have it
	return true
}

// Start loads the enabled plugins, and with automatic those of the project's that need no enabling.
func (c *Callbacks) Start(automatic bool) error {
	b := c.bridge
	if c.stdout != "" {
		if err := c.load(c.stdout); err != nil {
			return fmt.Errorf("Invalid callback for stdout specified: %s: %w", c.stdout, err)
		}
	}
	v, names := b.folders.current.Load(), slices.Clone(c.enabled)
	if automatic { // Ansible starts a project's own first
		own := b.candidates(v, "callback")
		names = append(own, slices.DeleteFunc(names, func(name string) bool { return slices.Contains(own, name) })...)
	}
	for _, name := range names {
		if name == c.stdout {
			continue
		}
		if err := c.loadOrSkip(v, name); err != nil {
			return err
		}
	}
	return nil
}

// loadOrSkip passes over a plugin that Ansible would pass over too. One that only goplay can't load is an error, since
// a callback may set variables.
func (c *Callbacks) loadOrSkip(v *view, name string) error {
	b := c.bridge
	skipping := "Skipping callback plugin '" + name + "', unable to load"
	if b.folders.fileOf(v, "callback", name) == "" && !b.folders.mayExist(v, name) {
		b.options.Warn(skipping)
		return nil
	}
	err := c.load(name)
	raised, inPlugin := errors.AsType[*PluginError](err)
	switch {
	case !inPlugin:
		return err
	case exited(err) != nil:
		b.stopRun(err)
	case raised.class == "AnsiblePluginRemovedError":
		return err
	case raised.class == "LookupError":
		b.options.Warn(skipping)
	default:
		b.options.Warn(skipping + ": " + err.Error())
	}
	return nil
}

func (c *Callbacks) load(name string) error {
	if err := c.bridge.require("callback plugin", name, ""); err != nil {
		return err
	}
	process, err := c.bridge.main()
	if err != nil {
		return err
	}
	args := []value.Value{name, slices.Contains(c.enabled, name), name == c.stdout}
	listens, err := process.callLimited(call{function: "callbacks.load", args: args})
	if value.Truthy(listens) {
		c.process = process
	}
	return err
}

// recipe tells callbacks.py how to make one argument.
func recipe(kind string, parts ...any) value.Value {
	return value.ListOf(append([]any{kind}, parts...))
}

// Handle calls the plugins' method for the event. Unlike other subscribers it may be called from several goroutines
// at once: a plugin's questions may lead to a warning, which must not wait for the event in hand.
func (c *Callbacks) Handle(ev event.Event) {
	if c.process == nil {
		return
	}
	switch e := ev.(type) {
	case *event.PlaybookStart:
		c.notify("v2_playbook_on_start", nil, recipe("playbook", c.bridge.run.Part(e.Source)))
	case *event.PlayStart:
		shown := value.DictOf("_uuid", e.ID, "name", e.Name, "check_mode", e.CheckMode)
		c.notify("v2_playbook_on_play_start", nil, recipe("play", c.bridge.run.Part(e.Source), shown, e.Hosts))
	case *event.NoHostsMatched:
		c.notify("v2_playbook_on_no_hosts_matched", nil)
	case *event.NoHostsRemaining:
		c.notify("v2_playbook_on_no_hosts_remaining", nil)
	case *event.TaskStart:
		if e.Task.Handler {
			c.notify("v2_playbook_on_handler_task_start", nil, c.task("starting task", e.Task))
		} else {
			c.notify("v2_playbook_on_task_start", value.DictOf("is_conditional", false), c.task("starting task", e.Task))
		}
	case *event.HostStart:
		c.notify("v2_runner_on_start", nil, recipe("host", e.Host), c.task("starting task", e.Task))
	case *event.Notified:
		c.notify("v2_playbook_on_notify", nil, c.task("task", e.Handler), recipe("host", e.Host))
	case *event.Included:
		item := &value.Dict{}
		if e.HasItem {
			item = value.DictOf("ansible_loop_var", "item", "item", e.Label, "_ansible_item_label", e.Label)
		}
		c.notify("v2_playbook_on_include", nil, recipe("include", e.Path, e.Hosts, c.bridge.run.Part(e.Task.Source), shownFields(e.Task), item))
	case *event.Recap:
		c.notify("v2_playbook_on_stats", nil, recipe("stats", countsOf(e), e.Custom))
	default:
		c.handleResult(ev)
	}
}

func (c *Callbacks) handleResult(ev event.Event) {
	endings := map[event.Status]string{event.OK: "ok", event.Skipped: "skipped", event.Failed: "failed", event.Unreachable: "unreachable"}
	switch e := ev.(type) {
	case *event.Result:
		var keywords *value.Dict
		if e.Status == event.Failed {
			keywords = value.DictOf("ignore_errors", orNone(e.Ignored))
		}
		c.notify("v2_runner_on_"+endings[e.Status], keywords, c.result(&e.Outcome, nil))
	case *event.ItemResult:
		ending := endings[min(e.Status, event.Failed)]
		c.notify("v2_runner_item_on_"+ending, nil, c.result(&e.Outcome, value.DictOf("_ansible_item_label", e.Label)))
	case *event.Retry:
		c.notify("v2_runner_retry", nil, c.result(&e.Outcome, nil))
	case *event.Diff:
		data := value.DictOf("changed", true, "diff", value.ListOf(e.Diffs))
		c.notify("v2_on_file_diff", nil, c.result(&event.Outcome{Task: e.Task, Host: e.Host, Data: data}, nil))
	case *event.AsyncPoll:
		ending := map[event.AsyncState]string{event.AsyncRunning: "poll", event.AsyncOK: "ok", event.AsyncFailed: "failed"}[e.State]
		c.notify("v2_runner_on_async_"+ending, nil, c.result(&event.Outcome{Task: e.Task, Host: e.Host, Data: e.Data}, nil))
	}
}

// notify stops the run if the plugins exit, or are lost: what they would have changed is not known. Python itself
// turns an ordinary exception into a warning.
func (c *Callbacks) notify(method string, keywords *value.Dict, recipes ...value.Value) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.failed {
		return
	}
	args := []value.Value{method, value.NewList(recipes...), keywords, c.bridge.run.Revision()}
	if _, err := c.process.callLimited(call{function: "callbacks.notify", args: args}); err != nil {
		c.failed = true
		c.bridge.stopRun(fmt.Errorf("a callback plugin ended the run in %s: %w", method, err))
	}
}

func (c *Callbacks) task(kind string, t *event.Task) value.Value {
	return recipe(kind, c.bridge.run.Part(t.Source), shownFields(t))
}

// shownFields are those of a task that have been evaluated for its banner.
func shownFields(t *event.Task) *value.Dict {
	name := strings.TrimPrefix(t.Name, t.Role+" : ")
	if name == t.Action {
		name = ""
	}
	return value.DictOf("_uuid", t.ID, "name", name, "tags", t.Tags, "no_log", t.NoLog, "check_mode", t.CheckMode)
}

func (c *Callbacks) result(o *event.Outcome, extra *value.Dict) value.Value {
	data := o.Data.Copy().Update(extra).Set("_ansible_no_log", o.Task.NoLog)
	if o.AlwaysShow {
		data.Set("_ansible_verbose_always", true)
	}
	if o.NeverShow {
		data.Set("_ansible_verbose_override", true)
	}
	evaluated := value.DictOf("delegate_to", orNone(o.DelegatedTo))
	if o.Args != nil {
		evaluated.Set("args", o.Args)
	}
	if o.DelegatedTo != "" {
		data.Set("_ansible_delegated_vars", value.DictOf("ansible_host", cmp.Or(o.DelegatedAddress, o.DelegatedTo), "ansible_delegated_host", o.DelegatedTo))
	}
	return recipe("result", o.Host, c.bridge.run.Part(o.Task.Source), shownFields(o.Task), evaluated, data)
}

func countsOf(recap *event.Recap) *value.Dict {
	counts := value.NewDict(len(recap.Hosts))
	for _, h := range recap.Hosts {
		counts.Put(h.Host, value.DictOf(
			"ok", h.OK, "changed", h.Changed, "dark", h.Unreachable, "failures", h.Failed, "skipped", h.Skipped,
			"rescued", h.Rescued, "ignored", h.Ignored,
		))
	}
	return counts
}
