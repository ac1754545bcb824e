- name: Defining, finding and deleting objects
  hosts: localhost
  gather_facts: false
  module_defaults:
    kubernetes.core.k8s: {namespace: objects}
    kubernetes.core.k8s_info: {namespace: objects}
  tasks:
    - k8s: {kind: Namespace, name: objects}
    - k8s:
        definition:
          - {kind: ConfigMap, metadata: {name: a, labels: {tier: web}}}
          - {kind: ConfigMapList, items: [{metadata: {name: b, labels: {tier: db}}}]}
          - "{kind: cm, metadata: {name: c}}\n---\n---\n{kind: configmaps, metadata: {name: d}}"
      register: several
    - {kubernetes.core.k8s: {src: map.yml}, register: file}
    - {kubernetes.core.k8s: {template: {path: map.yml.j2, variable_start_string: "[[", variable_end_string: "]]"}}, register: template}
    - {k8s: {kind: ConfigMap, generate_name: made-}, register: generated}
    - k8s:
        append_hash: true
        definition:
          - {kind: ConfigMap, metadata: {name: h}, data: {x: "1", a: é<}}
          - {kind: Secret, type: Opaque, metadata: {name: s}, data: {a: YQ==}}
      register: hashed
    - {k8s: {kind: ConfigMap, name: e, state: patched}, register: patched}
    - k8s:
        label_selectors: ["tier in (web, db)", "!old"]
        definition:
          - {kind: ConfigMap, metadata: {name: e, labels: {tier: cache}}}
          - {kind: ConfigMap, metadata: {name: a, labels: {tier: web}}}
      register: filtered
    - {k8s: {definition: [{kind: Nope, metadata: {name: x}}, {kind: ConfigMap, metadata: {name: f}}], continue_on_error: true}, register: tolerant}
    - {k8s: {kind: ConfigMap, name: Not_valid}, check_mode: true, ignore_errors: true, register: invalid}
    - assert:
        that:
          - several.result.results | map(attribute='result.metadata.name') | join == 'abcd'
          - several.result.results | map(attribute='method') | unique | list == ['create']
          - file.result.data.text | length == 10
          - template.result.data == dict(sum='2')
          - generated.result.metadata.name is match('made-.{5}$')
          - hashed.result.results | map(attribute='result.metadata.name') | list == ['h-6kc92h749m', 's-8b2fk7t2m5']
          - patched is not changed and patched.result == {}
          - filtered.result.results[0].msg == "resource 'kind=ConfigMap,name=e,namespace=objects' filtered by label_selectors."
          - filtered.result.results[1].method == 'update'
          - tolerant.result.results[0].error.msg == 'Failed to find exact match for v1.Nope by [kind, name, singularName, shortNames]'
          - tolerant.result.results[1].changed
          - invalid.reason == 'Unprocessable Entity' and invalid.msg is match('Failed to create object.*Not_valid')

    - {k8s_info: {kind: ConfigMap, label_selectors: [tier], field_selectors: [metadata.name!=b], hidden_fields: [metadata.managedFields]}, register: selected}
    - {k8s_info: {kind: ConfigMap, name: missing}, register: missing}
    - {k8s_info: {kind: Nope}, register: unknown}
    - assert:
        that:
          - selected.resources | map(attribute='metadata.name') | list == ['a']
          - selected.resources[0].kind == 'ConfigMap' and 'managedFields' not in selected.resources[0].metadata
          - missing.resources == [] and missing.api_found
          - unknown.resources == [] and not unknown.api_found
          - lookup('k8s', kind='ConfigMap', namespace='objects', resource_name='b').metadata.labels.tier == 'db'
          - query('k8s', kind='ConfigMap', namespace='objects', label_selector='tier') | length == 2
          - query('k8s', kind='ConfigMap', namespace='objects', resource_name='missing') == []

    - {k8s: {kind: ConfigMap, name: c, state: absent, delete_options: {propagationPolicy: Background}}, check_mode: true, register: preview}
    - {k8s: {kind: ConfigMap, name: c, state: absent, delete_options: {preconditions: {uid: other}}}, ignore_errors: true, register: guarded}
    - {k8s: {kind: ConfigMap, name: c, state: absent, wait: true}, register: deleted}
    - {k8s: {kind: ConfigMap, name: c, state: absent}, register: again}
    - {k8s: {kind: ConfigMap, state: absent}, register: unnamed}
    - {k8s: {kind: ConfigMap, state: absent, label_selectors: [tier=web]}, register: by_label}
    - {k8s: {kind: ConfigMap, state: absent, delete_all: true}, register: everything}
    - assert:
        that:
          - preview is changed and guarded.reason == 'Conflict'
          - deleted is changed and deleted.result.status == 'Success' and deleted.duration == 0
          - again is not changed and unnamed is not changed
          - by_label.result | map(attribute='details.name') | list == ['a']
          - everything.result.results | length == 7

    - name: More than one page
      k8s: {definition: "{% for i in range(510) %}{kind: PodTemplate, metadata: {name: p{{ i }} }, template: {spec: {containers: [{name: a, image: a}] } } }\n---\n{% endfor %}", hidden_fields: [metadata, template]}
    - assert:
        that: query('k8s', kind='PodTemplate', namespace='objects') | map(attribute='metadata.name') | unique | length == 510
