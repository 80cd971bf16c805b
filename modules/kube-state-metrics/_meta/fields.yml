# Generated from module.yml by `fixturegen verify --data`.
- name: "labels.*"
  type: object
  object_type: keyword
  object_type_mapping_type: "*"
  description: "The object's own labels"
- name: "namespace"
  type: keyword
  dimension: true
  description: "The namespace label"
- name: "node.name"
  type: keyword
  description: "The node label"
- name: "pod.name"
  type: keyword
  dimension: true
  description: "The pod label"
- name: "container"
  type: group
  description: "The state of each container"
  release: ga
  fields:
    - name: "cpu.limit.cores"
      type: double
      metric_type: gauge
      description: ""
    - name: "cpu.request.cores"
      type: double
      metric_type: gauge
      description: ""
    - name: "id"
      type: keyword
      description: "The container_id label"
    - name: "image"
      type: keyword
      description: "The image label"
    - name: "memory.limit.bytes"
      type: long
      metric_type: gauge
      format: bytes
      description: ""
    - name: "memory.request.bytes"
      type: long
      metric_type: gauge
      format: bytes
      description: ""
    - name: "name"
      type: keyword
      dimension: true
      description: "The container label"
    - name: "status.last_terminated_exitcode"
      type: double
      metric_type: gauge
      description: ""
    - name: "status.last_terminated_reason"
      type: keyword
      description: ""
    - name: "status.last_terminated_timestamp"
      type: double
      metric_type: gauge
      description: ""
    - name: "status.phase"
      type: keyword
      description: ""
    - name: "status.ready"
      type: boolean
      description: ""
    - name: "status.reason"
      type: keyword
      description: ""
    - name: "status.restarts"
      type: long
      metric_type: counter
      description: ""
    - name: "type"
      type: keyword
      description: "A constant"
- name: "cronjob"
  type: group
  description: "The state of each CronJob"
  release: ga
  fields:
    - name: "active.count"
      type: long
      metric_type: gauge
      description: ""
    - name: "concurrency"
      type: keyword
      dimension: true
      description: "The concurrency_policy label"
    - name: "created.sec"
      type: double
      metric_type: gauge
      description: ""
    - name: "deadline.sec"
      type: double
      metric_type: gauge
      description: ""
    - name: "is_suspended"
      type: boolean
      description: ""
    - name: "last_schedule.sec"
      type: double
      metric_type: gauge
      description: ""
    - name: "name"
      type: keyword
      dimension: true
      description: "The cronjob label"
    - name: "next_schedule.sec"
      type: double
      metric_type: gauge
      description: ""
    - name: "schedule"
      type: keyword
      dimension: true
      description: "The schedule label"
- name: "daemonset"
  type: group
  description: "The state of each DaemonSet"
  release: ga
  fields:
    - name: "name"
      type: keyword
      dimension: true
      description: "The daemonset label"
    - name: "replicas.available"
      type: double
      metric_type: gauge
      description: ""
    - name: "replicas.desired"
      type: double
      metric_type: gauge
      description: ""
    - name: "replicas.ready"
      type: double
      metric_type: gauge
      description: ""
    - name: "replicas.unavailable"
      type: double
      metric_type: gauge
      description: ""
- name: "deployment"
  type: group
  description: "The state of each Deployment"
  release: ga
  fields:
    - name: "name"
      type: keyword
      dimension: true
      description: "The deployment label"
    - name: "paused"
      type: boolean
      description: ""
    - name: "replicas.available"
      type: double
      metric_type: gauge
      description: ""
    - name: "replicas.desired"
      type: double
      metric_type: gauge
      description: ""
    - name: "replicas.unavailable"
      type: double
      metric_type: gauge
      description: ""
    - name: "replicas.updated"
      type: double
      metric_type: gauge
      description: ""
    - name: "status.available"
      type: keyword
      description: ""
    - name: "status.progressing"
      type: keyword
      description: ""
- name: "horizontalpodautoscaler"
  type: group
  description: "The state of each HorizontalPodAutoscaler"
  release: ga
  fields:
    - name: "name"
      type: keyword
      dimension: true
      description: "The horizontalpodautoscaler label"
    - name: "replicas.current"
      type: double
      metric_type: gauge
      description: ""
    - name: "replicas.desired"
      type: double
      metric_type: gauge
      description: ""
    - name: "replicas.max"
      type: double
      metric_type: gauge
      description: ""
    - name: "replicas.min"
      type: double
      metric_type: gauge
      description: ""
    - name: "status.condition"
      type: keyword
      description: ""
