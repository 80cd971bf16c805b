# Generated from module.yml by `fixturegen verify --data`.
- name: "scheduler"
  type: group
  description: "The Kubernetes scheduler"
  release: ga
  fields:
    - name: "client.request.count"
      type: long
      metric_type: counter
      description: "Requests sent to the API server"
    - name: "client.request.duration.us.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Latency of requests to the API server, by bucket"
    - name: "client.request.duration.us.count"
      type: long
      metric_type: counter
      description: "Latency of requests to the API server, number of observations"
    - name: "client.request.duration.us.sum"
      type: double
      metric_type: counter
      description: "Latency of requests to the API server, summed"
    - name: "client.request.size.bytes.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Size of requests to the API server, by bucket"
    - name: "client.request.size.bytes.count"
      type: long
      metric_type: counter
      description: "Size of requests to the API server, number of observations"
    - name: "client.request.size.bytes.sum"
      type: double
      metric_type: counter
      description: "Size of requests to the API server, summed"
    - name: "client.response.size.bytes.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Size of replies from the API server, by bucket"
    - name: "client.response.size.bytes.count"
      type: long
      metric_type: counter
      description: "Size of replies from the API server, number of observations"
    - name: "client.response.size.bytes.sum"
      type: double
      metric_type: counter
      description: "Size of replies from the API server, summed"
    - name: "code"
      type: keyword
      dimension: true
      description: "The code label"
    - name: "event"
      type: keyword
      dimension: true
      description: "The event label"
    - name: "host"
      type: keyword
      dimension: true
      description: "The host label"
    - name: "leader.is_master"
      type: boolean
      description: "Whether this process holds the lease"
    - name: "method"
      type: keyword
      dimension: true
      description: "The method label"
    - name: "name"
      type: keyword
      dimension: true
      description: "The name label"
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
    - name: "pod.priority"
      type: keyword
      description: "The priority label"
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
    - name: "profile"
      type: keyword
      dimension: true
      description: "The profile label"
    - name: "queue"
      type: keyword
      dimension: true
      description: "The queue label"
    - name: "resource.limit"
      type: double
      metric_type: gauge
      description: "The limit of a pod on a resource"
    - name: "resource.name"
      type: keyword
      dimension: true
      description: "The resource label"
    - name: "resource.request"
      type: double
      metric_type: gauge
      description: "What a pod requests of a resource"
    - name: "resource.unit"
      type: keyword
      description: "The unit label"
    - name: "result"
      type: keyword
      dimension: true
      description: "The result label"
    - name: "scheduling.attempts.duration.us.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Time taken to choose a node and bind a pod, by bucket"
    - name: "scheduling.attempts.duration.us.count"
      type: long
      metric_type: counter
      description: "Time taken to choose a node and bind a pod, number of observations"
    - name: "scheduling.attempts.duration.us.sum"
      type: double
      metric_type: counter
      description: "Time taken to choose a node and bind a pod, summed"
    - name: "scheduling.pending.pods.count"
      type: long
      metric_type: gauge
      description: "Pods that wait to be scheduled"
    - name: "scheduling.preemption.attempts.count"
      type: long
      metric_type: counter
      description: "Attempts at preemption"
    - name: "scheduling.preemption.victims.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Pods evicted by each preemption, by bucket"
    - name: "scheduling.preemption.victims.count"
      type: long
      metric_type: counter
      description: "Pods evicted by each preemption, number of observations"
    - name: "scheduling.preemption.victims.sum"
      type: double
      metric_type: counter
      description: "Pods evicted by each preemption, summed"
    - name: "verb"
      type: keyword
      dimension: true
      description: "The verb label"
    - name: "workqueue.adds.count"
      type: long
      metric_type: counter
      description: "Items added to the queue"
    - name: "workqueue.depth.count"
      type: long
      metric_type: gauge
      description: "Items now in the queue"
    - name: "workqueue.longestrunning.sec"
      type: double
      metric_type: gauge
      description: "Age of the oldest work in progress"
    - name: "workqueue.retries.count"
      type: long
      metric_type: counter
      description: "Items put back for another try"
    - name: "workqueue.unfinished.sec"
      type: double
      metric_type: gauge
      description: "Summed age of all work in progress"
    - name: "workqueue.work.duration.ns.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Time taken to process an item, by bucket"
    - name: "workqueue.work.duration.ns.count"
      type: long
      metric_type: counter
      description: "Time taken to process an item, number of observations"
    - name: "workqueue.work.duration.ns.sum"
      type: double
      metric_type: counter
      description: "Time taken to process an item, summed"
