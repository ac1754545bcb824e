- name: The rarer parameters
  hosts: localhost
  gather_facts: false
  vars:
    named: {kind: ConfigMap, metadata: {namespace: default, name: rare}}
  module_defaults:
    kubernetes.core.k8s_json_patch: {namespace: default, kind: ConfigMap, name: rare}
  tasks:
    - k8s: {definition: "{{ named | combine({'data': {'a': '1'} }) }}", persist_config: true}
    - {k8s: {definition: "{{ named }}", generate_name: rare-, label_selectors: [a=b]}, register: filtered}
    - {k8s: {kind: ConfigMap, namespace: default, generate_name: rare-, apply: true}, ignore_errors: true, register: nameless}
    - kubernetes.core.k8s_json_patch: {patch: [{op: add, path: /data/b, value: "2"}], hidden_fields: [data.a]}
      register: hidden
    - kubernetes.core.k8s_json_patch: {patch: [{op: add, path: /data/c, value: "3"}], wait: true, wait_timeout: 1, wait_sleep: 1, wait_condition: {type: Never}}
      ignore_errors: true
      register: impatient
    - assert:
        that:
          - filtered is not changed
          - "nameless.msg == 'Failed to apply object: name is required to apply v1.ConfigMap'"
          - hidden.result.data == dict(b='2')
          - impatient.msg == 'Resource update timed out' and impatient is changed
          - lookup('k8s', resource_definition=named).data.c == '3'
          - query('k8s', kind='ConfigMap', field_selector='metadata.name=rare') | length == 1
          - query('k8s', api_version='rbac.authorization.k8s.io/v1', kind='ClusterRole', resource_name='view') | length == 1

    - k8s:
        api_version: apps/v1
        kind: ReplicaSet
        namespace: default
        definition: &scaled
          metadata: {name: rare, labels: {rare: "yes"}}
          spec: {selector: {matchLabels: {app: rare}}, template: {metadata: {labels: {app: rare}}, spec: {containers: [{name: a, image: a}]}}}
    - {k8s_scale: {definition: {<<: *scaled, apiVersion: apps/v1, kind: ReplicaSet}, namespace: default, replicas: 2, wait: false}, register: defined}
    - {k8s_scale: {src: "{{ playbook_dir }}/files/replicas.yml", replicas: 3, wait: false}, register: from_file}
    - {k8s_scale: {api_version: apps/v1, kind: ReplicaSet, namespace: default, label_selectors: [rare=no], replicas: 4}, register: none_found}
    - {kubernetes.core.k8s_cluster_info: {invalidate_cache: false}, register: cluster}
    - assert:
        that:
          - defined.result.spec.replicas == 2 and from_file.result.spec.replicas == 3
          - none_found is not changed and none_found.duration == 0
          - lookup('k8s', src=playbook_dir ~ '/files/replicas.yml').spec.replicas == 3
          - "'v1' in cluster.apis"
