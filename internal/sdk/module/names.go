package module

import (
	"slices"
	"strings"
)

// ShortName is the last part of Name.
func (s *Spec) ShortName() string { return lastPart(s.Name) }

// Names lists every name that a playbook may use: qualified, short, and under ansible.builtin and ansible.legacy,
// where Ansible redirects the modules that moved to collections.
func (s *Spec) Names() []string {
	var names []string
	for _, name := range append([]string{s.Name}, s.OtherNames...) {
		short := lastPart(name)
		for _, spelling := range []string{name, short, "ansible.builtin." + short, "ansible.legacy." + short} {
			if !slices.Contains(names, spelling) {
				names = append(names, spelling)
			}
		}
	}
	return names
}

func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
