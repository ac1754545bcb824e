package files

import (
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// iniEdit is what an ini_file task asks of a file's lines.
type iniEdit struct {
	args    module.Args
	option  string
	values  []string // those that still need a line
	message string
}

// apply returns the new text and Ansible's message, which is "OK" if the task found nothing to do.
func (e *iniEdit) apply(lines []string) (text, message string) {
	e.message = "OK"
	present := e.args.String("state") == "present"
	start, end, found := e.findSection(lines)
	section := slices.Clone(lines[start:end])
	switch {
	case !found && present:
		section = e.newSection()
	case !found:
	case present && e.option != "":
		section = e.setOption(section)
	case present:
	case e.option != "":
		section = e.drop(section, func(_ int, line string) bool {
			current, active, matches := iniOption(line, e.option)
			return matches && active && (e.args.Bool("exclusive") || slices.Contains(e.values, current))
		})
	default:
		section, e.message = nil, "section removed"
	}
	return strings.Join(slices.Concat(lines[:start], section, lines[end:]), ""), e.message
}

// iniOption reads a line as an assignment of the option, perhaps commented out.
func iniOption(line, option string) (content string, active, matches bool) {
	trimmed := strings.TrimLeft(line, " \t")
	if active = !strings.ContainsAny(trimmed[:1], "#;") || strings.HasPrefix(trimmed, option); !active {
		line = trimmed[1:]
	}
	rest, matches := cutIndented(line, option)
	rest, _, _ = strings.Cut(rest, "\n")
	rest = strings.TrimLeft(rest, " \t")
	content, assigns := strings.CutPrefix(rest, "=")
	return strings.TrimLeft(content, " \t"), active, matches && (assigns || rest == "")
}

// cutIndented cuts a prefix that may be indented, and may itself start with a space.
func cutIndented(line, prefix string) (rest string, found bool) {
	for !strings.HasPrefix(line, prefix) && strings.IndexAny(line, " \t") == 0 {
		line = line[1:]
	}
	return strings.CutPrefix(line, prefix)
}

// findSection gives the range of the section's lines, with its header, or else the end of the file.
func (e *iniEdit) findSection(lines []string) (start, end int, found bool) {
	name := strings.TrimSpace(e.args.String("section"))
	for inside := name == ""; end <= len(lines); end++ {
		if end < len(lines) && lines[end][0] != '[' {
			continue
		}
		if inside && e.hasWantedValues(lines[start:end]) {
			return start, end, true
		}
		if end < len(lines) {
			rest, named := strings.CutPrefix(strings.TrimLeft(lines[end][1:], " \t"), name)
			start, inside = end, name != "" && named && strings.HasPrefix(strings.TrimLeft(rest, " \t"), "]")
		}
	}
	return len(lines), len(lines), false
}

func (e *iniEdit) conditions() (conditions []*value.Dict) {
	for _, item := range e.args.List("section_has_values") {
		if condition, ok := item.(*value.Dict); ok {
			conditions = append(conditions, condition)
		}
	}
	return conditions
}

func (e *iniEdit) hasWantedValues(section []string) bool {
	for _, condition := range e.conditions() {
		wanted := iniValues(condition)
		if !slices.ContainsFunc(section, func(line string) bool {
			current, _, matches := iniOption(line, condition.Text("option"))
			return matches && (len(wanted) == 0 || slices.Contains(wanted, current))
		}) {
			return false
		}
	}
	return true
}

func (e *iniEdit) assignments(option string, values []string) (lines []string) {
	separator := " = "
	if e.args.Bool("no_extra_spaces") {
		separator = "="
	}
	for _, item := range values {
		lines = append(lines, option+separator+item+"\n")
	}
	if len(values) == 0 && e.args.Bool("allow_no_value") {
		return []string{option + "\n"}
	}
	return lines
}

func (e *iniEdit) newSection() []string {
	lines := []string{"[" + e.args.String("section") + "]\n"}
	for _, condition := range e.conditions() {
		if option := condition.Text("option"); option != e.option {
			lines = append(lines, e.assignments(option, iniValues(condition))...)
		} else if !e.args.Bool("exclusive") {
			e.values = iniValues(value.DictOf("value", e.values, "values", iniValues(condition)))
		}
	}
	if e.message = "only section added"; e.option == "" {
		return lines
	}
	e.message = "section and option added"
	return append(lines, e.assignments(e.option, e.values)...)
}

func (e *iniEdit) drop(section []string, unwanted func(i int, line string) bool) (kept []string) {
	for i, line := range section {
		if unwanted(i, line) {
			e.message = "option changed"
		} else {
			kept = append(kept, line)
		}
	}
	return kept
}

func (e *iniEdit) rewrite(section []string, i int, line string) {
	old, active, _ := iniOption(section[i], e.option)
	content, _, _ := iniOption(line, e.option)
	if section[i] != line && (!e.args.Bool("ignore_spaces") || !active || old != content) {
		section[i], e.message = line, "option changed"
	}
}

// setOption keeps the lines that have a wanted value, reuses the option's other lines if exclusive, and adds the rest.
func (e *iniEdit) setOption(section []string) []string {
	bare := e.args.Bool("allow_no_value")
	hasBare := false
	var spare []int
	for i, line := range section {
		current, active, matches := iniOption(line, e.option)
		at := slices.Index(e.values, current)
		switch {
		case !matches || !active && !e.args.Bool("modify_inactive_option"):
		case at >= 0 && (current != "" || !bare):
			e.rewrite(section, i, e.assignments(e.option, e.values[at:at+1])[0])
			e.values = slices.Delete(e.values, at, at+1)
		case at >= 0:
			e.values = slices.Delete(e.values, at, at+1)
			fallthrough
		case bare && !hasBare && len(e.values) == 0:
			e.rewrite(section, i, e.option+"\n")
			hasBare = true
		case !active && !strings.Contains(strings.Replace(line, e.option, "", 1), "="): // a comment that only names the option
		default:
			spare = append(spare, i)
		}
	}
	if e.args.Bool("exclusive") && !bare {
		for ; len(spare) > 0 && len(e.values) > 0; spare, e.values = spare[1:], e.values[1:] {
			e.rewrite(section, spare[0], e.assignments(e.option, e.values[:1])[0])
		}
		section = e.drop(section, func(i int, _ string) bool { return slices.Contains(spare, i) })
	}
	// With allow_no_value, Ansible adds the bare option once every value has its line.
	if len(e.values) == 0 && (hasBare || !bare) {
		return section
	}
	end := len(section)
	for end > 0 && strings.ContainsAny(strings.TrimLeft(section[end-1], " \t")[:1], "#;\n") {
		end--
	}
	e.message = "option added"
	return slices.Insert(section, end, e.assignments(e.option, e.values)...)
}
