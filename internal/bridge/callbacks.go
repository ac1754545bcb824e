package bridge

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// Callbacks hands a run's events to Python callback plugins.
type Callbacks struct {
	bridge  *Bridge
	stdout  string
	enabled []string
	// worker is nil while no plugin listens. It is theirs alone, since they keep state.
	worker *worker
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
	for _, file := range b.folders.files(v, "callback") {
		if automatic && !slices.Contains(names, file.name) && !waitsToBeEnabled().MatchString(file.text) &&
			!regexp.MustCompile(`CALLBACK_TYPE\s*=\s*['"]stdout`).MatchString(file.text) {
			names = append(names, file.name)
		}
	}
	for _, name := range names {
		if name == c.stdout {
			continue
		}
		if b.folders.fileOf(v, "callback", name) == "" && !b.folders.mayExist(v, name) {
			b.options.Warn("Skipping callback plugin '" + name + "', unable to load")
		} else if err := c.load(name); err != nil && (b.options.Settings.NativeOnly || exited(err)) {
			return err
		} else if err != nil {
			b.options.Warn("Skipping callback plugin '" + name + "', unable to load: " + err.Error())
		}
	}
	return nil
}

// exited reports whether a plugin called sys.exit, which is how one refuses to let a run start.
func exited(err error) bool {
	raised, ok := errors.AsType[*PluginError](err)
	return ok && raised.class == "SystemExit"
}

func (c *Callbacks) load(name string) (err error) {
	if err = c.bridge.admit("callback plugin", name, ""); err != nil {
		return err
	}
	w := c.worker
	if w == nil {
		if w, err = c.bridge.takeWorker(); err != nil {
			return err
		}
	}
	ctx, cancel := c.bridge.limited()
	defer cancel()
	args := []value.Value{name, slices.Contains(c.enabled, name), name == c.stdout}
	listens, err := w.call(ctx, call{function: "callbacks.load", args: args})
	if value.Truthy(listens) {
		c.worker = w
	} else if c.worker == nil {
		c.bridge.workers.put(w)
	}
	return err
}

// recipe tells callbacks.py how to make one argument.
func recipe(kind string, parts ...any) value.Value {
	return value.ListOf(append([]any{kind}, parts...))
}

// Handle calls the plugins' method for the event.
func (c *Callbacks) Handle(ev event.Event) {
	if c.worker == nil || c.worker.broken {
		return
	}
	switch e := ev.(type) {
	case *event.PlaybookStart:
		c.notify("v2_playbook_on_start", nil, recipe("playbook", e.Path))
	case *event.PlayStart:
		fields := value.DictOf("_uuid", e.ID, "name", e.Name, "hosts", []string{e.Pattern}, "check_mode", e.CheckMode)
		if !e.Lockstep {
			fields.Set("strategy", "free")
		}
		c.notify("v2_playbook_on_play_start", nil, recipe("play", fields))
	case *event.NoHostsMatched:
		c.notify("v2_playbook_on_no_hosts_matched", nil)
	case *event.NoHostsRemaining:
		c.notify("v2_playbook_on_no_hosts_remaining", nil)
	case *event.TaskStart:
		if e.Task.Handler {
			c.notify("v2_playbook_on_handler_task_start", nil, recipe("task", taskFields(e.Task)))
		} else {
			c.notify("v2_playbook_on_task_start", value.DictOf("is_conditional", false), recipe("task", taskFields(e.Task)))
		}
	case *event.HostStart:
		c.notify("v2_runner_on_start", nil, recipe("host", e.Host), recipe("task", taskFields(e.Task)))
	case *event.Notified:
		c.notify("v2_playbook_on_notify", nil, recipe("task", taskFields(e.Handler)), recipe("host", e.Host))
	case *event.Included:
		c.notify("v2_playbook_on_include", nil, recipe("include", e.Path, e.Hosts, taskFields(e.Task)))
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
			keywords = value.DictOf("ignore_errors", e.Ignored)
		}
		c.notify("v2_runner_on_"+endings[e.Status], keywords, resultRecipe(&e.Outcome, nil))
	case *event.ItemResult:
		ending := endings[min(e.Status, event.Failed)]
		c.notify("v2_runner_item_on_"+ending, nil, resultRecipe(&e.Outcome, value.DictOf("_ansible_item_label", e.Label)))
	case *event.Retry:
		c.notify("v2_runner_retry", nil, resultRecipe(&e.Outcome, nil))
	case *event.Diff:
		data := value.DictOf("changed", true, "diff", value.ListOf(e.Diffs))
		c.notify("v2_on_file_diff", nil, recipe("result", e.Host, taskFields(e.Task), data))
	case *event.AsyncPoll:
		ending := map[event.AsyncState]string{event.AsyncRunning: "poll", event.AsyncOK: "ok", event.AsyncFailed: "failed"}[e.State]
		c.notify("v2_runner_on_async_"+ending, nil, recipe("result", e.Host, taskFields(e.Task), e.Data))
	}
}

func (c *Callbacks) notify(method string, keywords *value.Dict, recipes ...value.Value) {
	ctx, cancel := c.bridge.limited()
	defer cancel()
	_, err := c.worker.call(ctx, call{function: "callbacks.notify", args: []value.Value{method, value.NewList(recipes...), keywords}})
	if err != nil && c.bridge.ctx.Err() == nil {
		c.bridge.options.Warn(fmt.Sprintf("Failure using method (%s) in a callback plugin: %v", method, err))
	}
}

func taskFields(t *event.Task) *value.Dict {
	// Arguments are as written, and a secret among them stays sealed.
	args := value.MapLeaves(t.Args.Copy(), false, func(leaf value.Value) value.Value {
		if sealed, ok := leaf.(*value.Vaulted); ok {
			return sealed.Envelope
		}
		return leaf
	})
	return value.DictOf(
		"_uuid", t.ID, "name", t.Name, "action", t.Action, "args", args, "tags", t.Tags, "no_log", t.NoLog,
		"check_mode", t.CheckMode, "loop", orNone(t.Loop), "path", fmt.Sprintf("%s:%d", t.Pos.File, t.Pos.Line),
	)
}

func resultRecipe(o *event.Outcome, extra *value.Dict) value.Value {
	data := o.Data.Copy().Update(extra).Set("_ansible_no_log", o.Task.NoLog)
	if o.AlwaysShow {
		data.Set("_ansible_verbose_always", true)
	}
	if o.NeverShow {
		data.Set("_ansible_verbose_override", true)
	}
	if o.DelegatedTo != "" {
		data.Set("_ansible_delegated_vars", value.DictOf("ansible_host", o.DelegatedAddress, "ansible_delegated_host", o.DelegatedTo))
	}
	return recipe("result", o.Host, taskFields(o.Task), data)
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
