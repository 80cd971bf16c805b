# kube-state-metrics, and one object of each kind that a metricset reads. The cluster itself has the Node.
# Objects that name no namespace go into fixturegen's own. module.yml chooses the tag of the image.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: kube-state-metrics}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: fixturegen-kube-state-metrics}
    rules:
      - verbs: [list, watch]
        apiGroups: [""]
        resources: [namespaces, nodes, persistentvolumeclaims, persistentvolumes, pods, resourcequotas, services]
      - {verbs: [list, watch], apiGroups: [apps], resources: [daemonsets, deployments, replicasets, statefulsets]}
      - {verbs: [list, watch], apiGroups: [autoscaling], resources: [horizontalpodautoscalers]}
      - {verbs: [list, watch], apiGroups: [batch], resources: [cronjobs, jobs]}
      - {verbs: [list, watch], apiGroups: [storage.k8s.io], resources: [storageclasses]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: fixturegen-kube-state-metrics}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fixturegen-kube-state-metrics}
    subjects: [{kind: ServiceAccount, name: kube-state-metrics, namespace: fixturegen}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: kube-state-metrics}
    spec:
      selector: {matchLabels: {app: kube-state-metrics}}
      template:
        metadata: {labels: {app: kube-state-metrics}}
        spec:
          <<: &pod
            terminationGracePeriodSeconds: 0
            tolerations: [{operator: Exists}]
            securityContext: {runAsNonRoot: true, runAsUser: 65534, seccompProfile: {type: RuntimeDefault}}
          serviceAccountName: kube-state-metrics
          containers:
            - name: main
              image: registry.k8s.io/kube-state-metrics/kube-state-metrics:v2.20.0
              args:
                - "--resources=cronjobs,daemonsets,deployments,horizontalpodautoscalers,jobs,namespaces,nodes,\
                  persistentvolumeclaims,persistentvolumes,pods,replicasets,resourcequotas,services,statefulsets,\
                  storageclasses"
              ports: [{containerPort: 8080}]
              readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
              securityContext: &harmless {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
  - apiVersion: v1
    kind: Service
    metadata: {name: kube-state-metrics}
    spec: {selector: {app: kube-state-metrics}, ports: [{port: 8080}]}

  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: example}, automountServiceAccountToken: false}
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: example}
    spec:
      selector: {matchLabels: {app: example-daemon}}
      template:
        metadata: {labels: {app: example-daemon}}
        spec: &sleeper
          <<: *pod
          serviceAccountName: example
          initContainers:
            - &container
              name: init
              image: registry.k8s.io/e2e-test-images/busybox:1.36.1-1
              command: [sleep, "0"]
              resources: {limits: {cpu: 50m, memory: 32Mi}}
              securityContext: *harmless
          containers: [{<<: *container, name: main, command: [sleep, "86400"]}]
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: example}
    spec:
      serviceName: example
      selector: {matchLabels: {app: example-set}}
      template: {metadata: {labels: {app: example-set}}, spec: *sleeper}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: example}
    spec: {maxReplicas: 1, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: example}}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: example}
    spec: &job
      template: {spec: {<<: *pod, serviceAccountName: example, restartPolicy: Never, containers: [*container]}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: example}
    spec: {schedule: "0 0 1 1 *", startingDeadlineSeconds: 60, jobTemplate: {spec: *job}}
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: example}, spec: {hard: {replicationcontrollers: "1"}}}
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: {name: fixturegen-example}
    provisioner: kubernetes.io/no-provisioner
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: fixturegen-example}
    spec:
      storageClassName: fixturegen-example
      accessModes: [ReadWriteOnce]
      capacity: {storage: 1Mi}
      claimRef: {namespace: fixturegen, name: example}
      hostPath: {path: /fixturegen-unused}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: example}
    spec: {storageClassName: fixturegen-example, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
