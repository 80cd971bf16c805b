# Generated from module.yml by `fixturegen verify --data`.
- name: "kubelet"
  type: group
  description: "The kubelet, and the resource usage that it reports"
  release: ga
  fields:
    - name: "cgroup.manager.duration.us.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Time taken by operations on cgroups, by bucket"
    - name: "cgroup.manager.duration.us.count"
      type: long
      metric_type: counter
      description: "Time taken by operations on cgroups, number of observations"
    - name: "cgroup.manager.duration.us.sum"
      type: double
      metric_type: counter
      description: "Time taken by operations on cgroups, summed"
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
    - name: "container.name"
      type: keyword
      dimension: true
      description: "The container label"
    - name: "container.state"
      type: keyword
      dimension: true
      description: "The container_state label"
    - name: "container.type"
      type: keyword
      dimension: true
      description: "The container_type label"
    - name: "containers.running.count"
      type: long
      metric_type: gauge
      description: "Containers in each state"
    - name: "containers.started.count"
      type: long
      metric_type: counter
      description: "Containers started"
    - name: "cpu.rate.nanocores"
      type: double
      metric_type: gauge
      description: "CPU rate computed from the counters"
    - name: "cpu.rate.window.sec"
      type: double
      metric_type: gauge
      description: "The time that the computed rate spans"
    - name: "cpu.usage.core.ns"
      type: long
      metric_type: counter
      description: "CPU time used since the start"
    - name: "cpu.usage.nanocores"
      type: double
      metric_type: gauge
      description: "The kubelet's own CPU rate"
    - name: "healthcheck.count"
      type: long
      metric_type: counter
      description: "Health checks by their result"
    - name: "healthcheck.name"
      type: keyword
      dimension: true
      description: "The name label"
    - name: "healthcheck.passed"
      type: boolean
      description: "Whether the health check last passed"
    - name: "healthcheck.status"
      type: keyword
      dimension: true
      description: "The status label"
    - name: "healthcheck.type"
      type: keyword
      dimension: true
      description: "The type label"
    - name: "host"
      type: keyword
      dimension: true
      description: "The host label"
    - name: "memory.available.bytes"
      type: long
      metric_type: gauge
      format: bytes
      description: "Memory left beyond the working set"
    - name: "memory.majorpagefaults"
      type: long
      metric_type: counter
      description: "Page faults that read the disk"
    - name: "memory.pagefaults"
      type: long
      metric_type: counter
      description: "Page faults"
    - name: "memory.rss.bytes"
      type: long
      metric_type: gauge
      format: bytes
      description: "Anonymous and swap cache memory"
    - name: "memory.usage.bytes"
      type: long
      metric_type: gauge
      format: bytes
      description: "Memory in use with caches"
    - name: "memory.workingset.bytes"
      type: long
      metric_type: gauge
      format: bytes
      description: "Memory that cannot be reclaimed"
    - name: "method"
      type: keyword
      dimension: true
      description: "The method label"
    - name: "namespace"
      type: keyword
      dimension: true
      description: "The namespace label"
    - name: "node.name"
      type: keyword
      dimension: true
      description: "The node label"
    - name: "operation"
      type: keyword
      dimension: true
      description: "The operation_type label"
    - name: "pleg.relist.duration.us.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Time that the pod lifecycle event generator takes to list pods, by bucket"
    - name: "pleg.relist.duration.us.count"
      type: long
      metric_type: counter
      description: "Time that the pod lifecycle event generator takes to list pods, number of observations"
    - name: "pleg.relist.duration.us.sum"
      type: double
      metric_type: counter
      description: "Time that the pod lifecycle event generator takes to list pods, summed"
    - name: "pod.name"
      type: keyword
      dimension: true
      description: "The pod label"
    - name: "pod.start.duration.us.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Time from first seeing a pod until it starts to run, by bucket"
    - name: "pod.start.duration.us.count"
      type: long
      metric_type: counter
      description: "Time from first seeing a pod until it starts to run, number of observations"
    - name: "pod.start.duration.us.sum"
      type: double
      metric_type: counter
      description: "Time from first seeing a pod until it starts to run, summed"
    - name: "pod.uid"
      type: keyword
      description: "The pod_uid label"
    - name: "pod.worker.duration.us.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Time taken to sync one pod, by bucket"
    - name: "pod.worker.duration.us.count"
      type: long
      metric_type: counter
      description: "Time taken to sync one pod, number of observations"
    - name: "pod.worker.duration.us.sum"
      type: double
      metric_type: counter
      description: "Time taken to sync one pod, summed"
    - name: "pods.running.count"
      type: long
      metric_type: gauge
      description: "Pods that have a running sandbox"
    - name: "pods.started.count"
      type: long
      metric_type: counter
      description: "Pods started"
    - name: "probe.count"
      type: long
      metric_type: counter
      description: "Probes by their result"
    - name: "probe.duration.us.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Time taken by a probe, by bucket"
    - name: "probe.duration.us.count"
      type: long
      metric_type: counter
      description: "Time taken by a probe, number of observations"
    - name: "probe.duration.us.sum"
      type: double
      metric_type: counter
      description: "Time taken by a probe, summed"
    - name: "probe.result"
      type: keyword
      dimension: true
      description: "The result label"
    - name: "probe.type"
      type: keyword
      dimension: true
      description: "The probe_type label"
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
    - name: "runtime.operations.count"
      type: long
      metric_type: counter
      description: "Calls to the container runtime"
    - name: "runtime.operations.duration.ps.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Time taken by calls to the container runtime, by bucket"
    - name: "runtime.operations.duration.ps.count"
      type: long
      metric_type: counter
      description: "Time taken by calls to the container runtime, number of observations"
    - name: "runtime.operations.duration.ps.sum"
      type: double
      metric_type: counter
      description: "Time taken by calls to the container runtime, summed"
    - name: "runtime.operations.errors.count"
      type: long
      metric_type: counter
      description: "Calls to the container runtime that failed"
    - name: "started.sec"
      type: double
      metric_type: gauge
      description: "Start in seconds since the epoch"
    - name: "verb"
      type: keyword
      dimension: true
      description: "The verb label"
