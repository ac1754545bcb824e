package output

import (
	"fmt"
	"path/filepath"
	"strings"

	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// defaultFormat is Ansible's usual output. This file has its banners, and default_results.go its results.
type defaultFormat struct {
	*Console
	text                resultText
	showOK, showSkipped bool
	lockstep            bool
	// keepsBanners shows the banner of a task whose results are all hidden.
	keepsBanners bool
	// lastBanner is the ID of the task whose banner is the latest.
	lastBanner string
	isAction   func(module string) bool
}

func (f *defaultFormat) Handle(e event.Event) {
	switch e := e.(type) {
	case *event.PlaybookStart:
		f.playbookStart(e)
	case *event.PlayStart:
		f.playStart(e)
	case *event.NoHostsMatched:
		f.print(skipTone, "skipping: no hosts matched")
	case *event.NoHostsRemaining:
		f.banner("NO MORE HOSTS LEFT")
	case *event.TaskStart:
		// Where results may be hidden or interleave, the banner waits for the first one that is shown.
		if f.lockstep && (f.showSkipped && f.showOK || f.keepsBanners) {
			f.taskBanner(e.Task)
		}
	case *event.HostStart:
		if f.settings.ShowPerHostStart {
			f.print(okTone, fmt.Sprintf(" [started %s: %s on %s]", taskKind(e.Task), e.Task.Name, e.Host))
		}
	case *event.Result:
		f.result(e)
	case *event.ItemResult:
		f.itemResult(e)
	case *event.Retry:
		f.retry(e)
	case *event.Diff:
		f.printDiff(diffLines(e.Diffs, f.settings.DiffContext, f.text.diffSide), func() { f.needBanner(e.Task) })
	case *event.AsyncPoll:
		f.asyncPoll(e)
	case *event.Included:
		f.included(e)
	case *event.Notified:
		if f.settings.Verbosity > 1 {
			f.print(verboseTone, "NOTIFIED HANDLER "+e.Handler.Name+" for "+e.Host)
		}
	case *event.Recap:
		f.recap(e)
	}
}

func taskKind(task *event.Task) string {
	if task.Handler {
		return "HANDLER"
	}
	return "TASK"
}

func (f *defaultFormat) playbookStart(e *event.PlaybookStart) {
	if f.settings.Verbosity > 1 {
		f.banner("PLAYBOOK: " + filepath.Base(e.Path))
	}
	if f.settings.Check && f.settings.CheckModeMarkers {
		f.banner("DRY RUN")
	}
	if e.Path != AdhocPath {
		f.Verbose(2, fmt.Sprintf("%d plays in %s", e.Plays, e.Path))
	}
}

func (f *defaultFormat) playStart(e *event.PlayStart) {
	f.lockstep = e.Lockstep
	title := "PLAY"
	if name := strings.TrimSpace(e.Name); name != "" {
		title += " [" + name + "]"
	}
	f.banner(title + f.checkMarker(e.CheckMode))
}

func (f *defaultFormat) checkMarker(checkMode bool) string {
	if checkMode && f.settings.CheckModeMarkers {
		return " [CHECK MODE]"
	}
	return ""
}

func (f *defaultFormat) needBanner(task *event.Task) {
	if f.lastBanner != task.ID {
		f.taskBanner(task)
	}
}

func (f *defaultFormat) taskBanner(task *event.Task) {
	f.lastBanner = task.ID
	prefix, name := "TASK", strings.TrimSpace(task.Name)
	if task.Handler {
		prefix = "RUNNING HANDLER"
	}
	if f.settings.DisplayArgsToStdout && !task.NoLog {
		name += " " + argumentsText(task.Args)
	}
	f.banner(prefix + " [" + name + "]" + f.checkMarker(task.CheckMode))
	if f.settings.Verbosity >= 2 {
		f.printTaskPath(task)
	}
}

func argumentsText(args *value.Dict) string {
	pairs := make([]string, 0, args.Len())
	for name, argument := range args.Named() {
		pairs = append(pairs, name+"="+value.Str(argument))
	}
	return strings.Join(pairs, ", ")
}

// TaskPath is where a task was written, as file:line, or "".
func TaskPath(task *event.Task) string {
	if !task.Pos.Known() {
		return ""
	}
	return fmt.Sprintf("%s:%d", task.Pos.File, task.Pos.Line)
}

func (f *defaultFormat) printTaskPath(task *event.Task) {
	if path := TaskPath(task); path != "" {
		f.print(debugTone, "task path: "+path)
	}
}

func (f *defaultFormat) asyncPoll(e *event.AsyncPoll) {
	job := " on " + e.Host + ": jid=" + e.JobID
	switch e.State {
	case event.AsyncRunning:
		f.print(debugTone, fmt.Sprintf("ASYNC POLL%s started=%s finished=%s",
			job, value.Str(e.Data.Value("started")), value.Str(e.Data.Value("finished"))))
	case event.AsyncOK:
		f.print(debugTone, "ASYNC OK"+job)
	case event.AsyncFailed:
		f.print(debugTone, "ASYNC FAILED"+job)
	}
}

func (f *defaultFormat) included(e *event.Included) {
	line := "included: " + e.Path + " for " + strings.Join(e.Hosts, ", ")
	if e.HasItem && value.Truthy(e.Label) && f.settings.Dialect.IncludedShowsItem {
		line += " => (item=" + value.Str(e.Label) + ")"
	}
	f.print(includedTone, line)
}
