//go:build conform

package compare

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// difference is one way in which two steps disagree.
type difference struct {
	// step names the run, and message is Ansible's in it.
	step, message string
	// aspect is "status", "probe", "file" with a field of an Entry, or "result" with a key.
	aspect string
	// path is a file's.
	path      string
	want, got string
}

const absent = "(absent)"

func status(result map[string]any) string {
	if _, crashed := result["module_stdout"]; crashed || result["msg"] != nil && strings.HasPrefix(fmt.Sprint(result["msg"]), "Unexpected failure") {
		return "crashed"
	}
	for _, name := range []string{"not_loaded", "failed", "skipped", "changed"} {
		if result[name] == true {
			return name
		}
	}
	return "ok"
}

// differences lists the gravest first.
func differences(name string, want, got step) (found []difference) {
	message, _ := want.Result["msg"].(string)
	note := func(aspect, path, want, got string) {
		if want != got {
			found = append(found, difference{name, message, aspect, path, want, got})
		}
	}
	if status(want.Result) != status(got.Result) {
		note("status", "", summary(want.Result), summary(got.Result))
	}
	for _, path := range keysOf(want.Left.Files, got.Left.Files) {
		w, inWant := want.Left.Files[path]
		g, inGot := got.Left.Files[path]
		if inWant != inGot || w.Mode == "" || g.Mode == "" {
			note("file", path, entryOf(want.Left.Files, path), entryOf(got.Left.Files, path))
			continue
		}
		note("file content", path, strconv.Quote(afterCommonLines(w.Content, g.Content)), strconv.Quote(afterCommonLines(g.Content, w.Content)))
		note("file mode", path, w.Mode, g.Mode)
		note("file owner", path, w.Owner, g.Owner)
		note("file links", path, fmt.Sprint(w.Links), fmt.Sprint(g.Links))
		note("file time", path, w.Modified, g.Modified)
	}
	note("probe", "", strconv.Quote(want.Left.Probe), strconv.Quote(got.Left.Probe))
	// A playbook that doesn't load gives no result, so the message is somewhere in all that was printed.
	printed := status(got.Result) == "not_loaded" && strings.Contains(fmt.Sprint(got.Result["msg"]), message)
	if status(want.Result) == status(got.Result) && !printed {
		compareValues("result", want.Result, got.Result, func(key, want, got string) { note(key, "", want, got) })
	}
	// A size says nothing beside the content that it is of.
	if slices.ContainsFunc(found, func(d difference) bool { return d.aspect == "file content" }) {
		found = slices.DeleteFunc(found, func(d difference) bool { return d.aspect == "result.size" })
	}
	return found
}

func summary(result map[string]any) string {
	if traceback, ok := result["exception"].(string); ok && status(result) == "crashed" {
		lines := strings.Split(strings.TrimSpace(traceback), "\n")
		return "crashed: " + lines[len(lines)-1]
	}
	return fmt.Sprint(status(result), ": ", result["msg"])
}

func afterCommonLines(text, other string) string {
	for line := range strings.Lines(other) {
		if !strings.HasSuffix(line, "\n") || !strings.HasPrefix(text, line) {
			break
		}
		text = text[len(line):]
	}
	return text
}

func compareValues(key string, want, got any, note func(key, want, got string)) {
	wantDict, wantsDict := want.(map[string]any)
	gotDict, gotADict := got.(map[string]any)
	wantList, _ := want.([]any)
	gotList, _ := got.([]any)
	switch {
	case wantsDict && gotADict:
		for _, name := range keysOf(wantDict, gotDict) {
			w, inWant := wantDict[name]
			g, inGot := gotDict[name]
			if inWant && inGot {
				compareValues(key+"."+name, w, g, note)
			} else {
				note(key+"."+name, entryOf(wantDict, name), entryOf(gotDict, name))
			}
		}
	case len(wantList) > 0 && len(wantList) == len(gotList):
		for i := range wantList {
			compareValues(key, wantList[i], gotList[i], note)
		}
	default:
		note(key, show(want), show(got))
	}
}

func keysOf[V any](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

func entryOf[V any](entries map[string]V, key string) string {
	if entry, ok := entries[key]; ok {
		return show(entry)
	}
	return absent
}
