- action: "{{ 'command' if 'run' in step else step | first }}"
  args: "{{ {'argv': ['sh', '-c', step.run], 'expand_argument_vars': false} if 'run' in step else step[step | first] }}"
  loop: "{{ ['first'] if 'run' in step or 'once' in step else ['check', 'first', 'again'] }}"
  check_mode: "{{ item == 'check' }}"
  diff: true
  ignore_errors: true
  register: outcome
- set_fact:
    transcript: "{{ transcript }}{{ lookup('template', 'entry.j2', convert_data=false) }}"
