# A small web application, in the cluster of your current kubeconfig.
- name: Run the shop
  hosts: localhost
  gather_facts: false
  vars:
    shop_namespace: shop
    replicas: 2
    greeting: Welcome to the shop
  tasks:
    - name: Make its namespace
      kubernetes.core.k8s:
        kind: Namespace
        name: "{{ shop_namespace }}"

    - name: Apply its page, deployment and service
      kubernetes.core.k8s:
        namespace: "{{ shop_namespace }}"
        definition: "{{ item }}"
        apply: true
        hidden_fields:
          - metadata.managedFields
          - metadata.annotations[kubectl.kubernetes.io/last-applied-configuration]
      loop: "{{ lookup('template', 'shop.yml.j2') | from_yaml_all | list }}"
      loop_control:
        label: "{{ item.kind }}"

    - name: Find its service
      kubernetes.core.k8s_info:
        kind: Service
        namespace: "{{ shop_namespace }}"
        name: shop
      register: service

    - name: Say where it is
      ansible.builtin.debug:
        msg: "http://{{ service.resources[0].spec.clusterIP }}/"
