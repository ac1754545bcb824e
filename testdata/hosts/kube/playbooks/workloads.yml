# The cluster has no controllers, so these tasks write each status themselves.
- name: Waiting and scaling
  hosts: localhost
  gather_facts: false
  vars:
    config: "{{ lookup('file', lookup('env', 'HOME') ~ '/.kube/config') | from_yaml }}"
    pods: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}
    briefly: &briefly {wait: true, wait_timeout: 1, wait_sleep: 1}
  module_defaults:
    group/k8s: {namespace: default, api_version: apps/v1, kind: Deployment, name: web}
    uri:
      url: "{{ config.clusters[0].cluster.server }}/apis/apps/v1/namespaces/default/deployments/web/status"
      method: PATCH
      headers: {Authorization: "Bearer {{ config.users[0].user.token }}", Content-Type: application/merge-patch+json}
      body_format: json
      validate_certs: false
  tasks:
    - k8s: {<<: *briefly, definition: {spec: {replicas: 1, selector: {matchLabels: {app: web}}, template: "{{ pods }}"}}}
      ignore_errors: true
      register: unready
    - {k8s_info: {<<: *briefly}, ignore_errors: true, register: unready_info}
    - uri:
        body:
          status:
            {observedGeneration: 1, replicas: 1, readyReplicas: 1, availableReplicas: 1, conditions: [{type: Progressing, status: Unknown, reason: Paused}]}
    - {k8s: {<<: *briefly}, register: ready}
    - {k8s_info: {<<: *briefly, api_version: v1, wait_condition: {type: Progressing, status: Unknown, reason: Paused}}, register: condition}
    - {k8s: {<<: *briefly, wait_condition: {type: Progressing}}, ignore_errors: true, register: unmet}
    - assert:
        that:
          - "unready is changed and unready.msg == '\"Deployment\" \"web\": Timed out waiting on resource'"
          - unready_info.msg is match('Failed to gather information about Deployment')
          - ready.result.status.availableReplicas == 1 and ready.duration == 0
          - condition.resources | length == 1
          - unmet is failed

    - {k8s_scale: {replicas: 4}, check_mode: true, diff: true, register: preview}
    - {k8s_scale: {replicas: 1}, register: same}
    - {k8s_scale: {replicas: 2, current_replicas: 7}, register: other_count}
    - {k8s_scale: {replicas: 2, resource_version: "1"}, register: other_version}
    - {k8s_scale: {replicas: 2, current_replicas: 1, wait: false}, register: scaled}
    - {k8s_scale: {<<: *briefly, replicas: 3}, ignore_errors: true, register: slow}
    - k8s:
        api_version: batch/v1
        kind: Job
        definition: {metadata: {labels: {batch: night}}, spec: {template: {spec: {restartPolicy: Never, containers: "{{ pods.spec.containers }}"}}}}
    - {k8s_scale: {api_version: batch/v1, kind: Job, name: null, label_selectors: [batch=night], replicas: 2}, register: job}
    - assert:
        that:
          - preview is changed and preview.diff.after.spec.replicas == 4
          - same is not changed and other_count is not changed and other_version is not changed
          - scaled is changed and scaled.result.spec.replicas == 2
          - slow.msg == 'Resource scaling timed out'
          - job.result.spec.parallelism == 2

    - {k8s: {<<: *briefly, state: absent, delete_options: {propagationPolicy: Foreground}}, ignore_errors: true, register: lingering}
    - assert:
        that: "'Timed out waiting on resource' in lingering.msg"
