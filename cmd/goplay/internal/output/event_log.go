package output

import (
	"os"

	"goplay/internal/base/diag"
	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// eventLogVersion changes only when a field is removed or changes its meaning. docs/output.md lists the fields.
const eventLogVersion = 1

// EventLog writes each event as a line of JSON, at once, so that another program can follow the run.
type EventLog struct {
	file *os.File
	err  error
}

// NewEventLog creates the file, readable by its owner alone since results may hold secrets.
func NewEventLog(path string) (*EventLog, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	return &EventLog{file: file}, err
}

// Handle writes one line.
func (l *EventLog) Handle(e event.Event) {
	name, fields := eventFields(withoutEnvironment(e))
	if name == "" || l.err != nil {
		return
	}
	line := value.DictOf("version", eventLogVersion, "event", name, "time", timestamp()).Update(fields)
	_, l.err = l.file.WriteString(jsonText(line, value.JSONOptions{ASCII: true}) + "\n")
}

// Close reports the first write that failed.
func (l *EventLog) Close() error {
	if err := l.file.Close(); l.err == nil {
		return err
	}
	return l.err
}

func eventFields(e event.Event) (string, *value.Dict) {
	onHost := func(task *event.Task, host string) *value.Dict { return value.DictOf("task_id", task.ID, "host", host) }
	switch e := e.(type) {
	case *event.PlaybookStart:
		return "playbook_start", value.DictOf("path", e.Path)
	case *event.PlayStart:
		return "play_start", value.DictOf("play_id", e.ID, "name", e.Name, "pattern", e.Pattern, "hosts", e.Hosts, "check_mode", e.CheckMode)
	case *event.NoHostsMatched:
		return "no_hosts_matched", nil
	case *event.NoHostsRemaining:
		return "no_hosts_remaining", nil
	case *event.TaskStart:
		t := e.Task
		return "task_start", value.DictOf("task_id", t.ID, "name", t.Name, "module", t.Module, "role", t.Role,
			"file", t.Pos.File, "line", int(t.Pos.Line), "tags", t.Tags, "handler", t.Handler)
	case *event.HostStart:
		return "host_start", onHost(e.Task, e.Host)
	case *event.Result:
		return "result", outcomeFields(&e.Outcome).Set("ignored", e.Ignored).Set("seconds", e.Took.Seconds())
	case *event.ItemResult:
		return "item_result", outcomeFields(&e.Outcome).Set("label", e.Label)
	case *event.Retry:
		return "retry", outcomeFields(&e.Outcome).Set("retries_left", e.Left)
	case *event.Diff:
		return "diff", onHost(e.Task, e.Host).Set("diff", DiffText(e.Diffs, 3))
	case *event.CommandOutput:
		if !e.Task.NoLog {
			return "output", onHost(e.Task, e.Host).Set("stderr", e.Stderr).Set("text", e.Text)
		}
	case *event.Included:
		return "included", value.DictOf("task_id", e.Task.ID, "path", e.Path, "hosts", e.Hosts)
	case *event.Notified:
		return "notified", onHost(e.Handler, e.Host).Set("name", e.Handler.Name)
	case *event.Warning:
		return "warning", value.DictOf("text", e.Text, "deprecation", e.Deprecated, "file", e.Pos.File, "line", int(e.Pos.Line))
	case *event.Fault:
		pos, _ := diag.Locate(e.Error)
		return "error", value.DictOf("text", e.Error.Error(), "file", pos.File, "line", int(pos.Line))
	case *event.Recap:
		return "recap", value.DictOf("hosts", hostStats(e, "failed"), "custom", without(e.Custom))
	}
	return "", nil
}

func outcomeFields(o *event.Outcome) *value.Dict {
	statuses := [...]string{event.OK: "ok", event.Skipped: "skipped", event.Failed: "failed", event.Unreachable: "unreachable"}
	return value.DictOf("task_id", o.Task.ID, "host", o.Host, "delegated_to", o.DelegatedTo,
		"status", statuses[o.Status], "changed", o.Changed, "result", without(o.Data))
}
