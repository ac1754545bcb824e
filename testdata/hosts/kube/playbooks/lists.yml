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

- name: What an apply withdraws, and what it leaves to others
  hosts: localhost
  gather_facts: false
  vars:
    main: {name: main, image: a}
    pod: {} # Ansible evaluates module_defaults for every task
    workload: {spec: {selector: {matchLabels: {app: own}}, template: {metadata: {labels: {app: own}}, spec: "{{ pod }}"}}}
  module_defaults:
    kubernetes.core.k8s: {namespace: default, api_version: apps/v1, kind: Deployment, name: own, definition: "{{ workload }}"}
  tasks:
    - k8s: {apply: true}
      vars: {pod: {containers: [{name: main, image: a, args: [x], env: [{name: OURS}]}], nodeSelector: {disk: ssd}}}
    - k8s:
      vars: {pod: {containers: [{name: main, tty: true, env: [{name: THEIRS}]}, {name: side, image: a, stdin: true}]}}
    - k8s: {apply: true}
      vars: {pod: {containers: [{name: side, image: b}, {name: main, image: a, env: [{name: NEW}]}]}}
      register: applied
    - assert:
        that:
          - pod.containers | map(attribute='name') | list == ['side', 'main']
          - pod.containers[0].stdin is undefined and pod.nodeSelector is undefined
          - pod.containers[1].tty and pod.containers[1].args is undefined
          - pod.containers[1].env | map(attribute='name') | list == ['NEW', 'THEIRS']
      vars: {pod: "{{ applied.result.spec.template.spec }}"}

    - name: A strategic merge would leave the volume with two sources, so a plain merge replaces the list
      k8s: {name: volumes}
      vars: {pod: {containers: ["{{ main }}"], volumes: ["{{ item }}"]}}
      loop: [{name: data, emptyDir: {}}, {name: data, hostPath: {path: /srv}}]
      register: swapped
    - {k8s: {name: misspelt}, vars: {pod: {containers: ["{{ main }}"], hostnetwork: true}}, register: misspelt}
    - assert:
        that:
          - swapped.results[1].result.spec.template.spec.volumes[0].emptyDir is undefined
          - misspelt.warnings == ['unknown field "spec.template.spec.hostnetwork"']
