# Everything is written under `root`, which `make demo` sets to a temporary folder.
- name: Set up the web servers
  hosts: web
  gather_facts: false
  roles: [site]

- name: Point the balancer at them
  hosts: balancers
  gather_facts: false
  tasks:
    - name: List the servers
      ansible.builtin.lineinfile:
        path: "{{ root }}/upstreams.conf"
        regexp: "^server {{ item }}:"
        line: "server {{ item }}:{{ hostvars[item].site_port }};"
        create: true
        mode: "0644"
      loop: "{{ groups.web }}"
