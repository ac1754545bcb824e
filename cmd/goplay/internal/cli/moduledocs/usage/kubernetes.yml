k8s:
  example: {name: Make the shop's namespace, k8s: {api_version: v1, kind: Namespace, name: shop}}
  returns:
    result: &object [dict, The object as the server has it.]
    method: [str, "What was done, such as `create`, `update` or `apply`."]
k8s_info:
  example: {name: List the shop's pods, k8s_info: {kind: Pod, namespace: shop, label_selectors: [app=shop]}, register: pods}
  returns:
    resources: [list, The objects that match.]
    api_found: [bool, Whether the server knows that kind.]
k8s_cluster_info:
  example: {name: Learn the server's version, k8s_cluster_info: {}, register: cluster}
  returns:
    version: [dict, The versions of the server and of the client.]
    apis: [dict, "The kinds that the server has, by group."]
    connection: [dict, How it was reached.]
k8s_drain:
  example: {name: Empty a node, k8s_drain: {name: node3, state: drain, delete_options: {ignore_daemonsets: true}}}
  returns:
    result: [str, What was done.]
k8s_json_patch:
  example: {name: Label the shop, k8s_json_patch: {kind: Deployment, namespace: shop, name: web, patch: [{op: add, path: /metadata/labels/tier, value: front}]}}
  returns:
    result: *object
k8s_scale:
  example: {name: Run five copies, k8s_scale: {api_version: apps/v1, kind: Deployment, namespace: shop, name: web, replicas: 5}}
  returns:
    result: *object
k8s_taint:
  example: {name: Keep a node for the database, k8s_taint: {name: node3, taints: [{key: database, effect: NoSchedule}]}}
  returns:
    result: *object
helm:
  example: {name: Install the shop, helm: {name: shop, namespace: shop, chart_ref: ours/shop, chart_version: 1.4.0, values: {replicas: 3}}}
  returns:
    status: [dict, "The release's name, chart, revision, status and values."]
    command: &helm [str, The helm command.]
    stdout: &printed [str, What it printed.]
helm_info:
  example: {name: Look at the shop's release, helm_info: {name: shop, namespace: shop}, register: release}
  returns:
    status: [dict, "The release with its values, manifests, hooks and notes, if it exists."]
helm_repository:
  example: {name: Add our charts, helm_repository: {name: ours, url: "https://charts.example.com"}}
  returns:
    command: *helm
    stdout: *printed
