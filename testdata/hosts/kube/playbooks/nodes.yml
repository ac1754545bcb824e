- name: Tainting and draining
  hosts: localhost
  gather_facts: false
  module_defaults:
    kubernetes.core.k8s_taint: {name: n1}
    kubernetes.core.k8s_drain: {name: n1}
  tasks:
    - k8s: {kind: Node, name: n1}
    - {kubernetes.core.k8s_taint: {taints: [{key: a, effect: NoSchedule}], replace: true}, register: replaced}
    - {kubernetes.core.k8s_taint: {taints: [{key: b, effect: NoExecute, value: "1"}]}, check_mode: true, register: preview}
    - {kubernetes.core.k8s_taint: {taints: [{key: b, effect: NoExecute, value: "1"}]}, register: added}
    - {kubernetes.core.k8s_taint: {taints: [{key: b, effect: NoExecute, value: "1"}]}, register: same}
    - {kubernetes.core.k8s_taint: {taints: [{key: a}], state: absent}, register: removed}
    - assert:
        that:
          - replaced.result.spec.taints == [dict(key='a', effect='NoSchedule', value=none, time_added=none)]
          - preview is changed and added is changed and same is not changed and removed is changed
          - added.result.api_version == 'v1' and added.result.spec.taints | length == 2
          - lookup('k8s', kind='Node', resource_name='n1').spec.taints | map(attribute='key') | list == ['b']

    - k8s:
        kind: Pod
        namespace: default
        definition:
          - metadata: {name: bare}
            spec: &spec {nodeName: n1, containers: [{name: a, image: a}]}
          - metadata: {name: daemon, ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: x, uid: "1"}]}
            spec: *spec
          - metadata: {name: scratch, labels: {app: scratch}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: x, uid: "1"}]}
            spec: {<<: *spec, volumes: [{name: v, emptyDir: {}}]}
    - {kubernetes.core.k8s_drain: , ignore_errors: true, register: refused}
    - {kubernetes.core.k8s_drain: {state: cordon}, register: cordoned}
    - {kubernetes.core.k8s_drain: {pod_selectors: [app=scratch], delete_options: {delete_emptydir_data: true, disable_eviction: true}}, register: selected}
    - kubernetes.core.k8s_drain: {delete_options: {force: true, ignore_daemonsets: true, delete_emptydir_data: true, terminate_grace_period: 7, wait_timeout: 1, wait_sleep: 1}}
      register: drained
    - {kubernetes.core.k8s_drain: {state: uncordon}, register: uncordoned}
    - assert:
        that:
          - "'default/bare' in refused.msg and 'default/daemon' in refused.msg and 'default/scratch' in refused.msg"
          - cordoned is changed and cordoned.result == 'node n1 marked unschedulable.'
          - selected.result == 'node n1 already marked unschedulable. 1 Pod(s) deleted from node.'
          - "'timeout reached while pods were still running.' in drained.warnings"
          - lookup('k8s', kind='Pod', namespace='default', resource_name='bare').metadata.deletionGracePeriodSeconds == 7
          - uncordoned.result == 'node n1 marked schedulable.'
          - >-
            query('k8s', kind='Pod', namespace='default') | selectattr('metadata.deletionTimestamp', 'defined') | map(attribute='metadata.name') | list
            == ['bare', 'scratch']
