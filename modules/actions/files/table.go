// Package files holds the actions that move files between the controller and a host.
package files

import (
	"goplay/internal/action"
	"goplay/internal/module"
	hostfiles "goplay/modules/files"
)

// Actions lists the family.
func Actions() []*action.Action {
	specs := map[string]module.Spec{}
	for _, m := range hostfiles.Modules() {
		specs[m.Name] = m.Spec
	}
	return []*action.Action{
		{Spec: specs["ansible.builtin.assemble"], Run: runAssemble},
		{Spec: specs["ansible.builtin.copy"], Run: runCopy},
		{Spec: fetchSpec(), Run: runFetch},
		{Spec: templateSpec(specs["ansible.builtin.copy"]), Run: runTemplate},
	}
}
