package output

import (
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// describe gives the name and data of the job event that e becomes, or no name.
func (r *runnerFormat) describe(e event.Event) (string, *value.Dict) {
	switch e := e.(type) {
	case *event.PlaybookStart:
		id := uuid.NewString()
		r.playbook, r.play, r.task = value.DictOf("playbook", e.Path, "playbook_uuid", id), nil, nil
		return "playbook_on_start", r.inTask(nil).Set("uuid", id)
	case *event.PlayStart:
		id := r.unique(e.ID)
		r.play, r.task = value.DictOf("play", e.Name, "play_uuid", id, "play_pattern", e.Pattern), nil
		return "playbook_on_play_start", r.inTask(nil).Update(value.DictOf("name", e.Name, "pattern", e.Pattern, "uuid", id))
	case *event.NoHostsMatched:
		return "playbook_on_no_hosts_matched", r.inTask(r.task)
	case *event.NoHostsRemaining:
		return "playbook_on_no_hosts_remaining", r.inTask(r.task)
	case *event.TaskStart:
		r.task = r.taskFields(e.Task)
		return "playbook_on_task_start", r.inTask(r.task).
			Update(value.DictOf("name", e.Task.Name, "is_conditional", e.Task.Handler, "uuid", r.unique(e.Task.ID)))
	case *event.HostStart:
		r.started[e.Host] = time.Now()
		return "runner_on_start", r.onHost(e.Task, e.Host)
	case *event.Result:
		return r.result(e)
	case *event.ItemResult:
		names := [...]string{event.OK: "ok", event.Skipped: "skipped", event.Failed: "failed", event.Unreachable: "failed"}
		return "runner_item_on_" + names[e.Status], r.onHost(e.Task, e.Host).Set("res", runnerResult(&e.Outcome))
	case *event.Retry:
		return "runner_retry", r.onHost(e.Task, e.Host).Set("res", runnerResult(&e.Outcome))
	case *event.Diff:
		var diff value.Value = value.ListOf(e.Diffs)
		if len(e.Diffs) == 1 {
			diff = e.Diffs[0]
		}
		return "runner_on_file_diff", r.onHost(e.Task, e.Host).Set("diff", diff)
	case *event.AsyncPoll:
		names := [...]string{event.AsyncRunning: "poll", event.AsyncOK: "ok", event.AsyncFailed: "failed"}
		return "runner_on_async_" + names[e.State], r.onHost(e.Task, e.Host).Set("res", without(e.Data)).Set("jid", e.JobID)
	case *event.Included:
		return "playbook_on_include", r.inTask(r.task).Set("included_file", e.Path)
	case *event.Notified:
		return "playbook_on_notify", r.inTask(r.task).Set("host", e.Host).Set("handler", e.Handler.Name)
	case *event.Recap:
		r.play, r.task = nil, nil
		return "playbook_on_stats", r.inTask(nil).Update(runnerStats(e))
	}
	return "", nil
}

// unique numbers the repeats of an ID, as in each batch of `serial`.
func (r *runnerFormat) unique(id string) string {
	if r.uses[id]++; r.uses[id] > 1 {
		return fmt.Sprintf("%s_%d", id, r.uses[id])
	}
	return id
}

func (r *runnerFormat) inTask(task *value.Dict) *value.Dict {
	return value.NewDict(24).Update(r.playbook).Update(r.play).Update(task)
}

func (r *runnerFormat) onHost(task *event.Task, host string) *value.Dict {
	return r.inTask(r.taskFields(task)).Set("host", host)
}

func (r *runnerFormat) taskFields(task *event.Task) *value.Dict {
	fields := value.DictOf("task", strings.TrimPrefix(task.Name, task.Role+" : "), "task_uuid", task.ID,
		"task_action", task.Action, "resolved_action", task.Module, "task_args", "", "task_path", TaskPath(task))
	if isInclude(task) {
		fields.Set("resolved_action", nil)
	}
	switch {
	case !r.console.settings.DisplayArgsToStdout:
	case task.NoLog:
		fields.Set("task_args", "the output has been hidden due to the fact that 'no_log: true' was specified for this result")
	default:
		fields.Set("task_args", argumentsText(task.Args))
	}
	if task.Role != "" {
		fields.Set("role", task.Role)
	}
	return fields
}

func (r *runnerFormat) result(e *event.Result) (string, *value.Dict) {
	end := time.Now()
	start, known := r.started[e.Host]
	if !known {
		start = end.Add(-e.Took)
	}
	data := r.onHost(e.Task, e.Host).Update(value.DictOf("remote_addr", e.Host,
		"start", runnerTime(start), "end", runnerTime(end), "duration", end.Sub(start).Seconds()))
	if e.Status != event.Unreachable {
		data.Set("event_loop", nil)
	}
	if e.Status == event.Skipped {
		return "runner_on_skipped", data
	}
	data.Set("res", runnerResult(&e.Outcome))
	switch e.Status {
	case event.Unreachable:
		return "runner_on_unreachable", data
	case event.Failed:
		if data.Set("ignore_errors", nil); e.Ignored {
			data.Set("ignore_errors", true)
		}
		return "runner_on_failed", data
	}
	return "runner_on_ok", data
}

func runnerResult(o *event.Outcome) *value.Dict {
	if o.Task.NoLog {
		return without(o.Data)
	}
	return callbackData(o)
}

func runnerStats(e *event.Recap) *value.Dict {
	stats := value.DictOf("artifact_data", without(e.Custom.Dict("_run")))
	names := [...]string{"ok", "changed", "dark", "failures", "skipped", "rescued", "ignored", "processed"}
	for _, name := range names {
		stats.Set(name, value.NewDict(0))
	}
	for _, h := range e.Hosts {
		for i, count := range [...]int{h.OK, h.Changed, h.Unreachable, h.Failed, h.Skipped, h.Rescued, h.Ignored, 1} {
			if count > 0 {
				stats.Dict(names[i]).Set(h.Host, count)
			}
		}
	}
	return stats
}
