package engine

import "testing"

// failsOnH1 is a step that exits with 1 on h1 alone.
const failsOnH1 = `step: 'a {{ (inventory_hostname == "h1") | int }}'`

func TestFailureRules(t *testing.T) {
	check(t, []scenario{
		{name: "a failed host is out of later plays", trace: "h1:a h2:a h2:b h2:c", exit: 2, project: `
- hosts: h1,h2
  tasks: [{` + failsOnH1 + `}, {step: 'b'}]
- hosts: h1,h2
  tasks: [{step: 'c'}]
`},
		{name: "a batch that fails whole ends the playbook", trace: "h1:a", exit: 2, project: `
- hosts: up
  serial: 1
  tasks: [{` + failsOnH1 + `}]
- hosts: h3
  tasks: [{step: 'b'}]
`},
		{name: "ignore_errors and failed_when", trace: "h1:a h1:b h1:c", exit: 2, project: `
- hosts: h1
  tasks:
    - {step: 'a 1', ignore_errors: true}
    - {step: 'b 1', failed_when: false}
    - {step: 'c', failed_when: true}
    - step: 'never'
`},
		{name: "rescue, then always", trace: "h1:a h2:a h2:b h1:rescue h1:always h2:always h1:end h2:end", project: `
- hosts: h1,h2
  tasks:
    - block: [{` + failsOnH1 + `}, {step: 'b'}]
      rescue: [{step: 'rescue'}]
      always: [{step: 'always'}]
    - step: 'end'
`},
		{name: "an outer rescue follows an inner always", trace: "h1:a h1:inner h1:always h1:outer", project: `
- hosts: h1
  tasks:
    - block:
        - block: [{step: 'a 1'}]
          rescue: [{step: 'inner 1'}]
          always: [{step: 'always'}]
        - step: 'never'
      rescue: [{step: 'outer'}]
`},
		{name: "a loop goes past a failed item", trace: "h1:0 h1:1 h1:0", exit: 2, project: `
- hosts: h1
  tasks: [{step: '{{ item }} {{ item }}', loop: [0, 1, 0]}, {step: 'never'}]
`},
		{name: "until gives up", trace: "h1:a h1:a h1:a", exit: 2, project: `
- hosts: h1
  tasks: [{step: 'a', until: false, retries: 2, delay: 0}]
`},
		{name: "any_errors_fatal", trace: "h1:a h2:a", exit: 2, project: `
- hosts: h1,h2
  any_errors_fatal: true
  tasks: [{` + failsOnH1 + `}, {step: 'never'}]
`},
		{name: "within max_fail_percentage", trace: "h1:a h2:a h3:a h2:b h3:b", exit: 2, project: `
- hosts: up
  max_fail_percentage: 34
  tasks: [{` + failsOnH1 + `}, {step: 'b'}]
`},
		{name: "past max_fail_percentage", trace: "h1:a h2:a h3:a", exit: 2, project: `
- hosts: up
  max_fail_percentage: 33
  tasks: [{` + failsOnH1 + `}, {step: 'never'}]
`},
		{name: "run_once fails everyone", trace: "h1:a", exit: 2, project: `
- hosts: up
  tasks: [{` + failsOnH1 + `, run_once: true}, {step: 'never'}]
`},
		{name: "unreachable skips rescue and always", trace: "h1:a h1:always", exit: 4, project: `
- hosts: h1,down
  tasks:
    - block: [{step: 'a'}]
      rescue: [{step: 'rescue', delegate_to: h1}]
      always: [{step: 'always', delegate_to: h1}]
`},
		{name: "ignore_unreachable", trace: "down:b", project: `
- hosts: down
  tasks: [{step: 'a', ignore_unreachable: true}, {step: 'b', delegate_to: h1}]
`},
		{name: "clear_host_errors", trace: "h1:a h2:a h1:b h2:b", project: `
- hosts: h1,h2
  tasks: [{` + failsOnH1 + `}, {meta: clear_host_errors}]
- hosts: h1,h2
  tasks: [{step: 'b'}]
`},
	})
}
