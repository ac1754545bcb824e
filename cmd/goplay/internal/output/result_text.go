package output

import (
	"slices"
	"strings"

	"goplay/internal/base/dialect"
	"goplay/internal/base/event"
	"goplay/internal/base/names"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
)

// layout is a way to write a result out.
type layout uint8

const (
	plainJSON     layout = iota
	plainYAML            // result_format=yaml
	headlineYAML         // the yaml callback: `changed` on the first line, then YAML
	sectionedJSON        // the debug callback: JSON, then the message and the output as they are
)

// resultText renders results as result_format and pretty_results ask.
type resultText struct {
	verbosity int
	pretty    *bool
	layout    layout
}

func newResultText(s *settings.Settings) resultText {
	r := resultText{verbosity: s.Verbosity}
	if text, given := s.Option("ANSIBLE_CALLBACK_FORMAT_PRETTY", "defaults", "callback_format_pretty"); given {
		pretty, _ := value.AsBool(text)
		r.pretty = &pretty
	}
	if s.ResultFormat == "yaml" {
		r.layout = plainYAML
	}
	return r
}

// render gives data in full, less what only -vvv shows. indented asks for JSON on several lines.
func (r resultText) render(data *value.Dict, indented bool) string {
	data = without(data, "exception")
	if r.verbosity < 3 {
		data = without(data, "invocation", "diff")
	}
	switch r.layout {
	case plainYAML:
		return yamlResult(data, r.pretty == nil || *r.pretty)
	case headlineYAML:
		return headlineResult(data)
	case sectionedJSON:
		return sectionedResult(data)
	}
	if indented = indented || r.verbosity > 2; r.pretty != nil {
		indented = *r.pretty
	}
	if indented {
		return jsonText(data, value.JSONOptions{Indent: "    ", SortKeys: true})
	}
	return jsonText(data, value.JSONOptions{SortKeys: true})
}

func sectionedResult(data *value.Dict) string {
	sections := []string{"stdout", "stderr", "msg", "module_stdout", "module_stderr"}
	rest := without(without(data, sections...), "stdout_lines", "stderr_lines")
	text := jsonText(rest, value.JSONOptions{Indent: "    ", SortKeys: true})
	for _, key := range sections {
		if data.True(key) {
			text += "\n\n" + strings.ToUpper(key) + ":\n\n" + value.Str(data.Value(key)) + "\n"
		}
	}
	return text
}

// diffSide renders the `before` or `after` of a diff that is a dict.
func (r resultText) diffSide(data *value.Dict) string {
	switch r.layout {
	case plainYAML:
		return yamlResult(data, r.pretty == nil || *r.pretty)[1:]
	case headlineYAML:
		return wideYAML(data)
	}
	return jsonText(data, value.JSONOptions{Indent: "    ", SortKeys: true, ASCII: true}) + "\n"
}

// jsonText always gives something to print: keys of mixed types can't be sorted, and Python's spelling covers the rest.
func jsonText(v value.Value, options value.JSONOptions) string {
	options.KeepVault = true
	text, err := value.JSON(v, options)
	if err != nil && options.SortKeys {
		options.SortKeys = false
		return jsonText(v, options)
	} else if err != nil {
		return jsonText(value.Repr(v), options)
	}
	return text
}

// without returns data less those keys, and copies it only if it has one.
func without(data *value.Dict, keys ...string) *value.Dict {
	if data == nil {
		return value.NewDict(0)
	}
	copied := false
	for _, key := range keys {
		if data.Has(key) {
			if !copied {
				data, copied = data.Copy(), true
			}
			data.Delete(key)
		}
	}
	return data
}

// shownData is the part of a result that is worth showing: for debug, just what it was asked to say.
func shownData(o *event.Outcome, d *dialect.Dialect) *value.Dict {
	if !isBuiltin(o.Module, "debug") {
		return o.Data
	}
	if message, ok := o.Data.Get("msg"); ok {
		return value.NewDict(1).Set("msg", message)
	}
	shown := without(o.Data, "changed", "failed", "skipped", "invocation", "skip_reason")
	if d.DebugHidesLoopVar {
		return without(shown, "ansible_loop_var")
	}
	return shown
}

func isBuiltin(module string, builtins ...string) bool {
	return slices.Contains(builtins, names.Plugin(module).Within())
}

func isInclude(task *event.Task) bool {
	return isBuiltin(task.Module, "include", "include_tasks", "include_role")
}

// exceptionText describes the traceback in a result, or gives "".
func exceptionText(data *value.Dict, verbosity int) string {
	traceback, ok := value.AsString(data.Value("exception"))
	switch {
	case !ok:
		return ""
	case verbosity >= 3:
		return "The full traceback is:\n" + traceback
	}
	traceback = strings.TrimSpace(traceback)
	return "An exception occurred during task execution. To see the full traceback, use -vvv. The error was: " +
		traceback[strings.LastIndexByte(traceback, '\n')+1:]
}

// withoutPrintedWarnings drops the warnings that were printed by themselves.
func withoutPrintedWarnings(data *value.Dict) *value.Dict {
	for _, key := range [...]string{"warnings", "deprecations"} {
		if data.True(key) {
			data = without(data, key)
		}
	}
	return data
}
