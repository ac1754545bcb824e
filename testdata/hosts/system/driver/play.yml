# Runs the steps in steps.yml, which is in the case's folder, and writes what happened to `transcript` there.
#
# A step is `run: SHELL`, or a module with its arguments. A module is run in check mode, for real, and again; the
# transcript has the real run's result, and what is different in the other two. `once: true` runs it only for real,
# and `hide` lists keys that vary between runs.
- hosts: h1
  gather_facts: false
  vars:
    work: "{{ lookup('env', 'PWD') }}"
    transcript: ""
  tasks:
    - include_tasks: step.yml
      loop: "{{ lookup('file', work + '/steps.yml') | from_yaml }}"
      loop_control: {loop_var: step}
    - copy: {content: "{{ transcript }}", dest: "{{ work }}/transcript"}
      delegate_to: localhost
