// Package render writes a plan for people: as text, and as Markdown.
package render

import (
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

func sections(r *plan.Report) []section {
	all := []section{
		{"Changes", changeLines(r.Changes)},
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
		{"Where the plan stops", nil},
	}
	for _, stop := range r.Summary.Stopped {
		last := &all[len(all)-1]
		last.lines = append(last.lines, oneLine("? "+stop.Host+": "+plan.AfterStop(stop.Task)))
	}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.lines) == 0 })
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

func changeLines(changes []*plan.Change) (lines []string) {
	for _, c := range changes {
		mark := "~"
		switch c.Action {
		case "create", "install":
			mark = "+"
		case "remove":
			mark = "-"
		}
		lines = append(lines, oneLine(fmt.Sprintf("%s %s %s  %s", mark, c.Action, strings.TrimSpace(c.Kind+" "+c.Name), hostList(c.Hosts))))
		for _, detail := range []string{attributes(c), c.Note, c.Caveat} {
			if detail != "" {
				lines = append(lines, "    "+oneLine(detail))
			}
		}
		for line := range strings.Lines(c.Diff) {
			lines = append(lines, "      "+oneLine(strings.TrimSuffix(line, "\n")))
		}
	}
	return lines
}

// attributes gives those of a new thing, and those that change of an old one.
func attributes(c *plan.Change) string {
	var parts []string
	old, now := c.Before, c.After
	for _, field := range [][3]string{
		{"type", old.Type, now.Type}, {"mode", old.Mode, now.Mode}, {"owner", old.Owner, now.Owner},
		{"group", old.Group, now.Group}, {"target", old.Target, now.Target}, {"entry", old.Entry, now.Entry},
	} {
		switch name, before, after := field[0], field[1], field[2]; {
		case after == "" || after == before || name == "type" && before == "":
		case before == "":
			parts = append(parts, name+" "+after)
		default:
			parts = append(parts, name+" "+before+" -> "+after)
		}
	}
	return strings.Join(parts, ", ")
}

// taskLines lists the selected outcomes, with hosts that have the same one together.
func taskLines(r *plan.Report, selected func(*plan.Task, plan.Outcome) bool) (lines []string) {
	for _, task := range r.Tasks {
		byDetail := map[string][]string{}
		for _, host := range slices.Sorted(maps.Keys(task.Hosts)) {
			if outcome := task.Hosts[host]; selected(task, outcome) {
				detail := strings.Join(append(slices.Clone(outcome.Commands), outcome.Reason), "\x00")
				byDetail[detail] = append(byDetail[detail], host)
			}
		}
		for _, details := range slices.Sorted(maps.Keys(byDetail)) {
			lines = append(lines, oneLine(fmt.Sprintf("* %s (%s)  %s", task.Name, task.Place, hostList(byDetail[details]))))
			for detail := range strings.SplitSeq(details, "\x00") {
				if detail != "" {
					lines = append(lines, "    "+oneLine(detail))
				}
			}
		}
	}
	return lines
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
	if tasks != nil {
		lines = append(lines, "Tasks: "+strings.Join(tasks, ", ")+".")
	}
	if s.Tasks[plan.Undecided]+s.Tasks[plan.WouldRun] > 0 {
		lines = append(lines, "The plan leaves out what the commands and the undecided tasks would do, and assumes that they succeed.")
	}
	if s.Tasks[plan.Failed]+s.Tasks[plan.Unreachable] > 0 {
		lines = append(lines, "The plan is incomplete for each host that a failure stops.")
	}
	if s.CommandsRun == 0 {
		return append(lines, "No task's command was run.")
	}
	return append(lines, fmt.Sprintf("Really run, because of check_mode: false and changed_when: false: %s.", counted(s.CommandsRun, "command")))
}
