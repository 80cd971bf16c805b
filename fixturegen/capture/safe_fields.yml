# All that is recorded of a user's cluster, by the `kind` of each reply. docs/replay.md says it in words.
#
# - An object keeps the keys that are listed, and any other key whose value is a number or a boolean.
#   "*" stands for every key. A list is described by its items.
# - A key with nothing after it is one word, whose form the API server has checked: a name, a label's value,
#   an id, a state, an amount or a time.
# - A key with a regular expression keeps only a text that matches it. Any other text becomes `redacted`.
#   So `redacted` itself is for a field that clients require, and that may hold anything.

parts:
  - &words {"*": }
  - &address '[0-9.]+(/[0-9]+)?|[0-9a-fA-F]*:[0-9a-fA-F:.]*(/[0-9]+)?|None'
  - &image '([\w.-]+://)?([\w.-]+(:[0-9]+)?/)*[\w.-]+(:[\w.-]+)?(@sha256:[0-9a-f]+)?'
  - &schedule '((CRON_)?TZ=[\w/+-]+ +)?(@[a-z]+( [0-9][0-9.hmsun]*)?|([0-9*?/, -]|[A-Za-z]{3}\b)+)'
  - &state '[A-Z][A-Za-z]*'
  - &reference {apiVersion, kind, namespace, name, uid}
  - &selector {matchLabels: *words, matchExpressions: {key, operator, values}}
  - &resources {requests: *words, limits: *words}
  - &conditions {type, status, reason: *state, lastTransitionTime, lastUpdateTime, lastHeartbeatTime, lastProbeTime}
  - &balancer {ingress: {ip: *address, hostname: redacted}}
  - &metadata
    {name, generateName, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp,
     labels: *words, ownerReferences: *reference,
     annotations: {
       prometheus.io/scrape: "true|false",
       prometheus.io/scheme: "https?",
       prometheus.io/port: "[0-9]{1,5}",
       prometheus.io/path: /metrics,
       kubernetes.io/config.source: "api|file|http",
       kubernetes.io/config.hash: "[0-9a-f]{32}",
       kubernetes.io/config.mirror: "[0-9a-f]{32}",
       deployment.kubernetes.io/revision: "[0-9]{1,9}",
       storageclass.kubernetes.io/is-default-class: "true|false"}}
  - &container {name, image: *image, imagePullPolicy, restartPolicy, resources: *resources, ports: {name, protocol}}
  - &pod
    {nodeName, serviceAccountName, schedulerName, priorityClassName, restartPolicy, overhead: *words,
     resources: *resources, containers: *container, initContainers: *container, ephemeralContainers: *container,
     volumes: {name, persistentVolumeClaim: {claimName}}}
  - &container_state
    {waiting: {reason: *state}, running: {startedAt}, terminated: {reason: *state, startedAt, finishedAt, containerID}}
  - &container_status
    {name, image: *image, imageID: *image, containerID, state: *container_state, lastState: *container_state}
  - &template {metadata: *metadata, spec: *pod}
  - &strategy {type, rollingUpdate: {maxSurge, maxUnavailable}}
  - &job {selector: *selector, template: *template, completionMode}
  - &controller
    metadata: *metadata
    spec: {selector: *selector, template: *template, strategy: *strategy, updateStrategy: *strategy, serviceName}
    status: {conditions: *conditions, currentRevision, updateRevision}
  - &endpoint {ip: *address, nodeName, targetRef: *reference}
  - &backend {service: {name, port: {name}}, resource: {apiGroup, kind, name}}
  - &amount {type, value, averageValue}
  - &metric {name, container, metric: {name}, describedObject: *reference, target: *amount, current: *amount}
  - &metrics {type, resource: *metric, containerResource: *metric, pods: *metric, object: *metric, external: *metric}

