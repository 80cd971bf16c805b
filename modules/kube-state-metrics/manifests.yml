# kube-state-metrics, and the objects that give each mapped field a value. The cluster itself has the Node.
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
      - {verbs: [list, watch], apiGroups: [policy], resources: [poddisruptionbudgets]}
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
                  persistentvolumeclaims,persistentvolumes,poddisruptionbudgets,pods,replicasets,resourcequotas,\
                  services,statefulsets,storageclasses"
                - --metric-labels-allowlist=*=[app]  # Without it, the `_labels` families are empty.
              # Else a newer one gets the objects through its watches where it can, and counts no list.
              env: [{name: KUBE_FEATURE_WatchListClient, value: "false"}]
              ports: [{containerPort: 8080}, {containerPort: 8081}]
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
          containers:
            - &container
              name: main
              image: registry.k8s.io/e2e-test-images/busybox:1.36.1-1
              command: [sleep, "86400"]
              resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {cpu: 500m, memory: 64Mi}}
              securityContext: *harmless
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
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: example}
    spec: {maxUnavailable: 1, selector: {matchLabels: {app: example-set}}}

  - apiVersion: batch/v1
    kind: Job
    metadata: {name: example}
    spec:
      template:
        spec:
          <<: *sleeper
          restartPolicy: Never
          initContainers: [{<<: *container, name: init, command: [sleep, "0"]}]
          containers: [{<<: *container, command: [sleep, "0"]}]
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: failing}
    spec:
      backoffLimit: 0
      template: {spec: {<<: *sleeper, restartPolicy: Never, containers: [{<<: *container, command: [sh, -c, exit 1]}]}}
  # It runs at once, and only once: its Job never ends, and no second one may start beside it.
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: example}
    spec:
      schedule: "@every 5s"
      concurrencyPolicy: Forbid
      startingDeadlineSeconds: 60
      jobTemplate: {spec: {template: {spec: {<<: *sleeper, restartPolicy: Never}}}}

  # A container that fails once, and then runs on. The kubelet forgets the last state of one that has finished.
  - apiVersion: v1
    kind: Pod
    metadata: {name: restarted}
    spec:
      <<: *sleeper
      volumes: &state [{name: state, emptyDir: {}}]
      containers:
        - &second-try
          <<: *container
          command: [sh, -c, "[ -e /state/ran ] && exec sleep 86400; : > /state/ran; exit 1"]
          volumeMounts: [{name: state, mountPath: /state}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: init-restarted}
    spec: {<<: *sleeper, volumes: *state, initContainers: [{<<: *second-try, name: init}]}
  # It overfills its volume, and is evicted. From v2.20 only such a pod has a series of kube_pod_status_reason.
  - apiVersion: v1
    kind: Pod
    metadata: {name: evicted}
    spec:
      <<: *sleeper
      volumes: [{name: state, emptyDir: {sizeLimit: 1Ki}}]
      containers: [{<<: *second-try, command: [sh, -c, "echo full > /state/file; exec sleep 86400"]}]
  # Its containers wait for ever, each with a reason.
  - apiVersion: v1
    kind: Pod
    metadata: {name: waiting}
    spec:
      <<: *sleeper
      initContainers: [{<<: *container, name: init, envFrom: [{configMapRef: {name: absent-on-purpose}}]}]

  - apiVersion: v1
    kind: Service
    metadata: {name: example, labels: {app: example}}
    spec: {type: ExternalName, externalName: example.invalid}
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: example}, spec: {hard: {replicationcontrollers: "1"}}}
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: {name: fixturegen-example, labels: {app: example}}
    provisioner: kubernetes.io/no-provisioner
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: fixturegen-example, labels: {app: example}}
    spec:
      storageClassName: fixturegen-example
      accessModes: [ReadWriteOnce]
      capacity: {storage: 1Mi}
      claimRef: {namespace: fixturegen, name: example}
      hostPath: {path: /fixturegen-unused}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: example, labels: {app: example}}
    spec:
      storageClassName: fixturegen-example
      volumeName: fixturegen-example
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 1Mi}}
