apiVersion: apps/v1
kind: ReplicaSet
metadata: {namespace: default, name: rare}
