- name: Each way to log in
  hosts: localhost
  gather_facts: false
  vars:
    whoami: {apiVersion: authentication.k8s.io/v1, kind: SelfSubjectReview}
    server: https://127.0.0.1:6443
  tasks:
    - wait_for: {port: 6443, sleep: 0}
    - {k8s: {definition: "{{ whoami }}", context: reader}, register: context}
    - {k8s: {definition: "{{ whoami }}", host: "{{ server }}", api_key: reader-token, ca_cert: "{{ pki }}/ca.crt"}, register: token}
    - k8s: {definition: "{{ whoami }}", host: "{{ server }}", client_cert: "{{ pki }}/client.crt", client_key: "{{ pki }}/client.key", validate_certs: false}
      register: certificate
    - k8s: {definition: "{{ whoami }}"}
      environment: {K8S_AUTH_HOST: "{{ server }}", K8S_AUTH_API_KEY: reader-token, K8S_AUTH_VERIFY_SSL: "no"}
      register: variables
    - k8s:
        definition: "{{ whoami }}"
        kubeconfig:
          current-context: only
          contexts: [{name: only, context: {cluster: c, user: u}}]
          clusters: [{name: c, cluster: {server: "{{ server }}", certificate-authority-data: "{{ lookup('file', pki ~ '/ca.crt') | b64encode }}"}}]
          users: [{name: u, user: {token: admin-token}}]
      register: mapping
    - {k8s: {definition: "{{ whoami }}", impersonate_user: bob, impersonate_groups: [ops]}, register: bob}
    - assert:
        that:
          - >-
            [context, token, certificate, variables, mapping, bob] | map(attribute='result.status.userInfo.username') | list
            == ['reader', 'reader', 'carol', 'reader', 'admin', 'bob']
          - "'ops' in bob.result.status.userInfo.groups"

    - name: Of merged files, the last current context counts, and the first entry of each name
      vars:
        first: "{{ pki }}/config"
        second: "{{ pki }}/second"
      block:
        - copy:
            dest: "{{ second }}"
            content: |
              current-context: reader
              contexts: [{name: reader, context: {cluster: none, user: none}}, {name: own, context: {cluster: own, user: own}}]
              clusters: [{name: own, cluster: {server: "{{ server }}", certificate-authority: ca.crt}}]
              users: [{name: own, user: {token: admin-token, as: nobody}}]
        - {k8s: {definition: "{{ whoami }}"}, environment: {KUBECONFIG: "{{ first }}::/nowhere:{{ second }}"}, register: listed}
        - {k8s: {definition: "{{ whoami }}", kubeconfig: "{{ first }}:{{ second }}"}, register: named}
        - {k8s: {definition: "{{ whoami }}", kubeconfig: "{{ second }}:{{ first }}"}, register: reversed}
        - {k8s: {definition: "{{ whoami }}", kubeconfig: "{{ first }}:{{ second }}", context: own}, register: own}
        - {k8s: {definition: "{{ whoami }}", kubeconfig: "{{ first }}:/nowhere"}, register: missing, ignore_errors: true}
        - {k8s: {definition: "{{ whoami }}"}, environment: {KUBECONFIG: "{{ first }}:/dev/null"}, register: empty, ignore_errors: true}
        - assert:
            that:
              - "[listed, named, reversed, own] | map(attribute='result.status.userInfo.username') | list == ['reader', 'reader', 'admin', 'admin']"
              - missing is failed and '/nowhere' in missing.msg
              - "'/dev/null file is empty' in empty.msg"

    - ignore_errors: true
      block:
        - {k8s_info: {kind: Namespace, host: "{{ server }}", api_key: admin-token}, register: unverified}
        - {k8s_info: {kind: Namespace, context: missing}, register: no_context}
        - {k8s: {kind: ConfigMap, namespace: default, name: plans, context: reader}, register: forbidden}
        - {k8s_info: {kind: Namespace, proxy: "http://me:proxy-secret@127.0.0.1:1"}, register: no_proxy}
    - assert:
        that:
          - unverified is failed and 'certificate' in unverified | string
          - "'Expected object with name missing' in no_context.msg"
          - forbidden.reason == 'Forbidden' and 'plans' in forbidden.msg and 'cannot get' in forbidden.msg
          - no_proxy is failed

    - {kubernetes.core.k8s_cluster_info: , register: cluster}
    - assert:
        that:
          - cluster.connection.host == server and cluster.connection.verify_ssl
          - cluster.version.server.kubernetes.major == '1'
          - >-
            cluster.apis['apps/v1'].Deployment
            == dict(categories=['all'], name='deployments', namespaced=true, preferred=true, short_names=['deploy'], singular_name='deployment')
          - not cluster.apis['autoscaling/v1'].HorizontalPodAutoscaler.preferred
          - lookup('k8s', cluster_info='version') == cluster.version.server
          - "'apps' in lookup('kubernetes.core.k8s', cluster_info='api_groups')"
