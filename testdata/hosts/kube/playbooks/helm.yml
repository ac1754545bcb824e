# The folder `helm` beside the case's script holds a chart, and a program that notes its arguments and runs helm.
- name: Helm releases and repositories
  hosts: localhost
  gather_facts: false
  vars:
    folder: "{{ lookup('env', 'WORK') }}/helm"
    address: "{{ lookup('env', 'HTTP') }}"
    config: "{{ lookup('file', lookup('env', 'HOME') ~ '/.kube/config') | from_yaml }}"
    sealed:
      current-context: c
      contexts: [{name: c, context: {cluster: c, user: u}}]
      clusters: [{name: c, cluster: {server: "{{ config.clusters[0].cluster.server }}", insecure-skip-tls-verify: true}}]
      users: [{name: u, user: {token: admin-token}}]
  module_defaults:
    group/kubernetes.core.helm: {binary_path: "{{ folder }}/noting"}
    kubernetes.core.helm: {name: site, namespace: charts, chart_ref: local/page}
    kubernetes.core.helm_info: {name: site, namespace: charts}
    kubernetes.core.helm_repository: {name: local, url: "{{ address }}"}
  tasks:
    - shell: chmod +x noting && helm package page && helm package page --version 2.0.0 && helm repo index .
      args: {chdir: "{{ folder }}"}
    - kubernetes.core.helm_repository: {username: me, password: tulip-repository}
      check_mode: "{{ item }}"
      loop: [true, false, false]
      register: added
    - {kubernetes.core.helm_repository: {url: "{{ address }}/other"}, register: moved, ignore_errors: true}

    - kubernetes.core.helm: "{{ item.0 }}"
      check_mode: "{{ item.1 }}"
      loop: "{{ steps | product([true, false, false]) | list }}"
      register: thrice
      vars:
        steps:
          - {chart_version: 1.0.0, create_namespace: true, values: {title: tulip-value, size: 1000000}}
          - {values: {title: tulip-value, size: 1000000}, kubeconfig: "{{ sealed }}"}
          - {values_files: ["{{ folder }}/values.yml"]}
    - kubernetes.core.helm: {set_values: [{value: 'title="a b"'}, {value: size=1, value_type: string}]}
      register: set
    - {kubernetes.core.helm_info: {}, register: info}
    - {kubernetes.core.helm: {values: {title: "n", size: "1e3", word: "no", code: "010", day: 2020-02-03, 7: seven}}, register: retyped}
    - {kubernetes.core.helm: {chart_ref: local/none}, register: unknown, ignore_errors: true}
    - {kubernetes.core.helm: {kubeconfig: "{{ folder }}/none"}, register: unconfigured, ignore_errors: true}
    - {kubernetes.core.helm: {state: absent, purge: false}, loop: [1, 2], register: removed}
    - {kubernetes.core.helm_info: {release_state: "{{ item }}"}, loop: [[], [uninstalled]], register: gone}
    - {kubernetes.core.helm_repository: {state: absent}, loop: [1, 2], register: unlisted}
    - assert:
        that:
          - added.results | map(attribute='changed') | list == [true, true, false]
          - moved.msg == 'Repository already have a repository named local'
          - thrice.results | map(attribute='changed') | list == [true, true, false] * 3
          - thrice.results[1].status.chart == 'page-1.0.0' and thrice.results[4].status.chart == 'page-2.0.0'
          - thrice.results[3].status['values'].current == dict(title='tulip-value', size=1000000)
          - set.status.revision == '4' and set.status['values'] == dict(title='a b', size='1')
          - set.command.endswith(" upgrade -i --reset-values --set title=\"a b\" --set-string 'size=1' site 'local/page'")
          - info.status.manifest[0].data == dict(title='a b') and info.status.hooks == [] and info.status.app_version == '1.10'
          - retyped.status['values'] == dict(title=false, size=1000, word='no', code='010', day='2020-02-03', **{'7':'seven'})
          - unknown.msg.startswith('Failure when executing Helm command. Exited 1.') and unconfigured is failed
          - removed.results | map(attribute='changed') | list == [true, false]
          - gone.results[0].status is undefined and gone.results[1].status.status == 'uninstalled'
          - unlisted.results | map(attribute='changed') | list == [true, false]