# The replies that list objects.
items:
  CronJobList:
    metadata: *metadata
    spec: {schedule: *schedule, timeZone, concurrencyPolicy, jobTemplate: {metadata: *metadata, spec: *job}}
    status: {active: *reference, lastScheduleTime, lastSuccessfulTime}
  DaemonSetList: *controller
  DeploymentList: *controller
  EndpointsList:
    metadata: *metadata
    subsets: {addresses: *endpoint, notReadyAddresses: *endpoint, ports: {name, protocol}}
  EndpointSliceList:
    {metadata: *metadata, addressType, ports: {name, protocol},
     endpoints: {addresses: *address, conditions: {}, nodeName, targetRef: *reference}}
  HorizontalPodAutoscalerList:
    metadata: *metadata
    spec: {scaleTargetRef: *reference, metrics: *metrics}
    status: {conditions: *conditions, lastScaleTime, currentMetrics: *metrics}
  IngressList:
    metadata: *metadata
    spec: {ingressClassName, defaultBackend: *backend, rules: {http: {paths: {pathType, backend: *backend}}}}
    status: {loadBalancer: *balancer}
  JobList:
    metadata: *metadata
    spec: *job
    status: {conditions: *conditions, startTime, completionTime}
  NamespaceList:
    metadata: *metadata
    spec: {}
    status: {phase}
  NodeList:
    metadata: *metadata
    spec: {podCIDR: *address, podCIDRs: *address, taints: {key, effect}}
    status:
      {capacity: *words, allocatable: *words, conditions: *conditions,
       addresses: {type, address: *address}, daemonEndpoints: {kubeletEndpoint: {}},
       nodeInfo: {architecture, operatingSystem, kubeletVersion, kubeProxyVersion, containerRuntimeVersion,
                  machineID: redacted, systemUUID: redacted, bootID: redacted, kernelVersion: redacted,
                  osImage: redacted}}
  PersistentVolumeClaimList:
    metadata: *metadata
    spec: {accessModes, resources: *resources, storageClassName, volumeMode, volumeName}
    status: {phase, accessModes, capacity: *words, conditions: *conditions}
  PersistentVolumeList:
    metadata: *metadata
    spec: {accessModes, capacity: *words, claimRef: *reference, persistentVolumeReclaimPolicy, storageClassName, volumeMode}
    status: {phase}
  PodDisruptionBudgetList:
    metadata: *metadata
    spec: {selector: *selector, minAvailable, maxUnavailable}
    status: {conditions: {<<: *conditions, message: redacted}}
  PodList:
    metadata: *metadata
    spec: *pod
    status:
      {phase, reason: *state, qosClass, startTime, nominatedNodeName, conditions: *conditions,
       hostIP: *address, hostIPs: {ip: *address}, podIP: *address, podIPs: {ip: *address},
       containerStatuses: *container_status, initContainerStatuses: *container_status,
       ephemeralContainerStatuses: *container_status}
  ReplicaSetList: *controller
  ReplicationControllerList:
    <<: *controller
    spec: {selector: *words, template: *template}
  ResourceQuotaList:
    metadata: *metadata
    spec: {hard: *words, scopes}
    status: {hard: *words, used: *words}
  ServiceList:
    metadata: *metadata
    spec:
      {type, selector: *words, clusterIP: *address, clusterIPs: *address, externalName: redacted,
       ports: {name, protocol, targetPort}}
    status: {loadBalancer: *balancer}
  StatefulSetList: *controller
  StorageClassList: {metadata: *metadata, provisioner, reclaimPolicy, volumeBindingMode}

# Any other reply: the version, discovery, and the kubelet's configuration.
other:
  {kind, apiVersion, metadata: {resourceVersion},
   major, minor, gitVersion, gitCommit, gitTreeState, buildDate, goVersion, compiler, platform,
   emulationMajor, emulationMinor, minCompatibilityMajor, minCompatibilityMinor,
   serverAddressByClientCIDRs: {clientCIDR: *address, serverAddress: redacted},
   versions, groups: {name, versions: {groupVersion, version}, preferredVersion: {groupVersion, version}},
   groupVersion, resources: {name, singularName, kind, verbs, shortNames, categories},
   kubeletconfig: {cgroupDriver, cpuManagerPolicy, memoryManagerPolicy, topologyManagerPolicy, featureGates: {},
                   evictionHard: *words, kubeReserved: *words, systemReserved: *words}}
