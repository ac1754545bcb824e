add_host:
  example: {name: Take the new machine into the run, add_host: {name: web9, groups: web, ansible_host: 10.0.0.19}}
  returns:
    add_host: [dict, "Its `host_name`, `groups` and `host_vars`."]
group_by:
  example: {name: Sort the hosts by system, group_by: {key: "os_{{ ansible_facts.os_family }}"}}
  returns:
    add_group: [str, The group's name.]
    parent_groups: [list, The groups that it belongs to.]
assert:
  example: {name: Refuse a privileged port, assert: {that: [port > 1024], fail_msg: Choose a port above 1024.}}
  returns:
    msg: [str, The message for a success or a failure.]
    assertion: [str, "The condition that is false, after a failure."]
debug:
  example: {name: Show the address, debug: {msg: "Listening on {{ port }}"}}
  returns:
    msg: [str, "The message. With `var`, the key is that expression instead."]
fail:
  example: {name: Stop without a backup, fail: {msg: There is no backup.}, when: not backup.stat.exists}
  returns:
    msg: [str, The message.]
include_vars:
  example: {name: Load this system's names, include_vars: {file: "{{ ansible_facts.os_family }}.yml"}}
  returns:
    ansible_facts: [dict, The variables that were loaded.]
    ansible_included_var_files: [list, The files that they came from.]
pause:
  example: {name: Let the caches fill, pause: {seconds: 30}}
  returns:
    user_input: [str, The answer to `prompt`.]
    delta: [int, The seconds that it waited.]
set_fact:
  example: {name: Choose this release's folder, set_fact: {release_dir: "/opt/shop-{{ version }}"}}
  returns:
    ansible_facts: [dict, The variables that were set.]
set_stats:
  example: {name: Count the upgraded hosts, set_stats: {data: {upgraded: 1}}}
  returns:
    ansible_stats: [dict, "The `data`, with `per_host` and `aggregate`."]
validate_argument_spec:
  example: {name: Check the port, validate_argument_spec: {argument_spec: {port: {type: int, required: true}}}}
  returns:
    argument_errors: [list, "What is wrong, after a failure."]
    msg: [str, The verdict.]