- name: "job"
  type: group
  description: "The state of each Job"
  release: ga
  fields:
    - name: "completions.desired"
      type: double
      metric_type: gauge
      description: ""
    - name: "name"
      type: keyword
      dimension: true
      description: "The job_name label"
    - name: "owner.is_controller"
      type: keyword
      description: "The owner_is_controller label"
    - name: "owner.kind"
      type: keyword
      description: "The owner_kind label"
    - name: "owner.name"
      type: keyword
      description: "The owner_name label"
    - name: "parallelism.desired"
      type: double
      metric_type: gauge
      description: ""
    - name: "pods.active"
      type: double
      metric_type: gauge
      description: ""
    - name: "pods.failed"
      type: double
      metric_type: gauge
      description: ""
    - name: "pods.succeeded"
      type: double
      metric_type: gauge
      description: ""
    - name: "status.complete"
      type: keyword
      description: ""
    - name: "status.failed"
      type: keyword
      description: ""
    - name: "time.completed"
      type: date
      description: ""
    - name: "time.created"
      type: date
      description: ""
- name: "state_namespace"
  type: group
  description: "The state of each Namespace"
  release: ga
  fields:
    - name: "created.sec"
      type: double
      metric_type: gauge
      description: ""
    - name: "status.active"
      type: boolean
      description: ""
    - name: "status.terminating"
      type: boolean
      description: ""
- name: "node"
  type: group
  description: "The state of each Node"
  release: ga
  fields:
    - name: "cpu.allocatable.cores"
      type: double
      metric_type: gauge
      description: ""
    - name: "cpu.capacity.cores"
      type: double
      metric_type: gauge
      description: ""
    - name: "kubelet.version"
      type: keyword
      description: "The kubelet_version label"
    - name: "memory.allocatable.bytes"
      type: long
      metric_type: gauge
      format: bytes
      description: ""
    - name: "memory.capacity.bytes"
      type: long
      metric_type: gauge
      format: bytes
      description: ""
    - name: "name"
      type: keyword
      dimension: true
      description: "The node label"
    - name: "pod.allocatable.total"
      type: double
      metric_type: gauge
      description: ""
    - name: "pod.capacity.total"
      type: double
      metric_type: gauge
      description: ""
    - name: "status.disk_pressure"
      type: keyword
      description: ""
    - name: "status.memory_pressure"
      type: keyword
      description: ""
    - name: "status.network_unavailable"
      type: keyword
      description: ""
    - name: "status.out_of_disk"
      type: keyword
      description: ""
    - name: "status.pid_pressure"
      type: keyword
      description: ""
    - name: "status.ready"
      type: keyword
      description: ""
    - name: "status.unschedulable"
      type: boolean
      description: ""
- name: "persistentvolume"
  type: group
  description: "The state of each PersistentVolume"
  release: ga
  fields:
    - name: "capacity.bytes"
      type: long
      metric_type: gauge
      format: bytes
      description: ""
    - name: "name"
      type: keyword
      dimension: true
      description: "The persistentvolume label"
    - name: "phase"
      type: keyword
      description: ""
    - name: "storage_class"
      type: keyword
      description: "The storageclass label"
- name: "persistentvolumeclaim"
  type: group
  description: "The state of each PersistentVolumeClaim"
  release: ga
  fields:
    - name: "access_mode"
      type: keyword
      description: ""
    - name: "created"
      type: date
      description: ""
    - name: "name"
      type: keyword
      dimension: true
      description: "The persistentvolumeclaim label"
    - name: "phase"
      type: keyword
      description: ""
    - name: "request_storage.bytes"
      type: long
      metric_type: gauge
      format: bytes
      description: ""
    - name: "storage_class"
      type: keyword
      description: "The storageclass label"
    - name: "volume_name"
      type: keyword
      description: "The volumename label"
- name: "pod"
  type: group
  description: "The state of each Pod"
  release: ga
  fields:
    - name: "host_ip"
      type: keyword
      description: "The host_ip label"
    - name: "ip"
      type: keyword
      description: "The pod_ip label"
    - name: "name"
      type: keyword
      dimension: true
      description: "The pod label"
    - name: "status.phase"
      type: keyword
      description: ""
    - name: "status.ready"
      type: keyword
      description: ""
    - name: "status.ready_time"
      type: double
      metric_type: gauge
      description: ""
    - name: "status.reason"
      type: keyword
      description: ""
    - name: "status.scheduled"
      type: keyword
      description: ""
