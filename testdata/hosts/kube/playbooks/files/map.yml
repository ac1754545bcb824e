kind: ConfigMap
metadata: {name: from-file}
data: {text: "{{ kept }}"}
---
