# The secret is one plain word, which fits every field and no pattern. What the docs list as kept is `mine`.
parts:
  - &metadata
    name: mine
    namespace: default
    labels: {app: mine}
    annotations:
      {note: hunter2, hunter2: x, prometheus.io/path: /hunter2, prometheus.io/port: hunter2,
       prometheus.io/scheme: hunter2, prometheus.io/scrape: hunter2, kubernetes.io/change-cause: hunter2}
  - &http {host: hunter2, path: /hunter2, port: hunter2, httpHeaders: [{name: hunter2, value: hunter2}]}
  - &security
    {seLinuxOptions: {user: hunter2, role: hunter2, type: hunter2, level: hunter2},
     seccompProfile: {type: Localhost, localhostProfile: hunter2}, windowsOptions: {runAsUserName: hunter2}}
  - &container
    name: mine
    image: mine
    imagePullPolicy: Never
    command: [hunter2]
    args: [--secret-key=hunter2, --requirepass, hunter2, "user:hunter2@tcp(db)/", "Authorization: Basic hunter2"]
    workingDir: /hunter2
    env:
      - {name: hunter2, value: hunter2}
      - {name: A, valueFrom: {secretKeyRef: {name: hunter2, key: hunter2}}}
      - {name: B, valueFrom: {configMapKeyRef: {name: hunter2, key: hunter2}}}
    envFrom: [{prefix: hunter2, secretRef: {name: hunter2}}]
    volumeMounts: [{name: a, mountPath: /hunter2, subPath: hunter2}]
    terminationMessagePath: /hunter2
    securityContext: {<<: *security, capabilities: {add: [hunter2], drop: [hunter2]}}
  - &term {topologyKey: hunter2, namespaces: [hunter2], labelSelector: {matchLabels: {hunter2: hunter2}}}
  - &spec
    hostname: hunter2
    subdomain: hunter2
    hostAliases: [{ip: 127.0.0.9, hostnames: [hunter2]}]
    dnsConfig: {searches: [hunter2], options: [{name: hunter2, value: hunter2}]}
    imagePullSecrets: [{name: hunter2}]
    nodeSelector: {hunter2: hunter2}
    tolerations: [{key: hunter2, value: hunter2}]
    schedulingGates: [{name: hunter2}]
    readinessGates: [{conditionType: hunter2}]
    resourceClaims: [{name: hunter2, resourceClaimName: hunter2}]
    affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [*term]}}
    topologySpreadConstraints: [{maxSkew: 1, topologyKey: hunter2, whenUnsatisfiable: DoNotSchedule}]
    securityContext: {<<: *security, sysctls: [{name: hunter2, value: hunter2}]}
    initContainers: [{<<: *container, name: init}]
    containers:
      - <<: *container
        ports: [{containerPort: 80, hostIP: hunter2}]
        livenessProbe: {httpGet: *http}
        readinessProbe: {exec: {command: [hunter2]}}
        startupProbe: {grpc: {port: 80, service: hunter2}}
        lifecycle: {postStart: {exec: {command: [hunter2]}}, preStop: {httpGet: *http}}
    volumes:
      - {name: a, hostPath: {path: /hunter2}}
      - {name: b, nfs: {server: hunter2, path: /hunter2}}
      - {name: c, gitRepo: {repository: hunter2, revision: hunter2, directory: hunter2}}
      - {name: d, secret: {secretName: hunter2, items: [{key: hunter2, path: hunter2}]}}
      - {name: e, csi: {driver: hunter2, fsType: hunter2, volumeAttributes: {hunter2: hunter2}}}
      - {name: f, flexVolume: {driver: hunter2, options: {hunter2: hunter2}}}
      - {name: g, projected: {sources: [{serviceAccountToken: {audience: hunter2, path: hunter2}}]}}
  - &owned {<<: *metadata, labels: {app: owned}}  # A controller would adopt and delete a pod with its labels.
  - &template {metadata: *owned, spec: *spec}
  - &job {template: {metadata: *owned, spec: {<<: *spec, restartPolicy: Never}}}
  - &selector {matchLabels: {app: owned}}
  - &controller {selector: *selector, template: *template}
  - &storage {accessModes: [ReadWriteOnce], storageClassName: mine}
items:
  - {kind: ServiceAccount, metadata: {<<: *metadata, name: default}}
  - {kind: Secret, stringData: {a: hunter2}}
  - {kind: ConfigMap, data: {a: hunter2}}
  - {kind: Pod, spec: *spec}
  # This one runs, so the kubelet reports on it, and quotes the last words of its first container.
  - kind: Pod
    metadata: {<<: *metadata, name: running}
    spec:
      nodeName: node
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 0
      initContainers:
        - &running
          name: init
          image: registry.k8s.io/e2e-test-images/busybox:1.36.1-1
          imagePullPolicy: Never
          command: [sh, -c, echo hunter2 > /dev/termination-log]
          env: [{name: hunter2, value: hunter2}]
      containers: [{<<: *running, name: mine, command: [sh, -c, sleep 1000, hunter2]}]
  - {kind: ReplicationController, spec: {template: *template}}
  - {kind: Deployment, apiVersion: apps/v1, spec: *controller}
  - {kind: ReplicaSet, apiVersion: apps/v1, spec: *controller}
  - {kind: DaemonSet, apiVersion: apps/v1, spec: *controller}
  - {kind: StatefulSet, apiVersion: apps/v1, spec: *controller}
  - {kind: Job, apiVersion: batch/v1, spec: *job}
  - {kind: CronJob, apiVersion: batch/v1, spec: {schedule: 0 0 * * MON, jobTemplate: {spec: *job}}}
  - {kind: PodDisruptionBudget, apiVersion: policy/v1, spec: {minAvailable: 50%, selector: *selector}}
  - kind: HorizontalPodAutoscaler
    apiVersion: autoscaling/v2
    spec:
      maxReplicas: 1
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: mine}
      metrics:
        - type: External
          external: {metric: {name: mine, selector: {matchLabels: {a: hunter2}}}, target: {type: Value, value: 1}}
  - {kind: Service, spec: {type: ExternalName, externalName: hunter2, ports: [{port: 1, appProtocol: hunter2}]}}
  - {kind: Endpoints, subsets: [{addresses: [{ip: 192.0.2.1, hostname: hunter2}], ports: [{port: 1}]}]}
  - {kind: EndpointSlice, apiVersion: discovery.k8s.io/v1, addressType: FQDN, endpoints: [{addresses: [hunter2.test]}]}
  - kind: Ingress
    apiVersion: networking.k8s.io/v1
    spec:
      tls: [{hosts: [hunter2], secretName: hunter2}]
      rules:
        - host: hunter2
          http: {paths: [{path: /hunter2, pathType: Exact, backend: {service: {name: mine, port: {number: 1}}}}]}
  - {kind: StorageClass, apiVersion: storage.k8s.io/v1, provisioner: mine, parameters: {hunter2: hunter2},
     mountOptions: [hunter2]}
  - kind: PersistentVolume
    spec: {<<: *storage, capacity: {storage: 1}, mountOptions: [hunter2], csi: {driver: a, volumeHandle: hunter2}}
  - kind: PersistentVolumeClaim
    spec: {<<: *storage, resources: {requests: {storage: 1}}, selector: {matchLabels: {a: hunter2}}}
  - {kind: ResourceQuota, spec: {hard: {services: 9}}}
  - {kind: Namespace}
  - {kind: Node, spec: {providerID: hunter2, taints: [{key: mine, value: hunter2, effect: NoSchedule}]}}
