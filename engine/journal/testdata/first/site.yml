- hosts: all
  gather_facts: false
  vars: {greeting: hello}
  vars_prompt: [{name: colour, default: green, private: false}]
  tasks:
    - {command: "echo {{ greeting }} {{ colour }}", register: greeted, notify: Early}
    - meta: flush_handlers
    - set_fact:
        typed: {day: 2024-02-29, moment: 2024-02-29 10:00:00+01:00, big: 123456789012345678901234567890, 1: 1.5, none: null}
    - {command: echo hidden, no_log: true, register: hidden}
    - {command: echo once, run_once: true, register: once}
    - {meta: end_host, when: greeting != 'hello'}
    - {include_tasks: included.yml, loop: [1, 2]}
    - block: [{fail: {msg: planned}}]
      rescue: [{group_by: {key: rescued}}]
    - command: test -e mended
    - name: Migrate
      shell: test {{ item }} = 1 -o -e survives || kill -9 $PPID; echo {{ inventory_hostname }} {{ item }} >>log
      loop: [1, 2]
      notify: Late
    - assert:
        that:
          - greeted.stdout == 'hello green' and once.stdout == 'once' and hidden is changed and 'rescued' in group_names
          - typed.day.day == 29 and typed.moment.hour is number and typed.big % 10 == 0 and typed[1] == 1.5 and last.stdout == '2'
  handlers:
    - {name: Early, shell: echo early >>log}
    - {name: Late, shell: echo late >>log}
