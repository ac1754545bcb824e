package output

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// jsonFormat prints one document at the end of each playbook, as ansible.posix.json does.
type jsonFormat struct {
	*Console
	plays    *value.List
	play     *value.Dict
	lockstep bool
	indent   string
	// open finds a task's record: by the task alone under lockstep, otherwise by host as well.
	open map[taskOnHost]*value.Dict
}

type taskOnHost struct{ taskID, host string }

func newJSONFormat(c *Console) *jsonFormat {
	f := &jsonFormat{Console: c, plays: value.NewList(), indent: "    ", open: map[taskOnHost]*value.Dict{}}
	if text, given := c.settings.Option("ANSIBLE_JSON_INDENT", "defaults", "json_indent"); given {
		spaces, _ := strconv.Atoi(text)
		f.indent = strings.Repeat(" ", min(max(0, spaces), 64))
	}
	return f
}

func (f *jsonFormat) Handle(e event.Event) {
	switch e := e.(type) {
	case *event.PlayStart:
		f.lockstep = e.Lockstep
		path := ""
		if e.Pos.Known() {
			path = fmt.Sprintf("%s:%d", e.Pos.File, e.Pos.Line)
		}
		f.play = value.DictOf("play", startedRecord(e.Name, e.ID, path), "tasks", value.NewList())
		f.plays.Items = append(f.plays.Items, f.play)
	case *event.TaskStart:
		if f.lockstep {
			f.openTask(e.Task, "")
		}
	case *event.HostStart:
		if !f.lockstep {
			f.openTask(e.Task, e.Host)
		}
	case *event.Result:
		f.result(e)
	case *event.Recap:
		f.recap(e)
	}
}

func timestamp() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000000Z") }

func startedRecord(name, id, path string) *value.Dict {
	return value.DictOf("name", name, "id", id, "path", path, "duration", value.DictOf("start", timestamp()))
}

func (f *jsonFormat) openTask(task *event.Task, host string) *value.Dict {
	record := value.DictOf("task", startedRecord(task.Name, task.ID, TaskPath(task)), "hosts", value.NewDict(1))
	f.open[taskOnHost{task.ID, host}] = record
	tasks, _ := f.play.Value("tasks").(*value.List)
	tasks.Items = append(tasks.Items, record)
	return record
}

func (f *jsonFormat) result(e *event.Result) {
	key := taskOnHost{taskID: e.Task.ID}
	if !f.lockstep {
		key.host = e.Host
	}
	record := f.open[key]
	if record == nil {
		record = f.openTask(e.Task, key.host)
	}
	data := callbackData(&e.Outcome).Set("action", e.Task.Action)
	switch e.Status {
	case event.Failed:
		data.Set("failed", true)
	case event.Skipped:
		data.Set("skipped", true)
	}
	record.Dict("hosts").Set(e.Host, data)
	now := timestamp()
	record.Dict("task").Dict("duration").Set("end", now)
	f.play.Dict("play").Dict("duration").Set("end", now)
}

// callbackData copies a result, and adds the marks that Ansible's callbacks pass on to their readers.
func callbackData(o *event.Outcome) *value.Dict {
	data := without(o.Data).Copy()
	if items, ok := value.AsItems(data.Value("results")); ok && o.Task.Loop {
		marked := value.NewList()
		for _, item := range items {
			if result, ok := item.(*value.Dict); ok {
				item = result.Copy().Set("_ansible_no_log", o.Task.NoLog)
			}
			marked.Items = append(marked.Items, item)
		}
		data.Set("results", marked)
	} else if !isInclude(o.Task) {
		data.Set("_ansible_no_log", o.Task.NoLog)
	}
	if o.AlwaysShow {
		data.Set("_ansible_verbose_always", true)
	}
	if o.NeverShow {
		data.Set("_ansible_verbose_override", true)
	}
	return data
}

func (f *jsonFormat) recap(e *event.Recap) {
	stats := hostStats(e, "failures")
	custom, global := value.NewDict(0), value.NewDict(0)
	if f.settings.ShowCustomStats {
		custom, global = without(e.Custom, "_run"), without(e.Custom.Dict("_run"))
	}
	options := value.JSONOptions{Indent: f.indent, SortKeys: true, ASCII: true}
	f.Print(jsonText(value.DictOf("plays", f.plays, "stats", stats, "custom_stats", custom, "global_custom_stats", global), options))
}

func hostStats(e *event.Recap, failedKey string) *value.Dict {
	stats := value.NewDict(len(e.Hosts))
	for _, h := range e.Hosts {
		stats.Set(h.Host, value.DictOf("ok", h.OK, "changed", h.Changed, "unreachable", h.Unreachable,
			failedKey, h.Failed, "skipped", h.Skipped, "rescued", h.Rescued, "ignored", h.Ignored))
	}
	return stats
}
