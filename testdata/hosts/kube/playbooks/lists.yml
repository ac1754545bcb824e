- name: Lists whose items have a key
  hosts: localhost
  gather_facts: false
  vars:
    a: {name: A, value: "1"}
    b: {name: B, value: "2"}
    changed: {name: B, value: "3"}
    side: {name: side, image: side}
    env: ["{{ a }}", "{{ b }}"]
    pod:
      metadata: {labels: {app: lists}}
      spec: {containers: "{{ [dict(name='main', image='main', env=env)] + extra | default([]) }}"}
    workload: {spec: {selector: {matchLabels: {app: lists}}, template: "{{ pod }}"}}
  module_defaults:
    kubernetes.core.k8s: {namespace: default, api_version: apps/v1, kind: Deployment, name: lists, definition: "{{ workload }}"}
  diff: true
  tasks:
    - k8s:
    - {k8s: {}, vars: {env: ["{{ b }}", "{{ a }}"]}, register: reordered}
    - {k8s: {}, vars: {env: ["{{ a }}", "{{ changed }}"], extra: ["{{ side }}"]}, register: edited}
    - assert:
        that:
          - reordered is not changed and reordered.result.spec.template.spec.containers[0].env == [b, a]
          - edited.diff.before.spec.template.spec.containers == [dict(name='main', env=[b])]
          - edited.diff.after.spec.template.spec.containers | map(attribute='name') | list == ['side', 'main']
          - edited.diff.after.spec.template.spec.containers[1] == dict(name='main', env=[changed])

    - name: apply keeps somebody else's container in a DaemonSet, and not in a ReplicaSet
      k8s: {kind: "{{ item.0 }}", apply: "{{ item.1 }}"}
      vars: {extra: "{{ [] if item.1 else [side] }}"}
      loop: "{{ ['DaemonSet', 'ReplicaSet'] | product([true, false, true]) | list }}"
      register: applied
    - assert:
        that: applied.results | map(attribute='result.spec.template.spec.containers') | map('length') | list == [1, 2, 2, 1, 2, 1]
