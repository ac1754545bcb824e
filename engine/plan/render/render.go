// Package render writes a plan as text, Markdown and JSON.
package render

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"goplay/engine/plan"
)

// section is a heading and its lines. A line's first character is its mark in a diff.
type section struct {
	title string
	lines []string
}

// Text is the plan for a terminal or a log.
func Text(r *plan.Report) string {
	var text strings.Builder
	for _, s := range sections(r) {
		text.WriteString(s.title + "\n" + strings.Join(s.lines, "\n") + "\n\n")
	}
	return text.String() + strings.Join(summary(r), "\n") + "\n"
}

// Markdown is the plan for a pull request's comment. Whatever a host or a playbook wrote stands inside a fence that it
// can't close.
func Markdown(r *plan.Report) string {
	text := "## goplay plan\n\n" + strings.Join(summary(r), "\n\n") + "\n"
	for _, s := range sections(r) {
		body, fence := strings.Join(s.lines, "\n"), "```"
		for strings.Contains(body, fence) {
			fence += "`"
		}
		text += fmt.Sprintf("\n### %s\n\n%sdiff\n%s\n%[2]s\n", s.title, fence, body)
	}
	return text
}

// JSON is the plan for programs.
func JSON(r *plan.Report) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(r) // it holds only text and numbers
	return text.String()
}

func sections(r *plan.Report) []section {
	all := []section{
		{"Destructive changes", changeLines(changesThat(r.Changes, true))},
		{"Changes", changeLines(changesThat(r.Changes, false))},
		{"Changes that a later task undoes", undoneLines(r.Undone)},
		{"Tasks that would report a change, of which nothing shows", taskLines(r, func(_ *plan.Task, o plan.Outcome) bool { return o.Unexplained })},
		{"Handlers that would run", taskLines(r, func(t *plan.Task, o plan.Outcome) bool {
			return t.Handler && (o.Status == plan.OK || o.Status == plan.Changed)
		})},
		{"Commands that would run, with unknown results", taskLines(r, having(plan.WouldRun))},
		{"Undecided tasks", taskLines(r, func(_ *plan.Task, o plan.Outcome) bool {
			return o.Status == plan.Undecided && !o.AfterStop
		})},
		{"Commands that were really run", taskLines(r, func(_ *plan.Task, o plan.Outcome) bool { return len(o.Commands) > 0 })},
		{"Lookups that were not run; --run-lookups runs them", lookupLines(r, false)},
		{"Lookups that were really run", lookupLines(r, true)},
		{"Tasks that would fail", taskLines(r, having(plan.Failed, plan.Unreachable))},
		{"Tasks that do nothing, if an assumption holds", assumptionLines(r)},
		{"Where the plan stops", nil},
	}
	for _, stop := range r.Summary.Stopped {
		last := &all[len(all)-1]
		last.lines = append(last.lines, oneLine("? "+stop.Host+": "+plan.AfterStop(stop.Task)))
	}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.lines) == 0 })
}

// assumptionLines lists, under each assumption, the tasks that would otherwise not show at all.
func assumptionLines(r *plan.Report) (lines []string) {
	var assumptions []string
	tasks := map[string][]string{}
	for _, task := range r.Tasks {
		hosts := map[string][]string{}
		for _, host := range slices.Sorted(maps.Keys(task.Hosts)) {
			o := task.Hosts[host]
			if o.Assumes != "" && !task.Inert && (o.Status == plan.OK || o.Status == plan.Skipped || o.Status == plan.Ignored) {
				hosts[o.Assumes] = append(hosts[o.Assumes], host)
			}
		}
		for _, assumption := range slices.Sorted(maps.Keys(hosts)) {
			if tasks[assumption] == nil {
				assumptions = append(assumptions, assumption)
			}
			tasks[assumption] = append(tasks[assumption], "    "+oneLine(taskLine(task, hosts[assumption])))
		}
	}
	for _, assumption := range assumptions {
		lines = append(lines, oneLine("? if "+assumption))
		lines = append(lines, tasks[assumption]...)
	}
	return lines
}

func taskLine(task *plan.Task, hosts []string) string {
	return fmt.Sprintf("%s (%s)  %s", task.Name, task.Place, hostList(hosts))
}

