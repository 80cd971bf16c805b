# A CoreDNS of its own, beside any that the cluster has, and a client that keeps asking it for names.
# Objects that name no namespace go into fixturegen's own.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: coredns}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: fixturegen-coredns}
    rules:
      - {verbs: [list, watch], apiGroups: [""], resources: [endpoints, namespaces, services]}
      - {verbs: [list, watch], apiGroups: [discovery.k8s.io], resources: [endpointslices]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: fixturegen-coredns}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fixturegen-coredns}
    subjects: [{kind: ServiceAccount, name: coredns, namespace: fixturegen}]
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: coredns}
    data:
      Corefile: |
        .:5353 {
          kubernetes cluster.local
          forward . 127.0.0.1:5354
          cache
          ready
          prometheus :9153
        }
        # It stands for the name servers outside the cluster, so no query leaves the pod.
        .:5354 {
          bind 127.0.0.1
          whoami
        }
  - apiVersion: v1
    kind: Pod
    metadata: {name: coredns, labels: {app: coredns}}
    spec:
      serviceAccountName: coredns
      terminationGracePeriodSeconds: 0
      tolerations: [{operator: Exists}]
      securityContext: {runAsNonRoot: true, runAsUser: 65534, seccompProfile: {type: RuntimeDefault}}
      volumes: [{name: config, configMap: {name: coredns}}]
      containers:
        - name: coredns
          image: registry.k8s.io/coredns/coredns:v1.12.1
          args: [-conf, /etc/coredns/Corefile]
          ports: [{containerPort: 9153}]
          # It is ready once it has listed the Services of the cluster.
          readinessProbe: {httpGet: {path: /ready, port: 8181}, periodSeconds: 1}
          volumeMounts: [{name: config, mountPath: /etc/coredns}]
          # The official binary has this capability set on it, and does not start without.
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}}
        - name: client
          image: registry.k8s.io/e2e-test-images/busybox:1.36.1-1
          # A Service, a name that the cluster lacks, and names that are forwarded and are never in the cache.
          command:
            - sh
            - -c
            - |
              while sleep 0.3; do
                for name in kubernetes.default.svc.cluster.local absent.cluster.local host$((n += 1)).example; do
                  busybox nslookup -type=a $name 127.0.0.1:5353
                done
              done
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
  - apiVersion: v1
    kind: Service
    metadata: {name: coredns}
    spec: {selector: {app: coredns}, ports: [{port: 9153}]}
