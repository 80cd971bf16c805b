# Generated from module.yml by `fixturegen verify --data`.
- name: "coredns"
  type: group
  description: "CoreDNS, the name server of the cluster"
  release: ga
  fields:
    - name: "cache.entries.count"
      type: long
      metric_type: gauge
      description: "Answers in the cache"
    - name: "cache.hits.count"
      type: long
      metric_type: counter
      description: "Queries answered from the cache"
    - name: "cache.misses.count"
      type: long
      metric_type: counter
      description: "Queries that the cache could not answer"
    - name: "cache.requests.count"
      type: long
      metric_type: counter
      description: "Queries that reached the cache"
    - name: "dns.request.duration.us.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Time taken to answer a query, by bucket"
    - name: "dns.request.duration.us.count"
      type: long
      metric_type: counter
      description: "Time taken to answer a query, number of observations"
    - name: "dns.request.duration.us.sum"
      type: double
      metric_type: counter
      description: "Time taken to answer a query, summed"
    - name: "dns.request.size.bytes.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Size of queries, by bucket"
    - name: "dns.request.size.bytes.count"
      type: long
      metric_type: counter
      description: "Size of queries, number of observations"
    - name: "dns.request.size.bytes.sum"
      type: double
      metric_type: counter
      description: "Size of queries, summed"
    - name: "dns.requests.count"
      type: long
      metric_type: counter
      description: "Queries received"
    - name: "dns.response.size.bytes.bucket.*"
      type: object
      object_type: long
      object_type_mapping_type: "*"
      description: "Size of answers, by bucket"
    - name: "dns.response.size.bytes.count"
      type: long
      metric_type: counter
      description: "Size of answers, number of observations"
    - name: "dns.response.size.bytes.sum"
      type: double
      metric_type: counter
      description: "Size of answers, summed"
    - name: "dns.responses.count"
      type: long
      metric_type: counter
      description: "Answers sent"
    - name: "family"
      type: keyword
      dimension: true
      description: "The family label"
    - name: "panics.count"
      type: long
      metric_type: counter
      description: "Panics that were recovered from"
    - name: "plugin"
      type: keyword
      dimension: true
      description: "The plugin label"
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
    - name: "proto"
      type: keyword
      dimension: true
      description: "The proto label"
    - name: "rcode"
      type: keyword
      dimension: true
      description: "The rcode label"
    - name: "server"
      type: keyword
      dimension: true
      description: "The server label"
    - name: "type"
      type: keyword
      dimension: true
      description: "The type label"
    - name: "zone"
      type: keyword
      dimension: true
      description: "The zone label"
