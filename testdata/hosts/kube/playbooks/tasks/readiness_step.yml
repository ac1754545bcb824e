- uri:
    url: "{{ config.clusters[0].cluster.server }}/{{ item.0 }}/namespaces/default/{{ item.1 | lower }}s/ready/status"
    method: PATCH
    headers: {Authorization: "Bearer {{ config.users[0].user.token }}", Content-Type: application/merge-patch+json}
    body_format: json
    body: {status: "{{ item.2 }}"}
    validate_certs: false
- k8s: {api_version: "{{ item.0.split('/', 1)[1] }}", kind: "{{ item.1 }}", namespace: default, name: ready, wait: true, wait_timeout: 1, wait_sleep: 1}
  ignore_errors: true
  register: waited
- assert:
    that: (waited is succeeded) == item.3
