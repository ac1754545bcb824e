package output

import (
	"strings"

	"goplay/internal/base/event"
	"goplay/internal/base/value"
)

// minimalFormat prints one result for each host and task, and no banners. It is adhoc's default.
type minimalFormat struct {
	*Console
	text resultText
}

func (f *minimalFormat) Handle(e event.Event) {
	switch e := e.(type) {
	case *event.Diff:
		f.printDiff(diffLines(e.Diffs, f.settings.DiffContext, f.text.diffSide), func() {})
	case *event.Result:
		f.result(&e.Outcome)
	}
}

func (f *minimalFormat) result(o *event.Outcome) {
	t, word := briefStatus(o)
	data := o.Data
	switch o.Status {
	case event.Skipped:
		f.print(t, o.Host+" | SKIPPED")
		return
	case event.OK:
		data = shownData(o, f.settings.Dialect)
	case event.Failed:
		if text := exceptionText(data, f.settings.Verbosity); text != "" {
			f.print(errorTone, text)
		}
	}
	f.resultWarnings(o.Data)
	if printsAsCommand(o) {
		f.print(t, o.Host+" | "+strings.TrimSuffix(word, "!")+" | rc="+returnCode(data, "-1")+" >>\n"+
			data.Text("stdout")+data.Text("stderr")+data.Text("msg")+"\n")
		return
	}
	f.print(t, o.Host+" | "+word+" => "+f.text.render(withoutPrintedWarnings(data), true))
}

func briefStatus(o *event.Outcome) (tone, string) {
	switch {
	case o.Status == event.Skipped:
		return skipTone, "SKIPPED"
	case o.Status == event.Failed:
		return errorTone, "FAILED!"
	case o.Status == event.Unreachable:
		return unreachableTone, "UNREACHABLE!"
	case o.Changed:
		return changedTone, "CHANGED"
	}
	return okTone, "SUCCESS"
}

// printsAsCommand reports whether a result is a command's, whose output is shown bare.
func printsAsCommand(o *event.Outcome) bool {
	if o.Status == event.Unreachable || !isBuiltin(o.Module, "command", "shell", "raw") {
		return false
	}
	if o.Status == event.Failed {
		return !o.Data.Has("module_stderr")
	}
	return !o.Data.Has("ansible_job_id")
}

func returnCode(data *value.Dict, fallback string) string {
	if code, ok := data.Get("rc"); ok {
		return value.Str(code)
	}
	return fallback
}

// onelineFormat prints each result on one line.
type onelineFormat struct{ *Console }

func (f onelineFormat) Handle(e event.Event) {
	result, ok := e.(*event.Result)
	if !ok {
		return
	}
	o := &result.Outcome
	t, word := briefStatus(o)
	line := o.Host + " | " + word
	if text := exceptionText(o.Data, f.settings.Verbosity); text != "" && o.Status == event.Failed {
		f.print(errorTone, strings.ReplaceAll(text, "\n", ""))
	}
	switch {
	case o.Status == event.Skipped:
	case o.Status == event.Unreachable:
		line += ": " + o.Data.Text("msg")
	case o.Status == event.OK && printsAsCommand(o):
		escape := strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace
		line += " | rc=" + returnCode(o.Data, "-1") + " | (stdout) " + escape(o.Data.Text("stdout"))
		if o.Data.True("stderr") {
			line += " (stderr) " + escape(o.Data.Text("stderr"))
		}
	default:
		text := resultText{verbosity: f.settings.Verbosity}.render(o.Data, true)
		if !o.AlwaysShow && f.settings.Verbosity < 3 {
			text = unindented(text, "")
		}
		line += " => " + strings.ReplaceAll(text, "\n", "")
	}
	f.print(t, line)
}

// unindented turns indented JSON into what Python gives for an indent of 0, with separator between its lines.
func unindented(text, separator string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = strings.TrimLeft(lines[i], " ")
	}
	return strings.Join(lines, separator)
}
