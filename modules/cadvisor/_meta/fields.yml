# Generated from module.yml by `fixturegen verify --data`.
- name: "cadvisor"
  type: group
  description: "The resource usage of each cgroup, as the kubelet's cAdvisor reports it"
  release: ga
  fields:
    - name: "cgroup.path"
      type: keyword
      dimension: true
      description: "The id label"
    - name: "container.image"
      type: keyword
      description: "The image label"
    - name: "container.name"
      type: keyword
      description: "The container label"
    - name: "cpu.periods.count"
      type: long
      metric_type: counter
      description: "Periods in which a CPU limit applied"
    - name: "cpu.system.ns"
      type: long
      metric_type: counter
      description: "CPU time used in the kernel"
    - name: "cpu.throttled.ns"
      type: long
      metric_type: counter
      description: "Time held back by the CPU limit"
    - name: "cpu.throttled.periods.count"
      type: long
      metric_type: counter
      description: "Periods in which the CPU limit was reached"
    - name: "cpu.usage.core.ns"
      type: long
      metric_type: counter
      description: "CPU time used since the start"
    - name: "cpu.user.ns"
      type: long
      metric_type: counter
      description: "CPU time used outside the kernel"
    - name: "memory.oom.count"
      type: long
      metric_type: counter
      description: "Times that memory ran out"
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
    - name: "namespace"
      type: keyword
      description: "The namespace label"
    - name: "network.interface"
      type: keyword
      dimension: true
      description: "The interface label"
    - name: "network.rx.bytes"
      type: long
      metric_type: counter
      format: bytes
      description: "Bytes received"
    - name: "network.tx.bytes"
      type: long
      metric_type: counter
      format: bytes
      description: "Bytes sent"
    - name: "pod.name"
      type: keyword
      description: "The pod label"
    - name: "started.sec"
      type: double
      metric_type: gauge
      description: "Start in seconds since the epoch"
