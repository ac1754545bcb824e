package engine

import (
	"fmt"
	"strings"
	"testing"
)

// levels are the places that can set a variable, the weakest first.
var levels = []string{
	"defaults", "all", "group", "host", "play", "file", "role", "block", "task", "included", "fact", "param", "include", "extra",
}

// Each scenario sets the variable at one level and at all below it.
func TestVariablePrecedence(t *testing.T) {
	var scenarios []scenario
	for top, winner := range levels {
		var replacements []string
		for i, level := range levels {
			name := "v"
			if i > top {
				name = "other"
			}
			replacements = append(replacements, "<"+level+">", fmt.Sprintf("{%s: %s}", name, level))
		}
		fill := strings.NewReplacer(replacements...).Replace
		scenarios = append(scenarios, scenario{name: winner, trace: "h1:" + winner, extraVars: []string{fill("<extra>")}, project: fill(`
- hosts: h1
  vars: <play>
  vars_files: [file.yml]
  pre_tasks:
    - set_fact: <fact>
    - include_vars: included.yml
  roles:
    - {<<: <param>, role: one}
-- roles/one/tasks/main.yml --
- {include_tasks: inner.yml, vars: <include>}
-- roles/one/tasks/inner.yml --
- vars: <block>
  block:
    - step: '{{ v }}'
      vars: <task>
-- roles/one/defaults/main.yml --
<defaults>
-- roles/one/vars/main.yml --
<role>
-- group_vars/all.yml --
<all>
-- group_vars/up.yml --
<group>
-- host_vars/h1.yml --
<host>
-- file.yml --
<file>
-- included.yml --
<included>
`)})
	}
	check(t, scenarios)
}

func TestVariableLifetimes(t *testing.T) {
	check(t, []scenario{
		{name: "a fact outlives its play, and play variables don't", trace: "h2:kept-gone", project: `
- hosts: h1
  vars: {own: play}
  tasks: [{set_fact: {fact: kept}}]
- hosts: h2
  tasks: [{step: '{{ hostvars.h1.fact }}-{{ own | default("gone") }}'}]
`},
		{name: "a variable is evaluated when it is read", trace: "h1:old h1:new", project: `
- hosts: h1
  vars: {shown: "{{ base }}", base: old}
  tasks: [{step: '{{ shown }}'}, {set_fact: {base: new}}, {step: '{{ shown }}'}]
`},
		{name: "an included role's variables stay inside", trace: "h1:inside h1:gone", project: `
- hosts: h1
  tasks: [{include_role: {name: one}}, {step: '{{ v | default("gone") }}'}]
-- roles/one/vars/main.yml --
v: inside
-- roles/one/tasks/main.yml --
- step: '{{ v }}'
`},
	})
}