func lookupLines(r *plan.Report, run bool) (lines []string) {
	for _, lookup := range r.Summary.Lookups {
		if lookup.Run == run {
			lines = append(lines, oneLine(fmt.Sprintf("* %s (%s)", lookup.Name, lookup.Place)))
		}
	}
	return lines
}

func having(statuses ...plan.Status) func(*plan.Task, plan.Outcome) bool {
	return func(_ *plan.Task, o plan.Outcome) bool { return slices.Contains(statuses, o.Status) }
}

// oneLine spells out what could start another line, or steer a terminal.
func oneLine(text string) string {
	var line strings.Builder
	for _, r := range text {
		if r != '\t' && (unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)) {
			line.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			line.WriteRune(r)
		}
	}
	return line.String()
}

func hostList(hosts []string) string {
	const shown = 8
	if len(hosts) > shown {
		return fmt.Sprintf("[%s and %d more]", strings.Join(hosts[:shown], ", "), len(hosts)-shown)
	}
	return "[" + strings.Join(hosts, ", ") + "]"
}

// taskLines lists the selected outcomes, with hosts that have the same one together.
func taskLines(r *plan.Report, selected func(*plan.Task, plan.Outcome) bool) (lines []string) {
	for _, task := range r.Tasks {
		byDetail := map[string][]string{}
		for _, host := range slices.Sorted(maps.Keys(task.Hosts)) {
			if outcome := task.Hosts[host]; selected(task, outcome) {
				detail := strings.Join(detailsOf(outcome), "\x00")
				byDetail[detail] = append(byDetail[detail], host)
			}
		}
		for _, details := range slices.Sorted(maps.Keys(byDetail)) {
			lines = append(lines, oneLine("* "+taskLine(task, byDetail[details])))
			for detail := range strings.SplitSeq(details, "\x00") {
				if detail != "" {
					lines = append(lines, "    "+oneLine(detail))
				}
			}
		}
	}
	return lines
}

// detailsOf gives an outcome's commands a line at a time, and then its reason.
func detailsOf(outcome plan.Outcome) (lines []string) {
	for _, command := range slices.Concat(outcome.Commands, outcome.NotRun) {
		lines = append(lines, strings.Split(strings.TrimRight(command, "\n"), "\n")...)
	}
	return append(lines, outcome.Reason)
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// summary holds only numbers and fixed words, so it needs no fence.
func summary(r *plan.Report) []string {
	s := r.Summary
	var tasks []string
	for _, status := range []plan.Status{
		plan.OK, plan.Changed, plan.Skipped, plan.WouldRun, plan.Undecided, plan.Ran, plan.Ignored, plan.Failed, plan.Unreachable,
	} {
		if s.Tasks[status] > 0 {
			tasks = append(tasks, fmt.Sprint(s.Tasks[status], " ", status))
		}
	}
	lines := []string{fmt.Sprintf("Plan: %s to change and %s, on %s.", counted(s.Files, "file"), counted(s.Other, "other change"), counted(s.Hosts, "host"))}
	if s.Destructive > 0 {
		lines = append(lines, fmt.Sprintf("Destructive: %d of those.", s.Destructive))
	}
	if tasks != nil {
		lines = append(lines, "Tasks: "+strings.Join(tasks, ", ")+".")
	}
	if s.Tasks[plan.Undecided]+s.Tasks[plan.WouldRun] > 0 {
		lines = append(lines, "The plan leaves out what the commands and the undecided tasks would do, and assumes that they succeed.")
	}
	if s.Other > 0 {
		lines = append(lines, "The plan assumes that the hosts' own tools accept the changes to packages, services, accounts and settings.")
	}
	if s.Tasks[plan.Failed]+s.Tasks[plan.Unreachable] > 0 {
		lines = append(lines, "The plan is incomplete for each host that a failure stops.")
	}
	if s.CommandsRun == 0 {
		return append(lines, "No task's command was run.")
	}
	return append(lines, fmt.Sprintf("Really run, as probes or for check_mode: false and changed_when: false: %s.", counted(s.CommandsRun, "command")))
}
