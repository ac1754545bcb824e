package module

import (
	"slices"

	"goplay/internal/base/names"
)

// ShortName is the last part of Name.
func (s *Spec) ShortName() string { return names.Plugin(s.Name).Short() }

// Names lists every name that a playbook may use: qualified, short, and under ansible.builtin and ansible.legacy,
// where Ansible redirects the modules that moved to collections.
func (s *Spec) Names() []string {
	var all []string
	for _, name := range append([]string{s.Name}, s.OtherNames...) {
		for _, spelling := range names.Plugin(name).Spellings() {
			if !slices.Contains(all, spelling) {
				all = append(all, spelling)
			}
		}
	}
	return all
}
