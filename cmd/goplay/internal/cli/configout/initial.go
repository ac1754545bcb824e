package configout

import (
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/internal/py/shlex"
)

// entry is one setting of an initial configuration.
type entry struct{ section, name, assignment string }

// Initial gives a configuration that holds every default, in the format "ini", "env" or "vars". With disabled each
// entry is a comment.
func (s *Selection) Initial(format string, disabled bool) string {
	all := slices.Clone(s.base)
	for _, p := range s.plugins {
		all = append(all, p.options...)
	}
	unset := s.withoutDefault(format)
	var sections []string
	texts := map[string]string{}
	written := map[[2]string]bool{}
	for _, d := range all {
		e, has := entryOf(&d, format)
		if !has || written[[2]string{e.section, e.name}] {
			continue
		}
		written[[2]string{e.section, e.name}] = true
		if disabled || unset[[2]string{e.section, e.name}] {
			e.assignment = commentMark(format) + e.assignment
		}
		if texts[e.section] == "" {
			sections = append(sections, e.section)
		}
		texts[e.section] += fmt.Sprintf("# (%s) %s\n%s\n\n", d.Type, explanation(&d), e.assignment)
	}
	var page strings.Builder
	for _, section := range sections {
		if section != "" {
			page.WriteString("[" + section + "]\n")
		}
		page.WriteString(texts[section])
	}
	return strings.TrimSpace(page.String())
}

// withoutDefault holds the entries that have to stay comments, because any text would be a value for some setting.
func (s *Selection) withoutDefault(format string) map[[2]string]bool {
	unset := map[[2]string]bool{}
	for _, d := range s.settings.Describe() {
		if e, has := entryOf(&d, format); has && d.Default == "" {
			unset[[2]string{e.section, e.name}] = true
		}
	}
	return unset
}

func commentMark(format string) string {
	if format == "ini" {
		return ";"
	}
	return "#"
}

// entryOf uses the name that wins over the setting's others. Not every setting has one in every format.
func entryOf(d *settings.Description, format string) (e entry, has bool) {
	text := d.Default
	if on, isBool := d.Usual.(bool); isBool {
		text = value.Str(on)
	}
	switch {
	case format == "ini" && d.Keys != nil:
		key := d.Keys[len(d.Keys)-1]
		return entry{key.Section, key.Name, key.Name + "=" + text}, true
	case format == "env" && d.Variables != nil:
		// The others, such as EDITOR and NO_COLOR, steer more than Ansible.
		own := slices.DeleteFunc(slices.Clone(d.Variables), func(name string) bool { return !strings.HasPrefix(name, "ANSIBLE_") })
		if len(own) > 0 {
			name := own[len(own)-1]
			return entry{name: name, assignment: name + "=" + shlex.Quote(text)}, true
		}
	case format == "vars" && d.HostVariables != nil:
		name := d.HostVariables[len(d.HostVariables)-1]
		written, _ := value.JSON(d.Usual, value.JSONOptions{}) // a default is plain data
		return entry{name: name, assignment: name + ": " + written}, true
	}
	return entry{}, false
}
