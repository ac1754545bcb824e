package engine

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"goplay/engine/internal/task"
)

func TestScheduling(t *testing.T) {
	check(t, []scenario{
		{name: "lockstep", trace: "h1:a h2:a h1:b h2:b", project: `
- hosts: h1,h2
  tasks: [{step: 'a'}, {step: 'b'}]
`},
		{name: "sections", trace: "h1:pre h1:role h1:task h1:post", project: `
- hosts: h1
  post_tasks: [{step: 'post'}]
  tasks: [{step: 'task'}]
  roles: [one]
  pre_tasks: [{step: 'pre'}]
-- roles/one/tasks/main.yml --
- step: 'role'
`},
		{name: "serial", trace: "h3:a h3:b h2:a h1:a h2:b h1:b", project: `
- hosts: up
  order: reverse_sorted
  serial: [1, 100%]
  tasks: [{step: 'a'}, {step: 'b'}]
`},
		{name: "run_once in each batch", trace: "h1:once h1:h1 h2:h1 h3:once h3:h3", project: `
- hosts: up
  serial: 2
  tasks:
    - {step: 'once', run_once: true, register: first}
    - step: '{{ first.cmd[1][:2] }}'
`},
		{name: "includes that differ by host", trace: "h1:odd h3:odd h2:even h1:end h2:end h3:end", project: `
- hosts: up
  tasks:
    - include_tasks: {file: "{{ 'even' if inventory_hostname == 'h2' else 'odd' }}.yml"}
    - step: 'end'
-- odd.yml --
- step: 'odd'
-- even.yml --
- step: 'even'
`},
		{name: "a shared dependency runs once", trace: "h1:base h1:web h1:db", project: `
- hosts: h1
  roles: [web, db]
-- roles/base/tasks/main.yml --
- step: 'base'
-- roles/web/meta/main.yml --
dependencies: [base]
-- roles/web/tasks/main.yml --
- step: 'web'
-- roles/db/meta/main.yml --
dependencies: [base]
-- roles/db/tasks/main.yml --
- step: 'db'
`},
		{name: "end_host and end_play", trace: "h1:a h3:a h2:next", project: `
- hosts: up
  tasks:
    - {meta: end_host, when: inventory_hostname == 'h2'}
    - step: 'a'
    - meta: end_play
    - step: 'never'
- hosts: h2
  tasks: [{step: 'next'}]
`},
	})
}

// These run on a fake clock, so the seconds are exact and cost nothing.
func TestConcurrency(t *testing.T) {
	const slowFirst = `{{ {"h1": 9, "h2": 2, "h3": 3}[inventory_hostname] }}`
	for _, c := range []struct {
		name, play, task string
		forks, atOnce    int
		trace            string
	}{
		{name: "forks bound the tasks", forks: 2, atOnce: 2, trace: "h2:a h3:a h1:a"},
		{name: "linear waits for the slowest", forks: 5, atOnce: 3, trace: "h2:a h3:a h1:a"},
		{name: "throttle", task: "throttle: 1", forks: 5, atOnce: 1, trace: "h1:a h2:a h3:a"},
		{name: "free goes on", play: "strategy: free", forks: 5, atOnce: 3, trace: "h2:a h2:b h3:a h3:b h1:a h1:b"},
		{name: "host_pinned keeps a slot", play: "strategy: host_pinned", forks: 1, atOnce: 1, trace: "h1:a h1:b h2:a h2:b h3:a h3:b"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := writeProject(t, "- hosts: up\n  "+c.play+"\n  tasks:\n    - step: 'a 0 "+slowFirst+"'\n      "+c.task+"\n    - step: 'b'\n")
			synctest.Test(t, func(t *testing.T) {
				f := &fleet{}
				exit := f.run(t, dir, c.forks, Options{})
				// In lockstep the second task ends on all hosts at the same moment, in any order.
				if trace := strings.Join(f.trace, " "); exit != 0 || len(f.trace) != 6 || !strings.HasPrefix(trace, c.trace) || f.mostAtOnce != c.atOnce {
					t.Errorf("got %s with %d at once, exit %d; want %s with %d", trace, f.mostAtOnce, exit, c.trace, c.atOnce)
				}
			})
		})
	}
}

// addressLog is a mode that notes each job's address.
type addressLog struct {
	task.Executor
	seen []string
}

func (a *addressLog) Execute(ctx context.Context, job *task.Job) *task.Result {
	a.seen = append(a.seen, job.Host.Name+" "+strings.TrimPrefix(job.Address.String(), "playbook 0/"))
	return a.Executor.Execute(ctx, job)
}

func TestAddresses(t *testing.T) {
	dir := writeProject(t, `
- hosts: h1
  tasks: []
- hosts: h1,h2
  tasks:
    - include_tasks: inner.yml
      loop: "{{ ['x', 'y'] if inventory_hostname == 'h1' else ['y'] }}"
    - block:
        - {step: 'a', notify: second}
        - meta: flush_handlers
      when: inventory_hostname == 'h1'
  pre_tasks:
    - {step: 'pre', notify: first, when: inventory_hostname == 'h2'}
  handlers: [{name: first, step: 'first'}, {name: second, step: 'second'}]
-- inner.yml --
- step: 'inner'
`)
	e := new(fleet).engine(t, dir, 1, Options{})
	log := &addressLog{Executor: e.run.Executor}
	e.run.Executor = log
	runSite(t, e, dir)
	want := []string{
		"h1 play 1/task 1", "h2 play 1/task 1", "h2 play 1/flush 0/handler 0",
		"h1 play 1/task 2", "h2 play 1/task 2",
		"h1 play 1/task 2/item 0/task 0", "h1 play 1/task 2/item 1/task 0", "h2 play 1/task 2/item 0/task 0",
		"h1 play 1/task 3", "h2 play 1/task 3", "h1 play 1/task 4/handler 1",
	}
	if !slices.Equal(log.seen, want) {
		t.Errorf("got\n%s", strings.Join(log.seen, "\n"))
	}
}
