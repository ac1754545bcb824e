package engine

import "testing"

func TestHandlers(t *testing.T) {
	const handlers = `
  handlers:
    - {name: one, step: 'one', listen: topic}
    - {name: two, step: 'two', notify: three}
    - {name: three, step: 'three', listen: topic}
`
	check(t, []scenario{
		{name: "once each, in the order of definition", trace: "h1:a h1:b h1:one h1:three", project: `
- hosts: h1
  tasks: [{step: 'a', notify: [three, one]}, {step: 'b', notify: topic}]` + handlers},
		{name: "only where something changed", trace: "h1:a h2:a h2:one", project: `
- hosts: h1,h2
  tasks: [{step: 'a', notify: one, changed_when: inventory_hostname == 'h2'}]` + handlers},
		{name: "one notifies another", trace: "h1:a h1:two h1:three", project: `
- hosts: h1
  tasks: [{step: 'a', notify: two}]` + handlers},
		{name: "after each section and each flush", trace: "h1:pre h1:one h1:a h1:one h1:b h1:one", project: `
- hosts: h1
  pre_tasks: [{step: 'pre', notify: one}]
  tasks: [{step: 'a', notify: one}, {meta: flush_handlers}, {step: 'b', notify: one}]` + handlers},
		{name: "not on a failed host", trace: "h1:a h2:a h1:b h2:one", exit: 2, project: `
- hosts: h1,h2
  tasks: [{step: 'a', notify: one}, {step: 'b 1', when: inventory_hostname == 'h1'}]` + handlers},
		{name: "force_handlers", trace: "h1:a h1:b h1:one", exit: 2, project: `
- hosts: h1
  force_handlers: true
  tasks: [{step: 'a', notify: one}, {step: 'b 1'}]` + handlers},
		{name: "a failed handler stops its host", trace: "h1:a h1:bad", exit: 2, project: `
- hosts: h1
  tasks: [{step: 'a', notify: [bad, good]}]
  post_tasks: [{step: 'post'}]
  handlers: [{name: bad, step: 'bad 1'}, {name: good, step: 'good'}]
`},
		{name: "the play's hides a role's", trace: "h1:role h1:one", project: `
- hosts: h1
  roles: [web]` + handlers + `-- roles/web/tasks/main.yml --
- {step: 'role', notify: one}
-- roles/web/handlers/main.yml --
- {name: one, step: 'hidden'}
`},
		{name: "a missing one ends the run", trace: "h1:a", exit: 1, project: `
- hosts: h1
  tasks: [{step: 'a', notify: nobody}, {step: 'b'}]` + handlers},
	})
}
