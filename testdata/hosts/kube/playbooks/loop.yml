# A benchmark rather than a test: see docs/kubernetes.md.
- name: Apply many objects, one call each
  hosts: localhost
  gather_facts: false
  tasks:
    - kubernetes.core.k8s:
        apply: true
        definition:
          kind: ConfigMap
          metadata: {namespace: default, name: "{{ prefix | default('loop') }}-{{ item }}"}
          data: {number: "n{{ item }}"}
      loop: "{{ range(count | default(200) | int) | list }}"
