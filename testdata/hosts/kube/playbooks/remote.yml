- name: A host uses its own kubeconfig, variables, programs and network
  hosts: h1
  gather_facts: false
  vars:
    whoami: {apiVersion: authentication.k8s.io/v1, kind: SelfSubjectReview}
    accounts: /var/run/secrets/kubernetes.io/serviceaccount
  tasks:
    - k8s_info: {kind: Namespace, name: default, host: "{{ item }}"}
      loop: ["https://127.0.0.1:6443", "https://h1:6443"]
      delegate_to: localhost
      register: controller
      ignore_errors: true
    - copy: {src: "/srv/kube/{{ item }}", dest: /root/.kube/, remote_src: true}
      loop: [config, ca.crt]
      become: true
    - name: Only root has a kubeconfig here, and the controller's doesn't stand in
      k8s_info: {kind: Namespace}
      register: unconfigured
      ignore_errors: true
    - {k8s: {definition: "{{ whoami }}"}, become: true, register: root}
    - {k8s: {definition: "{{ whoami }}", kubeconfig: /srv/kube/config, context: carol}, register: certificate}
    - k8s: {definition: "{{ whoami }}"}
      environment: {KUBECONFIG: "/nowhere:/srv/kube/config", K8S_AUTH_CONTEXT: plugin, ACCOUNT: reader}
      check_mode: true
      register: plugin
    - copy: {dest: "{{ accounts }}/", src: /srv/kube/ca.crt, remote_src: true}
      become: true
    - copy: {dest: "{{ accounts }}/token", content: reader-token, mode: "644"}
      become: true
    - copy: {dest: /tmp/whoami.yml, content: "{{ whoami | to_yaml }}"}
    - k8s: {src: /tmp/whoami.yml}
      environment: {KUBERNETES_SERVICE_HOST: 127.0.0.1, KUBERNETES_SERVICE_PORT: "6443"}
      register: pod
    - {k8s: {definition: "{{ whoami }}", kubeconfig: /srv/kube/config, context: file}, register: token_file}
    - {k8s: {src: "http://127.0.0.1:3128/whoami.yml", kubeconfig: /srv/kube/config}, register: fetched}
    - meta: reset_connection
    - assert:
        that:
          - controller.results | select('failed') | length == 2
          - "'Invalid kube-config file' in unconfigured.msg"
          - "[root, certificate, plugin, pod] | map(attribute='result.status.userInfo.username') | list == ['admin', 'carol', 'reader', 'reader']"
          - "[token_file, fetched] | map(attribute='result.status.userInfo.username') | list == ['reader', 'admin']"

- name: A variable names the proxy
  hosts: localhost
  gather_facts: false
  environment: {HTTPS_PROXY: "http://h1:3128"}
  tasks:
    - {k8s_info: {kind: Namespace, name: default, proxy_headers: {proxy_basic_auth: "me:proxy-secret"}}, register: proxied}
    - assert: {that: proxied.resources | length == 1}

- name: The controller gets there through a proxy
  hosts: localhost
  gather_facts: false
  module_defaults:
    group/kubernetes.core.k8s: {proxy: "http://h1:3128"}
  tasks:
    - {kubernetes.core.k8s_info: {kind: Namespace, name: default, proxy_headers: &login {proxy_basic_auth: "me:proxy-secret"}}, register: proxied}
    - {kubernetes.core.k8s_info: {kind: Namespace, name: default}, register: anonymous, ignore_errors: true}
    - {kubernetes.core.k8s_info: {kind: Namespace, name: default, proxy_headers: *login, no_proxy: 127.0.0.0/8}, register: direct, ignore_errors: true}
    - kubernetes.core.k8s_info: {kind: Namespace, name: default, proxy_headers: {basic_auth: "me:proxy-secret", user_agent: known}}
      register: other_headers
    - assert:
        that:
          - other_headers.resources | length == 1
          - proxied.resources | length == 1
          - anonymous is failed and 'Proxy Authentication Required' in anonymous | string
          - direct is failed and 'refused' in direct | string
