//go:build bench

package bench

import (
	"fmt"
	"strings"
)

// workload is a folder's files. Each has site.yml, and hosts.ini unless it runs on real hosts.
type workload map[string]string

const playHead = "- hosts: all\n  gather_facts: false\n  connection: local\n  tasks:\n"

func nodes(n int) string { return fmt.Sprintf("node[%06d:%06d]\n", 1, n) }

func repeat(n int, format string) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

func oneCommand() workload {
	return workload{"hosts.ini": nodes(1), "site.yml": playHead + "    - command: /bin/true\n"}
}

// manyHosts is the controller's own work: facts, conditions, a loop and a look at other hosts.
func manyHosts(n int) workload {
	return workload{"hosts.ini": nodes(n), "site.yml": playHead + `    - set_fact:
        rack: "r{{ inventory_hostname[4:] | int % 7 }}"
        serial_number: "{{ inventory_hostname | checksum }}"
    - set_fact: {ports: "{{ ports | default([]) + [8000 + item] }}"}
      loop: [1, 2, 3]
    - fail:
      when: rack == item
      loop: [x, y, z]
    - assert:
        quiet: true
        that: groups.all[:10] | map('extract', hostvars, 'rack') | unique | length == 7
`}
}

func manyItems(n int) workload {
	return workload{"hosts.ini": nodes(1), "site.yml": playHead +
		fmt.Sprintf("    - set_fact: {last: '{{ item * 2 }}'}\n      loop: '{{ range(%d) | list }}'\n      register: each\n", n)}
}

func manyTasks(n int) workload {
	return workload{"hosts.ini": nodes(1), "site.yml": playHead + repeat(n, "    - set_fact: {v%[1]d: '{{ %[1]d + 1 }}'}\n")}
}

func manyIncludes(n int) workload {
	w := workload{"hosts.ini": nodes(1), "site.yml": playHead + repeat(n, "    - include_tasks: part%d.yml\n")}
	for i := range n {
		w[fmt.Sprintf("part%d.yml", i)] = fmt.Sprintf("- set_fact: {v%d: '{{ inventory_hostname }}'}\n", i)
	}
	return w
}

// oneByOne runs the hosts in batches of one.
func oneByOne(n int) workload {
	return workload{"hosts.ini": nodes(n), "site.yml": playHead + "    - set_fact: {size: '{{ ansible_play_hosts | length }}'}\n  serial: 1\n"}
}

func manyGroupings(n int) workload {
	return workload{"hosts.ini": nodes(n), "site.yml": playHead + "    - group_by: {key: 'of_{{ groups.all | length }}'}\n"}
}

// freeFailures has every other host fail, and the `rescue` keeps the exit code 0.
func freeFailures(n int) workload {
	return workload{"hosts.ini": nodes(n), "site.yml": playHead + `    - block: [{fail: , when: "inventory_hostname[4:] | int is odd"}]
      rescue: [{set_fact: {rescued: true}}]
  strategy: free
`}
}

func manyHandlers(n int) workload {
	return workload{"hosts.ini": nodes(1), "site.yml": playHead + repeat(n, "    - {debug: , changed_when: true, notify: h%d}\n") +
		"  handlers:\n" + repeat(n, "    - {name: h%d, debug: }\n")}
}

func manyNames(n int) workload {
	return workload{"hosts.ini": nodes(1), "site.yml": playHead +
		fmt.Sprintf("    - set_fact: {'v{{ item }}': '{{ item }}'}\n      loop: '{{ range(%d) | list }}'\n", n)}
}

// everyPeer has each host render a template over all hosts' variables.
func everyPeer(n int) workload {
	return workload{
		"hosts.ini": repeat(n, "node%[1]d address=peer%[1]d.example\n"),
		"peers.j2":  "{% for h in groups.all %}{{ hostvars[h].address }} {{ h }}\n{% endfor %}",
		"site.yml":  playHead + "    - set_fact: {size: \"{{ lookup('template', 'peers.j2') | length }}\"}\n",
	}
}

func bigInventory(n int) workload {
	return workload{"hosts.ini": "[web]\n" + repeat(n, "node%[1]d ansible_host=peer%[1]d.example rack=%[1]d\n"), "site.yml": "- {hosts: node0, gather_facts: false}\n"}
}

// webService is an ordinary role's work over SSH, under the name that the variable `service` gives.
func webService() workload {
	return workload{
		"site.j2": "server {{ ansible_hostname }} {\n  listen {{ item.value }};\n  root /srv/{{ service }}/{{ item.key }};\n}\n",
		"site.yml": `- hosts: all
  remote_user: admin
  become: true
  vars:
    sites: {docs: 8081, blog: 8082, files: 8083}
  tasks:
    - user: {name: "{{ service }}", system: true, home: "/srv/{{ service }}"}
    - file: {path: "/srv/{{ service }}/{{ item }}", state: directory, owner: "{{ service }}"}
      loop: "{{ sites | list }}"
    - template: {src: site.j2, dest: "/srv/{{ service }}/{{ item.key }}.conf"}
      loop: "{{ sites | dict2items }}"
      notify: reload
    - lineinfile: {path: /etc/ports, line: "{{ service }}-{{ item.key }} {{ item.value }}", create: true}
      loop: "{{ sites | dict2items }}"
    - {command: "ls /srv/{{ service }}", register: listed, changed_when: false, failed_when: "'docs.conf' not in listed.stdout"}
  handlers:
    - {name: reload, command: "touch /run/{{ service }}"}
`,
	}
}

func oneCopy() workload {
	return workload{"site.yml": "- hosts: all\n  gather_facts: false\n  tasks:\n    - copy: {src: source, dest: /srv/}\n"}
}

// longOutput registers 50 MB that a command prints, and reads it.
func longOutput(command string) workload {
	return workload{"hosts.ini": nodes(1), "site.yml": playHead + `    - {shell: "` + command + ` | head -c 50000000", register: printed}
    - assert: {quiet: true, that: printed.stdout_lines | length > 0}
`}
}
