# The account that fixturegen scrapes with. It can read metrics and nothing else.
apiVersion: v1
kind: Namespace
metadata: {name: fixturegen}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: fixturegen, namespace: fixturegen}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: fixturegen}
rules:
  # The scheduler, the controller manager and the API server.
  - {verbs: [get], nonResourceURLs: [/metrics, /metrics/resources, /metrics/slis]}
  # The kubelet's /metrics, the paths below it, and /stats/summary.
  - {verbs: [get], apiGroups: [""], resources: [nodes/metrics, nodes/stats]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: fixturegen}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fixturegen}
subjects:
  - {kind: ServiceAccount, name: fixturegen, namespace: fixturegen}
