# The cluster has no controllers, so these tasks write each status themselves.
- name: When each kind is ready
  hosts: localhost
  gather_facts: false
  vars:
    config: "{{ lookup('file', lookup('env', 'HOME') ~ '/.kube/config') | from_yaml }}"
    pod: {metadata: {labels: {app: ready}}, spec: {containers: [{name: a, image: a}]}}
    workload: {selector: {matchLabels: {app: ready}}, template: "{{ pod }}"}
    container: {name: a, image: a, imageID: "", restartCount: 0}
    # Each row: the kind's path, what changes in its status, and whether that makes it ready.
    steps:
      - [apis/apps/v1, StatefulSet, {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 1, currentRevision: a, updateRevision: b}, false]
      - [apis/apps/v1, StatefulSet, {currentRevision: b}, true]
      - [apis/apps/v1, DaemonSet, {observedGeneration: 1, desiredNumberScheduled: 1, numberReady: 1}, false]
      - [apis/apps/v1, DaemonSet, {updatedNumberScheduled: 1}, true]
      - [api/v1, Pod, {containerStatuses: ["{{ container | combine({'ready': false}) }}"]}, false]
      - [api/v1, Pod, {containerStatuses: ["{{ container | combine({'ready': true}) }}"]}, true]
  tasks:
    - k8s:
        namespace: default
        name: ready
        definition:
          - {apiVersion: apps/v1, kind: StatefulSet, spec: "{{ workload }}"}
          - {apiVersion: apps/v1, kind: DaemonSet, spec: "{{ workload }}"}
          - {kind: Pod, spec: "{{ pod.spec }}"}
    - {include_tasks: tasks/readiness_step.yml, loop: "{{ steps }}"}
    - k8s: {kind: Pod, namespace: default, name: ready, state: absent, delete_options: {gracePeriodSeconds: 0}}
