package render

import (
	"fmt"
	"slices"
	"strings"

	"goplay/engine/plan"
)

func changesThat(changes []*plan.Change, destructive bool) []*plan.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c *plan.Change) bool { return c.Destructive != destructive })
}

func changeLines(changes []*plan.Change) (lines []string) {
	for i, c := range changes {
		mark := "~"
		switch c.Action {
		case "create", "install":
			mark = "+"
		case "remove":
			mark = "-"
		}
		lines = append(lines, oneLine(fmt.Sprintf("%s %s %s  %s", mark, c.Action, strings.TrimSpace(c.Kind+" "+c.Name), hostList(c.Hosts))))
		details := []string{attributes(c), settingValues(c), contents(c), c.Note}
		// One task's packages share their caveat.
		if i == 0 || c.After.Version == "" || changes[i-1].Caveat != c.Caveat {
			details = append(details, c.Caveat)
		}
		for _, detail := range details {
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
		{"version", old.Version, now.Version},
	} {
		switch name, before, after := field[0], field[1], field[2]; {
		case name == "version" && after == "" && before != "":
			parts = append(parts, name+" "+before)
		case after == "" || after == before || name == "type" && before == "":
		case before == "":
			parts = append(parts, name+" "+after)
		default:
			parts = append(parts, name+" "+before+" -> "+after)
		}
	}
	return strings.Join(parts, ", ")
}

func settingValues(c *plan.Change) string {
	text := c.Before.Value + c.After.Value
	if c.Before.Value != "" && c.After.Value != "" {
		text = c.Before.Value + " -> " + c.After.Value
	}
	if c.Aspect != "" && text != "" {
		return c.Aspect + ": " + text
	}
	return text
}

func contents(c *plan.Change) string {
	switch {
	case c.Entries == 1:
		return "with the 1 entry in it"
	case c.Entries > 1:
		return fmt.Sprintf("with the %d entries in it", c.Entries)
	case c.Backup:
		return "a dated copy of the old file is kept"
	}
	return ""
}

func undoneLines(changes []*plan.Change) (lines []string) {
	for _, c := range changes {
		lines = append(lines, oneLine(fmt.Sprintf("~ %s %s  %s", c.Kind, c.Name, hostList(c.Hosts))))
		if detail := contents(c); detail != "" {
			lines = append(lines, "    "+detail)
		}
	}
	return lines
}
