# Generated from module.yml by `fixturegen verify --data`.
- name: "controllermanager"
  type: group
  description: "The Kubernetes controller manager"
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
    - name: "node.collector.count"
      type: long
      metric_type: gauge
      description: "Registered nodes"
    - name: "node.collector.eviction.count"
      type: long
      metric_type: counter
      description: "Node evictions since the controller started"
    - name: "node.collector.health.pct"
      type: double
      metric_type: gauge
      description: "Percentage of nodes that are healthy"
    - name: "node.collector.unhealthy.count"
      type: long
      metric_type: gauge
      description: "Nodes that are not ready"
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
    - name: "zone"
      type: keyword
      dimension: true
      description: "The zone label"
