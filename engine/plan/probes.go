package plan

import (
	"slices"
	"strings"

	"goplay/internal/py/fnmatch"
)

// A probe is a task that the user has vouched for: it only reads, so the plan may really run it.

// isProbe matches the task's name as it was written and as it is shown, with or without its role's.
func (j *job) isProbe() bool {
	spellings := []string{j.Event.Name, strings.TrimPrefix(j.Event.Name, j.Event.Role+" : ")}
	if name := j.Task.RawName(); name != "" {
		spellings = append(spellings, name, j.Task.Title(name))
	}
	return slices.ContainsFunc(j.plan.Probes, func(pattern string) bool {
		return slices.ContainsFunc(spellings, func(name string) bool { return name == pattern || fnmatch.Match(pattern, name) })
	})
}

// admitRequest reports whether the item is a probe whose module only reads, and notes that it is run.
func (j *job) admitRequest() bool {
	describe := j.item.Traits().Request
	if describe == nil || j.item.Call.Check {
		return false
	}
	request := describe(j.item.Call.Args)
	if request == "" || !j.isProbe() {
		return false
	}
	j.noteRun(j.machine(), j.shown(request, j.item.Call.Name))
	j.item.sendsAsIs = true
	return true
}