- name: "replicaset"
  type: group
  description: "The state of each ReplicaSet"
  release: ga
  fields:
    - name: "name"
      type: keyword
      dimension: true
      description: "The replicaset label"
    - name: "replicas.available"
      type: double
      metric_type: gauge
      description: ""
    - name: "replicas.desired"
      type: double
      metric_type: gauge
      description: ""
    - name: "replicas.labeled"
      type: double
      metric_type: gauge
      description: ""
    - name: "replicas.observed"
      type: double
      metric_type: gauge
      description: ""
    - name: "replicas.ready"
      type: double
      metric_type: gauge
      description: ""
- name: "resourcequota"
  type: group
  description: "The state of each ResourceQuota"
  release: ga
  fields:
    - name: "created.sec"
      type: double
      metric_type: gauge
      description: ""
    - name: "name"
      type: keyword
      dimension: true
      description: "The resourcequota label"
    - name: "quota"
      type: double
      metric_type: gauge
      description: ""
    - name: "resource"
      type: keyword
      dimension: true
      description: "The resource label"
    - name: "type"
      type: keyword
      dimension: true
      description: "The type label"
- name: "service"
  type: group
  description: "The state of each Service"
  release: ga
  fields:
    - name: "cluster_ip"
      type: keyword
      description: "The cluster_ip label"
    - name: "created"
      type: date
      description: ""
    - name: "external_ip"
      type: keyword
      description: "The external_ip label"
    - name: "external_name"
      type: keyword
      description: "The external_name label"
    - name: "ingress_hostname"
      type: keyword
      description: "The hostname label"
    - name: "ingress_ip"
      type: keyword
      description: "The ip label"
    - name: "load_balancer_ip"
      type: keyword
      description: "The load_balancer_ip label"
    - name: "name"
      type: keyword
      dimension: true
      description: "The service label"
    - name: "type"
      type: keyword
      description: "The type label"
- name: "statefulset"
  type: group
  description: "The state of each StatefulSet"
  release: ga
  fields:
    - name: "created"
      type: double
      metric_type: gauge
      description: ""
    - name: "generation.desired"
      type: double
      metric_type: gauge
      description: ""
    - name: "generation.observed"
      type: double
      metric_type: gauge
      description: ""
    - name: "name"
      type: keyword
      dimension: true
      description: "The statefulset label"
    - name: "replicas.desired"
      type: double
      metric_type: gauge
      description: ""
    - name: "replicas.observed"
      type: double
      metric_type: gauge
      description: ""
    - name: "replicas.ready"
      type: double
      metric_type: gauge
      description: ""
- name: "storageclass"
  type: group
  description: "The state of each StorageClass"
  release: ga
  fields:
    - name: "created"
      type: date
      description: ""
    - name: "name"
      type: keyword
      dimension: true
      description: "The storageclass label"
    - name: "provisioner"
      type: keyword
      description: "The provisioner label"
    - name: "reclaim_policy"
      type: keyword
      description: "The reclaimPolicy label"
    - name: "volume_binding_mode"
      type: keyword
      description: "The volumeBindingMode label"
- name: "kube-state-metrics"
  type: group
  description: "The state of Kubernetes objects, as kube-state-metrics reports it"
  release: ga
  fields:
    - name: "list.count"
      type: long
      metric_type: counter
      description: "Requests to list a resource"
    - name: "process.cpu.sec"
      type: long
      metric_type: counter
      description: "User and system CPU time used in seconds"
    - name: "process.fds.max.count"
      type: long
      metric_type: gauge
      description: "Limit on open file descriptors"
    - name: "process.fds.open.count"
      type: long
      metric_type: gauge
      description: "Open file descriptors"
    - name: "process.memory.resident.bytes"
      type: long
      metric_type: gauge
      format: bytes
      description: "Resident memory"
    - name: "process.memory.virtual.bytes"
      type: long
      metric_type: gauge
      format: bytes
      description: "Virtual memory"
    - name: "process.started.sec"
      type: double
      metric_type: gauge
      description: "Start of the process in seconds since the epoch"
    - name: "resource"
      type: keyword
      dimension: true
      description: "The resource label"
    - name: "result"
      type: keyword
      dimension: true
      description: "The result label"
    - name: "shard.count"
      type: long
      metric_type: gauge
      description: "Shards among which objects are split"
    - name: "shard.ordinal"
      type: double
      metric_type: gauge
      description: "The number of this shard"
    - name: "watch.count"
      type: long
      metric_type: counter
      description: "Requests to watch a resource"
