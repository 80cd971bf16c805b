# Generated from module.yml by `fixturegen verify --data`.
- name: "proxy"
  type: group
  description: "The Kubernetes network proxy"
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
    - name: "ip_family"
      type: keyword
      dimension: true
      description: "The ip_family label"
    - name: "method"
      type: keyword
      dimension: true
      description: "The method label"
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
    - name: "sync.networkprogramming.duration.us.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Time from a change of a pod or a service until the rules show it, by bucket"
    - name: "sync.networkprogramming.duration.us.count"
      type: long
      metric_type: counter
      description: "Time from a change of a pod or a service until the rules show it, number of observations"
    - name: "sync.networkprogramming.duration.us.sum"
      type: double
      metric_type: counter
      description: "Time from a change of a pod or a service until the rules show it, summed"
    - name: "sync.rules.duration.us.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Time taken to write the proxy rules, by bucket"
    - name: "sync.rules.duration.us.count"
      type: long
      metric_type: counter
      description: "Time taken to write the proxy rules, number of observations"
    - name: "sync.rules.duration.us.sum"
      type: double
      metric_type: counter
      description: "Time taken to write the proxy rules, summed"
    - name: "verb"
      type: keyword
      dimension: true
      description: "The verb label"
