package output

import (
	"cmp"
	"fmt"

	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

func (f *defaultFormat) result(e *event.Result) {
	switch e.Status {
	case event.OK:
		f.succeeded(e)
	case event.Skipped:
		f.skipped(&e.Outcome)
	case event.Failed:
		f.failed(e)
	case event.Unreachable:
		f.needBanner(e.Task)
		f.explainFailure(&e.Outcome)
		f.printFailure(unreachableTone, "fatal: ["+f.hostLabel(&e.Outcome)+"]: UNREACHABLE! => "+f.render(&e.Outcome, e.Data))
		if e.Ignored && f.settings.Dialect.IgnoringUnreachable {
			f.print(skipTone, "...ignoring")
		}
	}
}

func (f *defaultFormat) succeeded(e *event.Result) {
	if isInclude(e.Task) {
		f.needBanner(e.Task)
		return
	}
	if !e.Changed && !f.showOK {
		return
	}
	f.needBanner(e.Task)
	f.resultWarnings(e.Data)
	if !itemsWereShown(&e.Outcome) {
		f.printSuccess(&e.Outcome, "")
	}
}

func (f *defaultFormat) printSuccess(o *event.Outcome, item string) {
	t, word := okTone, "ok: ["
	if o.Changed {
		t, word = changedTone, "changed: ["
	}
	f.print(t, word+f.hostLabel(o)+"]"+item+f.details(o))
}

func (f *defaultFormat) skipped(o *event.Outcome) {
	if !f.showSkipped {
		return
	}
	f.needBanner(o.Task)
	summary := *o
	if summary.Data = shownData(o, f.settings.Dialect); itemsWereShown(&summary) {
		if !f.settings.Dialect.SkippedLoopSummary {
			return
		}
		summary.Data = without(o.Data, "results")
	}
	f.print(skipTone, "skipping: ["+o.Host+"]"+f.details(&summary))
}

func (f *defaultFormat) failed(e *event.Result) {
	f.needBanner(e.Task)
	summary := e.Outcome
	summary.Data = shownData(&e.Outcome, f.settings.Dialect)
	f.resultWarnings(e.Data)
	if !itemsWereShown(&summary) {
		f.explainFailure(&e.Outcome)
		if f.settings.ShowTaskPathOnFailure && f.settings.Verbosity < 2 {
			f.printTaskPath(e.Task)
		}
		f.printFailure(errorTone, "fatal: ["+f.hostLabel(&e.Outcome)+"]: FAILED! => "+f.render(&e.Outcome, summary.Data))
	}
	if e.Ignored {
		f.print(skipTone, "...ignoring")
	}
}

func (f *defaultFormat) itemResult(e *event.ItemResult) {
	item := "(item=" + value.Str(e.Label) + ")"
	if e.Data.Has("censored") && f.settings.Dialect.CensorsEachItem {
		item = "(item=(censored due to no_log))"
	}
	switch e.Status {
	case event.OK:
		if !isInclude(e.Task) && (e.Changed || f.showOK) {
			f.needBanner(e.Task)
			f.printSuccess(&e.Outcome, " => "+item)
		}
	case event.Skipped:
		if f.showSkipped {
			f.needBanner(e.Task)
			f.print(skipTone, "skipping: ["+e.Host+"] => "+item+" "+f.details(&e.Outcome))
		}
	case event.Failed, event.Unreachable:
		f.needBanner(e.Task)
		f.explainFailure(&e.Outcome)
		f.resultWarnings(e.Data)
		f.printFailure(errorTone, "failed: ["+f.hostLabel(&e.Outcome)+"] "+item+" => "+f.render(&e.Outcome, shownData(&e.Outcome, f.settings.Dialect)))
	}
}

func (f *defaultFormat) retry(e *event.Retry) {
	line := "FAILED - RETRYING: "
	if f.settings.Dialect.RetryNamesHost {
		line += "[" + f.hostLabel(&e.Outcome) + "]: "
	}
	line += fmt.Sprintf("%s (%d retries left).", e.Task.Name, e.Left)
	if (f.settings.Verbosity > 2 || e.AlwaysShow) && !e.NeverShow {
		line += "Result was: " + f.render(&e.Outcome, e.Data)
	}
	f.print(debugTone, line)
}

func itemsWereShown(o *event.Outcome) bool {
	return o.Task.Loop && o.Data.Has("results")
}

func (f *defaultFormat) hostLabel(o *event.Outcome) string {
	switch {
	case o.DelegatedTo == "":
		return o.Host
	case !f.settings.Dialect.ShowsDelegate && o.DelegatedAddress != "":
		return o.Host + " -> " + o.DelegatedAddress
	case o.DelegatedTo == o.Host || !f.settings.Dialect.ShowsDelegate:
		return o.Host
	case o.DelegatedAddress == "" || o.DelegatedAddress == o.DelegatedTo || o.Status == event.Unreachable ||
		!f.settings.Dialect.ShowsDelegateAddress:
		return o.Host + " -> " + o.DelegatedTo
	}
	return o.Host + " -> " + o.DelegatedTo + "(" + o.DelegatedAddress + ")"
}

// details is the " => {…}" that -v adds, and that debug always has.
func (f *defaultFormat) details(o *event.Outcome) string {
	if f.settings.Verbosity == 0 && !o.AlwaysShow || o.NeverShow {
		return ""
	}
	return " => " + f.render(o, shownData(o, f.settings.Dialect))
}

func (f *defaultFormat) render(o *event.Outcome, data *value.Dict) string {
	return f.text.render(withoutPrintedWarnings(data), o.AlwaysShow)
}

func (f *defaultFormat) printFailure(t tone, text string) {
	f.printTo(f.settings.DisplayFailedStderr, t, text)
}

// explainFailure prints what precedes a failed result.
func (f *defaultFormat) explainFailure(o *event.Outcome) {
	if !f.settings.Dialect.OriginErrors {
		if text := exceptionText(o.Data, f.settings.Verbosity); text != "" {
			f.printFailure(errorTone, text)
		}
		return
	}
	if o.Error != nil || o.Data.Has("censored") {
		return // diagnostics points at the very place, unless no_log forbids it
	}
	message := cmp.Or(o.Data.Text("msg"), "Unknown error.")
	switch {
	case o.Status == event.Unreachable, o.Data.Has("timedout"):
	case f.isAction(o.Module):
		message = "Task failed: Action failed: " + message
	default:
		message = "Task failed: Module failed: " + message
	}
	if f.firstTime(message + o.Task.Pos.String()) {
		f.printFailure(errorTone, f.errorText(message, o.Task.Pos, ""))
	}
}
