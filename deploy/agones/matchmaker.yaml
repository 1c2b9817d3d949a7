# An account that may only allocate, for a matchmaker such as examples/matchmaker.py.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: crumple-matchmaker
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: crumple-matchmaker
rules:
  - { apiGroups: [allocation.agones.dev], resources: [gameserverallocations], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: crumple-matchmaker
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: crumple-matchmaker }
subjects:
  - { kind: ServiceAccount, name: crumple-matchmaker }
