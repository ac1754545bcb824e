- name: Patching, replacing and applying
  hosts: localhost
  gather_facts: false
  module_defaults:
    kubernetes.core.k8s: {namespace: updates, kind: ConfigMap, name: a, hidden_fields: [metadata.managedFields]}
    kubernetes.core.k8s_json_patch: {namespace: updates, kind: ConfigMap, name: a}
  tasks:
    - k8s: {kind: Namespace, name: updates}
    - {k8s: {definition: {data: {one: "1"}}}, check_mode: true, register: preview}
    - {k8s: {definition: {data: {one: "1"}}}, register: created}
    - {k8s: {definition: {data: {one: "1"}}}, diff: true, register: same}
    - {k8s: {definition: {data: {one: "9"}}}, diff: true, check_mode: true, register: checked}
    - {k8s: {definition: {data: {two: "2"}}, state: patched}, register: patched}
    - {k8s: {definition: {data: {three: "3"}}, force: true}, register: replaced}
    - assert:
        that:
          - preview is changed and created.method == 'create'
          - same is not changed and same.method == 'update' and same.diff == {}
          - "checked is changed and checked.diff == {'before': {'data': {'one': '1'} }, 'after': {'data': {'one': '9'} } }"
          - patched.result.data == dict(one='1', two='2')
          - replaced.method == 'replace' and replaced.result.data == dict(three='3')

    - k8s: {definition: {data: {four: "4", five: "5"}}, apply: true}
    - {k8s: {definition: {data: {four: "4"}}, apply: true}, register: applied}
    - {k8s: {definition: {data: {four: "4"}}, apply: true}, register: reapplied}
    - {k8s: {definition: {data: {four: x}}, apply: true, server_side_apply: {field_manager: me}}, ignore_errors: true, register: conflict}
    - {k8s: {definition: {data: {four: x}}, apply: true, server_side_apply: {field_manager: me, force_conflicts: true}}, register: taken}
    - {k8s: {name: ports, definition: {data: {9000: web}}, apply: true}, loop: [1, 2], register: numbered}
    - k8s: {kind: Service, apply: true, definition: {spec: {type: NodePort, ports: [{name: a, port: 80}, {name: b, port: 81}]}}}
      register: service
    - k8s: {kind: Service, apply: true, definition: {spec: {type: NodePort, ports: [{name: a, port: 80}]}}}
      register: narrowed
    - assert:
        that:
          - applied.method == 'apply' and applied.result.data == dict(three='3', four='4')
          - reapplied is not changed
          - numbered.results[1].result.data['9000'] == 'web'
          - conflict.reason == 'Conflict'
          - taken is changed and taken.result.data.four == 'x'
          - narrowed.result.spec.ports == service.result.spec.ports[:1]

    - {kubernetes.core.k8s_json_patch: {patch: [{op: remove, path: /data/three}]}, check_mode: true, register: preview}
    - {kubernetes.core.k8s_json_patch: {patch: [{op: remove, path: /data/three}]}, diff: true, register: removed}
    - {kubernetes.core.k8s_json_patch: {patch: [{op: remove, path: /data/three}]}, ignore_errors: true, register: refused}
    - {kubernetes.core.k8s_json_patch: {name: missing, patch: []}, ignore_errors: true, register: missing}
    - assert:
        that:
          - preview is changed and removed.diff.before.data == dict(three='3')
          - refused.status == 422 and missing.status == 404

    - k8s:
        definition:
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: widgets.example.com}
          spec:
            group: example.com
            scope: Namespaced
            names: {kind: Widget, plural: widgets}
            versions:
              - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}
    - {k8s: {definition: {apiVersion: example.com/v1, kind: Widget, size: 1}}, register: first}
    - {k8s: {definition: {apiVersion: example.com/v1, kind: Widget, size: 2}}, register: fallback}
    - {k8s: {definition: {apiVersion: example.com/v1, kind: Widget, size: 3}, merge_type: strategic-merge}, ignore_errors: true, register: strategic}
    - {k8s: {definition: {apiVersion: example.com/v1, kind: Widget, size: 3}, merge_type: merge}, register: merged}
    - k8s: {definition: {apiVersion: example.com/v1, kind: Widget, colour: red}, validate: {fail_on_error: true}}
      ignore_errors: true
      register: validated
    - assert:
        that:
          - "[first, fallback, merged] | map(attribute='result.size') | list == [1, 2, 3]"
          - strategic.reason == 'Unsupported Media Type'
          - validated is failed

    - {k8s: {state: patched, definition: [{metadata: {name: a}}, {metadata: {name: absent}}]}, register: partly}
    - {k8s: {state: absent, delete_all: true, namespace: updates}, module_defaults: {kubernetes.core.k8s: {}}, register: kindless, ignore_errors: true}
    - assert:
        that:
          - partly.warnings is undefined and "name=absent' was not found" in partly.result.results[1].warnings[0]
          - kindless.msg == "'kind' option is required to specify the resource type."
